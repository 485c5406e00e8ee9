package render

import (
	"cmp"
	"strconv"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/interfaces/view"
)

// withNames returns a row for each address, with its name.
func (a answer) withNames(addresses []string) [][]span {
	return rowsOf(addresses, func(at string) []span { return []span{address(at), text(a.named[at])} })
}

func (a answer) addresses(list []string) { a.list(a.withNames(list)) }

func (a answer) nameXrefs(found workflow.NameXrefs) {
	if found.Address == "" {
		a.Say("No symbol is named %q.", found.Name)
		return
	}
	a.line(span{bold, found.Name}, text("  "), address(found.Address))
	a.addresses(found.Xrefs)
}

func (a answer) uses(found result.Uses) {
	a.list(rowsOf(found.Uses, func(u result.Use) []span {
		return []span{address(u.Source), aside("->"), address(u.Target), text(u.Text)}
	}))
}

func (a answer) references(r result.ProcedureReferences) {
	a.title(r.Procedure)
	a.list(rowsOf(r.References, func(e result.Edge) []span {
		other := view.Place(e.TargetAddress, e.TargetProcedure)
		if r.Direction == "incoming" {
			other = view.Place(e.SourceAddress, e.SourceProcedure)
		}
		return []span{address(e.SourceAddress), aside("->"), address(e.TargetAddress), aside(e.Kind.Type), text(other)}
	}))
	a.section("Unresolved calls", rowsOf(r.UnresolvedCalls, unresolvedRow))
}

func (a answer) callTargets(c result.CallTargets) {
	a.line(address(c.CallSite), text("  "), span{bold, c.Status})
	var targets []string
	for _, target := range c.Targets {
		targets = append(targets, target.Address)
	}
	a.section("Targets", a.withNames(targets))
}

func (a answer) trace(t workflow.Trace) {
	uses := map[string][][]span{}
	for _, r := range t.References {
		how := when(r.Through != "", "through the pointer at "+r.Through) + when(r.Through != "" && r.Text != "", ", ") + when(r.Text != "", "only its end, "+strconv.Quote(r.Text))
		uses[r.Target] = append(uses[r.Target], []span{aside("used at"), address(r.Source), text(cmp.Or(view.Place(r.Source, r.Containing.Procedure), "(outside any function)")), aside(how)})
	}
	for _, match := range t.Matches {
		value := span{bold, match.Value}
		if match.Type == "string" {
			value = literal(match.Value)
		}
		a.line(address(match.Address), text("  "), value)
		if a.table("    ", uses[match.Address]); len(uses[match.Address]) == 0 {
			a.line(aside("    no use was found"))
		}
	}
	if len(t.Matches) == 0 {
		a.Say("No string or function name holds %q.", t.Query)
	}
}
