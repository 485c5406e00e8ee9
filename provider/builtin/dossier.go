package builtin

import (
	"cmp"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

func analyzeFunction(q *question, p ops.FunctionParams) (result.Dossier, error) {
	return viewBody(q, p.Procedure, dossierOf)
}

func dossierOf(q *question, body *program.Body) result.Dossier {
	id := q.identity(body.Function)
	d := result.Dossier{
		Procedure:       result.DossierProcedure{Identity: *id, Signature: signature(id)},
		Comments:        q.comments(body),
		NativeAPI:       result.NativeAPI{Reason: noDecompiler, ResidualUnknowns: []string{NoTypes}},
		NativeValueFlow: result.ValueFlow{Reason: noDecompiler},
		Limitations:     slices.Concat(dossierLimitations, q.notes),
	}
	if q.image.NoCode != "" {
		reason := "The built-in provider has not read the function's code: " + q.image.NoCode
		d.FacetAvailability = facets(result.Availability{Reason: reason})
		q.coverage = &result.Coverage{Status: result.CoverageUnknown, Reason: reason, LimitedDirections: []string{result.DirectionCallers, result.DirectionCallees}}
		return d
	}
	incoming := q.program.RefsInto(body)
	d.FacetAvailability = facets(result.Availability{Available: true})
	d.Assembly = q.assembly(body)
	d.Callers = q.identitiesOf(q.callers(body))
	d.Callees = q.identitiesOf(q.callees(body))
	q.noteColdParts(body)
	d.Limitations = slices.Concat(dossierLimitations, q.notes)
	d.IncomingReferences = q.edges(slices.DeleteFunc(incoming, func(ref program.Ref) bool { return body.Holds(ref.From) }))
	d.OutgoingReferences = q.edges(body.Refs)
	d.UnresolvedCalls = q.unresolvedCalls(body)
	d.ReferencedStrings, d.ReferencedNames = q.referenced(body)
	for _, block := range body.Blocks() {
		d.BasicBlocks = append(d.BasicBlocks, result.BasicBlock{
			Start: result.FormatAddress(block.Start), End: result.FormatAddress(block.End), Successors: formatAddresses(block.Successors),
		})
	}
	return d
}

// noteColdParts says where the rest of a function is, since its dossier lacks that code.
func (q *question) noteColdParts(body *program.Body) {
	var parts []uint64
	for _, ref := range body.Refs {
		if !ref.Kind.IsFlow() || ref.Kind.IsCall() || ref.Import != 0 || body.Holds(ref.To) {
			continue
		}
		if to := q.program.Target(ref); to != nil && q.program.Parent(to) == body.Function {
			parts = append(parts, to.Entry)
		}
	}
	if slices.Sort(parts); len(parts) > 0 {
		q.notes = append(q.notes, note("only this function leads to the code at %s, which may be a part of it that was split off as cold; that code has a dossier of its own.", listAddresses(slices.Compact(parts))))
	}
}

// facets says what a dossier holds, given whether its code was read.
func facets(code result.Availability) result.FacetAvailability {
	return result.FacetAvailability{
		Pseudocode: result.Availability{Reason: noDecompiler}, Comments: result.Availability{Available: true},
		Assembly: code, Callers: code, Callees: code, References: code, StringsNames: code, CFG: code,
	}
}

func (q *question) identitiesOf(functions []*program.Function) []result.Identity {
	ids := make([]result.Identity, len(functions))
	for i, f := range functions {
		ids[i] = *q.identity(f)
	}
	return ids
}

func (q *question) referenced(body *program.Body) (texts, names []result.Referenced) {
	for _, ref := range body.Refs {
		source, to := result.FormatAddress(ref.From), addressOf(ref.Import, ref.To)
		if q.repeatedBytes > maxRepeatedBytes {
			return nil, nil
		}
		if name := q.nameAt(to); name != nil {
			names = append(names, result.Referenced{Address: to.String(), Value: *name, SourceAddress: source})
			q.repeatedBytes += len(*name)
		}
		if ref.Kind.IsFlow() {
			continue
		}
		if s, ok := q.textAt(ref); ok {
			texts = append(texts, result.Referenced{Address: result.FormatAddress(s.Addr), Value: s.Value(), SourceAddress: source})
			q.repeatedBytes += s.Size()
		}
	}
	return inTextOrder(texts), inTextOrder(names)
}

// textAt returns the text from where a reference leads, directly or through a slot.
func (q *question) textAt(ref program.Ref) (program.String, bool) {
	to := ref.To
	if slot, ok := q.program.PointerAt(to); ok && q.program.IsSlot(to) {
		to = slot.Target
	}
	s, ok := q.program.StringAround(to)
	if !ok || to == 0 { // a reference to an import has no address
		return s, false
	}
	return s.From(to), true
}

func inTextOrder(rows []result.Referenced) []result.Referenced {
	slices.SortFunc(rows, func(a, b result.Referenced) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.Value, b.Value), cmp.Compare(a.SourceAddress, b.SourceAddress))
	})
	return slices.Compact(rows)
}

// marshal keeps the edges of a dossier, which are most of it and already in
// canonical order, out of the sorting that its other members need.
func marshal(value any) canon.Value {
	d, ok := value.(result.Dossier)
	if !ok {
		return canon.MustMarshal(value)
	}
	incoming, outgoing := canon.MustMarshal(d.IncomingReferences), canon.MustMarshal(d.OutgoingReferences)
	d.IncomingReferences, d.OutgoingReferences = nil, nil
	return canon.MustMarshal(d).With("incoming_references", incoming).With("outgoing_references", outgoing)
}
