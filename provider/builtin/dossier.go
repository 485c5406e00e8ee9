package builtin

import (
	"cmp"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

func analyzeFunction(q *question, body *program.Body) result.Dossier {
	id := q.identity(body.Function)
	var incoming []program.Ref
	if q.image.NoCode == "" {
		incoming = q.program.RefsInto(body)
	}
	present, absent := result.Availability{Available: true}, result.Availability{Reason: noDecompiler}
	d := result.Dossier{
		Procedure:          result.DossierProcedure{Identity: *id, Signature: signature(id)},
		Assembly:           q.assembly(body),
		Callers:            q.identitiesOf(q.callers(body, incoming)),
		Callees:            q.identitiesOf(q.callees(body)),
		IncomingReferences: q.edges(slices.DeleteFunc(incoming, func(ref program.Ref) bool { return body.Holds(ref.From) })),
		OutgoingReferences: q.edges(body.Refs),
		UnresolvedCalls:    q.unresolvedCalls(body),
		NativeAPI:          result.NativeAPI{Reason: noDecompiler, ResidualUnknowns: []string{noTypes}},
		NativeValueFlow:    result.ValueFlow{Reason: noDecompiler},
		FacetAvailability: result.FacetAvailability{
			Pseudocode: absent, Assembly: present, Comments: present, Callers: present, Callees: present,
			References: present, StringsNames: present, CFG: present,
		},
		Limitations: slices.Concat(dossierLimitations, q.notes),
	}
	if q.image.NoCode != "" {
		return q.withoutCode(d)
	}
	d.ReferencedStrings, d.ReferencedNames = q.referenced(body)
	for _, block := range body.Blocks() {
		d.BasicBlocks = append(d.BasicBlocks, result.BasicBlock{
			Start: result.FormatAddress(block.Start), End: result.FormatAddress(block.End), Successors: formatAddresses(block.Successors),
		})
	}
	return d
}

// withoutCode cuts a dossier down to what the tables say, for code that cannot be disassembled.
func (q *question) withoutCode(d result.Dossier) result.Dossier {
	reason := "The built-in provider has not read the function's code: " + q.image.NoCode
	absent := result.Availability{Reason: reason}
	f := &d.FacetAvailability
	f.Assembly, f.Callers, f.Callees, f.References, f.StringsNames, f.CFG = absent, absent, absent, absent, absent, absent
	q.coverage = &result.Coverage{Status: result.CoverageUnknown, Reason: reason, LimitedDirections: []string{result.DirectionCallers, result.DirectionCallees}}
	return d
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
		if s, ok := q.program.StringAround(ref.To); ok {
			texts = append(texts, result.Referenced{Address: result.FormatAddress(s.Addr), Value: s.Value(), SourceAddress: source})
			q.repeatedBytes += s.Size()
		}
	}
	return inTextOrder(texts), inTextOrder(names)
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
