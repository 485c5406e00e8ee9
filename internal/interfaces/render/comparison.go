package render

import (
	"fmt"
	"strings"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/core/pseudocode"
	"github.com/rea-conform/rea/internal/interfaces/view"
	"github.com/rea-conform/rea/internal/plumbing/display"
	"github.com/rea-conform/rea/internal/plumbing/linediff"
)

// Comparison writes a compare_functions record, with the differences between the two dossiers behind it.
func (p *Page) Comparison(r, left, right *evidence.Record) {
	var c workflow.Comparison
	var older, newer result.Dossier
	// All three were decoded or encoded as these types when the comparison was made.
	_, _, _ = r.Result.Decode(&c), left.Result.Decode(&older), right.Result.Decode(&newer)
	p.table("", [][]span{
		{{red, "old"}, text(left.Subject.LocalPath), {bold, older.Procedure.Name}, address(older.Procedure.Address)},
		{{green, "new"}, text(right.Subject.LocalPath), {bold, newer.Procedure.Name}, address(newer.Procedure.Address)},
	})
	p.gap()
	p.table("", rowsOf(c.Dimensions, func(d workflow.Dimension) []span {
		detail := strings.Join(d.Limitations, " ")
		if d.Status == workflow.Changed && d.TextDelta != nil {
			detail = fmt.Sprintf("+%d -%d lines", d.TextDelta.Added, d.TextDelta.Removed)
		} else if d.Status == workflow.Changed && show(d.LeftCount) != show(d.RightCount) {
			detail = show(d.LeftCount) + " -> " + show(d.RightCount)
		}
		return []span{text(d.Name), {map[string]style{workflow.Changed: red, workflow.Unknown: yellow}[d.Status], d.Status}, aside(detail)}
	}))
	for _, d := range c.Changes {
		if d.Diff != "" {
			p.heading(map[string]string{"pseudocode": "Pseudocode", "assembly": "Instructions, without their addresses"}[d.Name])
			p.hunks(d.Diff)
		}
	}
	before, after := linksOf(older), linksOf(newer)
	if after = pseudocode.Align(before, after, pseudocode.Places{}).Rename(after); before != after {
		p.heading("Calls and strings")
		p.hunks(linediff.Hunks(strings.Trim(before, "\n"), strings.Trim(after, "\n")))
	}
	p.footer(view.Shape{}.Page(r))
}

func linksOf(d result.Dossier) string {
	var lines strings.Builder
	for _, f := range d.Callers {
		fmt.Fprintln(&lines, "called by", display.Escape(f.Name))
	}
	for _, f := range d.Callees {
		fmt.Fprintln(&lines, "calls", display.Escape(f.Name))
	}
	for _, s := range d.ReferencedStrings {
		fmt.Fprintf(&lines, "uses %q\n", s.Value)
	}
	return lines.String()
}
