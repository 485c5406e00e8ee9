package builtin

import (
	"regexp"
	"sync"

	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

func searchProcedures(q *question, p ops.SearchParams) ([]result.Row, error) {
	matches, err := q.matcher(p)
	if err != nil {
		return nil, err
	}
	var rows []result.Row
	for _, row := range q.procedureRows() {
		if matches(row.Value) {
			rows = append(rows, result.Row{Address: row.Address, Value: row.Value})
		}
	}
	return rows, nil
}

func searchStrings(q *question, p ops.SearchParams) ([]result.Row, error) {
	matches, err := q.matcher(p)
	if err != nil {
		return nil, err
	}
	var rows []result.Row
	var held string
	if p.Mode != "regex" {
		held = asciiRun().FindString(p.Pattern)
	}
	for _, s := range q.program.StringsThat(func(value string) bool { return q.ctx.Err() == nil && matches(value) }, held) {
		rows = append(rows, result.Row{Address: result.FormatAddress(s.Addr), Value: s.Value()})
	}
	return rows, q.ctx.Err()
}

var asciiRun = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[ -~]{4,64}`) })

func (q *question) matcher(p ops.SearchParams) (func(string) bool, error) {
	matches, err := lookup.TextMatcher(p.Pattern, p.Mode == "regex", p.CaseSensitive)
	if err != nil {
		return nil, q.reject("The built-in provider takes regular expressions in RE2 syntax: %.200v.", err)
	}
	return matches, nil
}
