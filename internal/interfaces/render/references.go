package render

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/workflow"
)

// maxLookups is the most addresses that are named one by one. A longer list goes without names.
const maxLookups = 200

// holders returns a row for each address, with the name of the function that holds it.
func (a answer) holders(addresses []string) [][]span {
	return rowsOf(addresses, func(at string) []span {
		if len(addresses) > maxLookups {
			return []span{address(at)}
		}
		var c result.Containment
		_ = a.lookup(ops.ResolveContainingProcedure, canon.Join(canon.Object{"address": canon.Quote(at)})).Decode(&c) // no answer, no name
		return []span{address(at), text(place(at, c.Procedure))}
	})
}

// place says where in a function an address is, as "main+0x1c".
func place(at string, f *result.Identity) string {
	if f == nil {
		return ""
	}
	here, _ := result.ParseAddress(at)
	entry, _ := result.ParseAddress(f.Address)
	return f.Name + when(here != entry, fmt.Sprintf("%+#x", int64(here.Offset-entry.Offset)))
}

// functionNames returns the name of every function, by entry address.
func functionNames(lookup Lookup) map[string]string {
	names := map[string]string{}
	for _, row := range lookup(ops.ListProcedures, nil).Elements() {
		names[row.Get("address").Text()] = row.Get("value").Text()
	}
	return names
}

func (a answer) functionsAt(entries []string) {
	names := functionNames(a.lookup)
	a.list(rowsOf(entries, func(at string) []span { return []span{address(at), text(names[at])} }))
}

func (a answer) xrefs(sources []string) { a.list(a.holders(sources)) }

func (a answer) nameXrefs(found workflow.NameXrefs) {
	if found.Address == "" {
		a.Say("No symbol is named %q.", found.Name)
		return
	}
	a.line(span{bold, found.Name}, text("  "), address(found.Address))
	a.xrefs(found.Xrefs)
}

func (a answer) references(r result.ProcedureReferences) {
	a.title(r.Procedure)
	a.list(rowsOf(r.References, func(e result.Edge) []span {
		other := place(e.TargetAddress, e.TargetProcedure)
		if r.Direction == "incoming" {
			other = place(e.SourceAddress, e.SourceProcedure)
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
	a.section("Targets", a.holders(targets))
}

func (a answer) trace(t workflow.Trace) {
	uses := map[string][][]span{}
	for _, r := range t.References {
		how := when(r.Through != "", "through the pointer at "+r.Through) + when(r.Through != "" && r.Text != "", ", ") + when(r.Text != "", "as "+strconv.Quote(r.Text))
		uses[r.Target] = append(uses[r.Target], []span{aside("used at"), address(r.Source), text(cmp.Or(place(r.Source, r.Containing.Procedure), "(outside any function)")), aside(how)})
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
