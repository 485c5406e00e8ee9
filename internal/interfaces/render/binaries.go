package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/interfaces/view"
)

// DiffOptions say what to show of a comparison of binaries.
type DiffOptions struct {
	Paths           [2]string
	Code, Unchanged bool
}

// BinaryComparison writes a compare_binaries record.
func (p *Page) BinaryComparison(reply *view.Page, options DiffOptions) {
	var c workflow.BinaryComparison
	_ = reply.Result.Decode(&c) // it was encoded from this type
	p.table("", [][]span{{{red, "old"}, text(options.Paths[0])}, {{green, "new"}, text(options.Paths[1])}})
	p.line(span{bold, counts(c.Summary)})
	for _, status := range []match.Status{match.Changed, match.Added, match.Removed, match.Unchanged} {
		functions := slices.DeleteFunc(slices.Clone(c.Functions), func(f workflow.FunctionChange) bool { return f.Status != status })
		if status != match.Unchanged || options.Unchanged {
			p.section(strings.ToUpper(string(status[:1]))+string(status[1:])+" functions", rowsOf(functions, functionChange))
		}
	}
	p.turnover("Imports", c.Imports, text)
	p.turnover("Strings", c.Strings, literal)
	for _, f := range c.Functions {
		if f.Diff != "" && options.Code {
			p.gap()
			p.line(span{bold, namesOf(f)}, aside("  "+words(addressOf(f.Old), when(f.Status == match.Changed, "->"), addressOf(f.New))+", "+f.DiffOf))
			p.hunks(f.Diff)
		}
	}
	p.nextPage(reply)
	p.gap()
	p.line(aside("Not compared: data that no instruction refers to, which functions a table points to, and the tables of Go and Rust."))
	p.footer(reply)
}

func counts(n workflow.ChangeCounts) string {
	return fmt.Sprintf("Functions: %d changed, %d added, %d removed, %d unchanged", n.Changed, n.Added, n.Removed, n.Unchanged)
}

func functionChange(f workflow.FunctionChange) []span {
	if f.MatchedBy == nil {
		only := cmp.Or(f.Old, f.New)
		return []span{address(only.Address), text(only.Name)}
	}
	changes := strings.Join(changeNames(f.Changes), ", ")
	return []span{
		address(f.Old.Address), address(f.New.Address), text(namesOf(f)), {yellow, changes},
		aside(when(f.Status == match.Changed, fmt.Sprintf("%.0f%% alike, ", 100*f.Similarity)) + when(f.Doubtful, "doubtfully ") + "matched by " + strings.ReplaceAll(string(*f.MatchedBy), "_", " ")),
	}
}

func changeNames(changes []match.Change) (names []string) {
	for _, change := range changes {
		names = append(names, string(change))
	}
	return names
}

func addressOf(f *result.ProcedureRef) string {
	if f == nil {
		return ""
	}
	return f.Address
}

// namesOf gives both names of a pair, unless the second says nothing new.
func namesOf(f workflow.FunctionChange) string {
	if f.Old == nil || f.New == nil || f.Old.Name == f.New.Name || strings.HasPrefix(f.New.Name, "FUN_") {
		return cmp.Or(f.Old, f.New).Name
	}
	return f.Old.Name + " -> " + f.New.Name
}

func (p *Page) turnover(title string, t workflow.Turnover, spell func(string) span) {
	signed := func(sign span) func(string) []span {
		return func(value string) []span { return []span{sign, {sign.style, spell(value).text}} }
	}
	p.section(title, append(rowsOf(t.Added, signed(span{green, "+"})), rowsOf(t.Removed, signed(span{red, "-"}))...))
}

// codeMatches writes the lines that search_pseudocode found, under their functions, and each line once.
func (a answer) codeMatches(matches []workflow.CodeMatch) {
	if len(matches) == 0 {
		a.line(aside("none"))
	}
	shown := 0
	for i, m := range matches {
		if i == 0 || matches[i-1].Address != m.Address {
			a.gap()
			a.line(span{bold, m.Name}, text("  "), address(m.Address))
			shown = 0
		}
		last := m.Line + len(m.After)
		if i+1 < len(matches) && matches[i+1].Address == m.Address {
			last = min(last, matches[i+1].Line-1)
		}
		for j, line := range slices.Concat(m.Before, []string{m.Value}, m.After) {
			switch number := m.Line - len(m.Before) + j; {
			case number == m.Line:
				a.line(span{yellow, fmt.Sprintf("%5d: ", number)}, text(line))
			case number > shown && number <= last:
				a.line(aside(fmt.Sprintf("%5d  %s", number, line)))
			}
		}
		shown = last
	}
}
