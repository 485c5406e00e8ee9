package view

import (
	"fmt"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
)

// Names holds, by address, the name of a function or a place in one, such as "main+0x1c".
type Names map[string]string

// oneByOne is the most entries for which a question each costs less than the list of all functions.
const oneByOne = 200

// addressesIn returns the addresses that a result gives without names: the entries of functions, and places anywhere.
func addressesIn(operation string, v canon.Value) (entries, places []string) {
	switch operation {
	case ops.ProcedureCallers, ops.ProcedureCallees:
		entries = textsOf(v)
	case ops.GetCallGraph:
		for _, level := range v.Get("graph").Members() {
			entries = append(entries, textsOf(level, "address")...)
		}
	case ops.TraceCallPath:
		if entries = textsOf(v.Get("traversal_path")); v.Get("goal").IsNull() {
			entries = textsOf(v.Get("nodes"), "address")
		}
	case ops.Xrefs:
		places = textsOf(v)
	case ops.FindXrefsToName:
		places = textsOf(v.Get("xrefs"))
	case ops.ResolveCallTargets:
		places = textsOf(v.Get("targets"), "address")
	}
	return entries, places
}

func textsOf(list canon.Value, path ...string) (texts []string) {
	for _, row := range list.Elements() {
		texts = append(texts, row.Get(path...).Text())
	}
	return texts
}

// gatherNames finds the names of the addresses on the page. One that cannot be had is left out, and a note says so.
func (p *Page) gatherNames(peek session.Peek) {
	entries, places := addressesIn(p.Record.Operation, p.Result)
	p.Names = Names{}
	if len(entries) <= oneByOne {
		entries = p.Names.askEach(peek, entries)
	}
	unnamed := len(p.Names.readList(peek, entries))
	asked := min(len(places), maxRows)
	if unnamed += len(places) - asked + len(p.Names.askEach(peek, places[:asked])); unnamed > 0 {
		p.unnamed = fmt.Sprintf("No name was looked up for %d of the addresses; resolve_containing_procedure gives it.", unnamed)
	}
}

// askEach names the addresses one by one, and returns those about which there was no answer.
func (n Names) askEach(peek session.Peek, addresses []string) (unanswered []string) {
	for _, at := range addresses {
		var c result.Containment
		answer := peek(session.Request{Operation: ops.ResolveContainingProcedure, Parameters: canon.Join(canon.Object{"address": canon.Quote(at)})})
		if answer == nil || answer.Decode(&c) != nil {
			unanswered = append(unanswered, at)
		} else if c.Procedure != nil {
			n[at] = Place(at, c.Procedure)
		}
	}
	return unanswered
}

// readList names the entries from the list of all functions, and returns those that it lacks.
func (n Names) readList(peek session.Peek, entries []string) (missing []string) {
	if len(entries) == 0 {
		return nil
	}
	wanted := make(map[string]bool, len(entries))
	for _, at := range entries {
		wanted[at] = true
	}
	for _, row := range peek(session.Request{Operation: ops.ListProcedures}).Elements() {
		if at := row.Get("address").Text(); wanted[at] {
			n[at] = row.Get("value").Text()
		}
	}
	return slices.DeleteFunc(entries, func(at string) bool { return n[at] != "" })
}

// Place says where in a function an address is, as "main+0x1c".
func Place(at string, f *result.Identity) string {
	if f == nil {
		return ""
	}
	here, _ := result.ParseAddress(at)
	entry, _ := result.ParseAddress(f.Address)
	if here == entry {
		return f.Name
	}
	return fmt.Sprintf("%s%+#x", f.Name, int64(here.Offset-entry.Offset))
}

// beside returns an address with its name, if it has one.
func (n Names) beside(address canon.Value) canon.Object {
	named := canon.Object{"address": address}
	if name := n[address.Text()]; name != "" {
		named["name"] = canon.Quote(name)
	}
	return named
}

// besideEach is beside for a list of addresses.
func (n Names) besideEach(list canon.Value) canon.Value {
	if !list.IsArray() {
		return list
	}
	var rows canon.Array[canon.Object]
	for _, address := range list.Elements() {
		rows = append(rows, n.beside(address))
	}
	return canon.Join(rows)
}

// within adds a name to each row of a list whose rows have an address.
func (n Names) within(list canon.Value) canon.Value {
	var rows canon.Array[canon.Value]
	for _, row := range list.Elements() {
		if name := n[row.Get("address").Text()]; name != "" {
			row = row.With("name", canon.Quote(name))
		}
		rows = append(rows, row)
	}
	return canon.Join(rows)
}
