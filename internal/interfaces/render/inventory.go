package render

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/workflow"
)

func (a answer) overview(o workflow.Overview) {
	if s := a.record.Subject; s != nil {
		a.line(span{bold, s.Name}, aside("  "+words(s.Format, show(s.Architecture))))
		a.facts("sha256", s.Digest.SHA256, "image base", o.ImageBase, "functions", strconv.Itoa(o.ProcedureCount), "strings", strconv.Itoa(o.StringCount))
	}
	a.section("Segments", rowsOf(o.Segments, func(s workflow.OverviewSegment) []span {
		return []span{address(s.Start), address(s.End), textf("%9d", s.Length), text(s.Name)}
	}))
}

func (a answer) inventory(s result.InventorySummary) {
	a.facts("document", s.Document, "functions", strconv.Itoa(s.ProcedureCount), "strings", strconv.Itoa(s.StringCount))
	a.section("Segments", rowsOf(s.Segments, segmentRow))
}

func (a answer) segments(segments []result.Segment) { a.list(rowsOf(segments, segmentRow)) }

func segmentRow(s result.Segment) []span {
	permissions := cmp.Or(when(s.Readable, "r"), "-") + cmp.Or(when(s.Writable, "w"), "-") + cmp.Or(when(s.Executable, "x"), "-")
	return []span{address(s.Start), address(s.End), text(permissions), text(s.Name), aside(words(when(!s.Initialized, "uninitialised"), when(s.Overlay, "overlay")))}
}

func (a answer) procedures(rows []result.ProcedureRow) {
	a.list(rowsOf(rows, func(r result.ProcedureRow) []span {
		return []span{address(r.Address), text(r.Value), aside(kindOf(r.Procedure.External, r.Procedure.ThunkTarget))}
	}))
}

func kindOf(external bool, thunkTarget *string) string {
	return words(when(external, "import"), when(thunkTarget != nil, "thunk to "+show(thunkTarget)))
}

func (a answer) strings(rows []result.Row) {
	a.list(rowsOf(rows, func(r result.Row) []span { return []span{address(r.Address), literal(r.Value)} }))
}

func (a answer) names(rows []result.NameRow) {
	a.list(rowsOf(rows, func(r result.NameRow) []span { return []span{address(r.Address), aside(r.Symbol.Type), text(r.Value)} }))
}

func (a answer) linkage(rows []result.LinkageRow) {
	a.list(rowsOf(rows, func(r result.LinkageRow) []span {
		var users string
		if n := r.CallerCount; n != nil {
			users = fmt.Sprint(*n, " ", cmp.Or(when(r.Kind == result.DataSymbol, "user"), "caller"), when(*n != 1, "s"))
		}
		return []span{address(r.Address), text(r.Value), aside(r.Kind), text(users), aside(show(r.Library))}
	}))
}

func (a answer) documents(names []string) {
	a.list(rowsOf(names, func(name string) []span { return []span{text(name)} }))
}
