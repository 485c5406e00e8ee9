package view

import (
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/match"
)

// maxTurnover is how many of the added or the removed imports or strings a brief comparison lists.
const maxTurnover = 50

// pageComparison pages the functions of a compare_binaries record. The imports and strings go with the first page.
// A brief one leaves out the unchanged functions, unless one was asked for.
func (p *Page) pageComparison() {
	whole, brief := p.Result, p.shape.View == Brief
	rows := whole.Get("functions").Elements()
	if (brief || p.shape.Changes) && p.Record.Parameters.Get("function") == nil {
		if first := slices.IndexFunc(rows, func(row canon.Value) bool { return row.Get("status").Text() == string(match.Unchanged) }); first >= 0 {
			rows = rows[:first]
		}
	}
	p.Result = canon.Join(canon.Array[canon.Value](rows))
	p.keepRows(newIndex(p.Result))
	page := canon.Object{"functions": p.Result, "summary": whole.Get("summary")}
	for _, member := range []string{"imports", "strings"} {
		if p.shape.offset() == 0 {
			page[member] = turnover(whole.Get(member), brief)
		}
	}
	p.Result = canon.Join(page)
}

func turnover(lists canon.Value, brief bool) canon.Value {
	for _, member := range []string{"added", "removed"} {
		if texts := lists.Get(member).Elements(); brief && len(texts) > maxTurnover {
			lists = lists.With(member, canon.Join(canon.Array[canon.Value](texts[:maxTurnover]))).With(member+"_total", canon.MustMarshal(len(texts)))
		}
	}
	return lists
}
