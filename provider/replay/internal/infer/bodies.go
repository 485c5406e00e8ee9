package infer

import (
	"slices"
	"sort"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// identityIn returns the function that an answer is about, as far as it says.
func identityIn(e *transcript.Exchange) (id result.Identity) {
	switch e.Operation {
	case ops.AnalyzeFunction, ops.ReadFunctionInstructions, ops.ProcedureReferences, ops.ResolveContainingProcedure:
		_ = e.Result.Get("procedure").Decode(&id) // another shape says nothing
	case ops.ProcedureInfo:
		_ = e.Result.Decode(&id)
		id.Address = e.Result.Get("entrypoint").Text()
	case ops.ProcedureAddress:
		id.Address = e.Result.Text()
	}
	return id
}

// identityAt returns the function whose entry is an address, if an answer about that address describes it.
func (f *Facts) identityAt(entry string) (id result.Identity, e *transcript.Exchange) {
	for _, operation := range []string{ops.ResolveContainingProcedure, ops.ProcedureInfo, ops.AnalyzeFunction, ops.ReadFunctionInstructions} {
		parameter := "procedure"
		if operation == ops.ResolveContainingProcedure {
			parameter = "address"
		}
		if e = f.find(operation, with(parameter, entry)); e != nil {
			if id = identityIn(e); id.Address == entry {
				return id, e
			}
		}
	}
	return result.Identity{}, nil
}

func (f *Facts) readEntries() (entries []result.Address) {
	if l := f.procedures(); l != nil {
		for _, row := range l.rows() {
			entry, _ := result.ParseAddress(row.Address)
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, result.Address.Compare)
	return entries
}

// bodies are the ranges of all the functions that the recording describes, in order.
type bodies struct {
	spans []span
	// complete means that no function is left out.
	complete bool
}

type span struct {
	first, last result.Address
	entry       string
	// reach is the last address of this span or any earlier one.
	reach result.Address
}

func spansOf(id result.Identity) (spans []span) {
	for _, r := range id.Body.Ranges {
		first, _ := result.ParseAddress(r.Start)
		last, _ := result.ParseAddress(r.End)
		spans = append(spans, span{first: first, last: last, entry: id.Address})
	}
	return spans
}

func (s span) holds(a result.Address) bool { return s.first.Compare(a) <= 0 && a.Compare(s.last) <= 0 }

func (f *Facts) readBodies() bodies {
	b := bodies{complete: f.procedures() != nil}
	for _, entry := range f.entries() {
		id, _ := f.identityAt(entry.String())
		b.spans, b.complete = append(b.spans, spansOf(id)...), b.complete && id.Body.Available
	}
	if !b.complete {
		for _, id := range f.described() {
			b.spans = append(b.spans, spansOf(id)...)
		}
	}
	slices.SortFunc(b.spans, func(x, y span) int { return x.first.Compare(y.first) })
	b.spans = slices.Compact(b.spans)
	for i := range b.spans {
		if b.spans[i].reach = b.spans[i].last; i > 0 && b.spans[i-1].reach.Compare(b.spans[i].last) > 0 {
			b.spans[i].reach = b.spans[i-1].reach
		}
	}
	return b
}

// described returns the functions that the answers of a small recording describe.
func (f *Facts) described() (all []result.Identity) {
	lines, err := f.recording.Near(transcript.Question{State: f.state})
	f.note(err)
	for _, l := range lines {
		if l.State == f.state && !l.Refused() && !f.recording.Traits.Mutates(l.Operation) {
			if e, err := l.Exchange(); err == nil {
				all = append(all, identityIn(e))
			}
		}
	}
	return all
}

// holder returns the entry of the function that holds a printed address, or "" for none. It also says whether that is sure.
func (f *Facts) holder(text string) (entry string, sure bool) {
	if l := f.procedures(); l != nil && l.at(text) != nil {
		return text, true
	}
	// Nearly all code follows the entry of its function, which spares reading every body.
	address, _ := result.ParseAddress(text)
	if i, _ := slices.BinarySearchFunc(f.entries(), address, result.Address.Compare); i > 0 {
		id, _ := f.identityAt(f.entries()[i-1].String())
		if slices.ContainsFunc(spansOf(id), func(s span) bool { return s.holds(address) }) {
			return id.Address, true
		}
	}
	if e := f.find(ops.ResolveContainingProcedure, with("address", text)); e != nil {
		return identityIn(e).Address, true
	}
	if id, e := f.identityAt(text); e != nil {
		return id.Address, true
	}
	b := f.bodies()
	i := sort.Search(len(b.spans), func(i int) bool { return b.spans[i].first.Compare(address) > 0 }) - 1
	switch {
	case i < 0 || b.spans[i].reach.Compare(address) < 0:
		return "", b.complete && address.Space == ""
	case i > 0 && b.spans[i-1].reach.Compare(address) >= 0: // bodies overlap here
		return "", false
	}
	return b.spans[i].entry, true
}

// containment is the result of resolve_containing_procedure.
func (f *Facts) containment(address string) (canon.Value, *transcript.Exchange) {
	entry, sure := f.holder(address)
	if entry != "" {
		if e := f.find(ops.ResolveContainingProcedure, with("address", entry)); e != nil && identityIn(e).Address == entry {
			return e.Result.With("query_address", canon.Quote(address)), e
		}
	} else if sure && f.procedures() != nil && f.segmentAt(address) != nil {
		return canon.MustMarshal(result.Containment{QueryAddress: address, Reason: result.NotInProcedure}), f.procedures().Exchange
	}
	return nil, nil
}
