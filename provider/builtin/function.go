package builtin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// Limits that no compiled function comes near, and that keep a hostile one from exhausting memory.
const (
	maxFunctionBytes = 4 << 20
	maxRepeatedBytes = 256 << 20
)

// identity describes a function, once for each question however often it appears.
func (q *question) identity(f *program.Function) *result.Identity {
	if known, ok := q.identities[f]; ok || f == nil {
		return known
	}
	target := entryOrNull(q.program.ThunkTarget(f))
	id := &result.Identity{
		Address: entryOf(f), Name: q.program.FunctionName(f),
		Classification: result.Classification{External: f.Import != 0, Thunk: target != nil, ThunkTarget: target, Provenance: fromFunctions},
		Body:           result.Body{Available: true, Provenance: fromDisassembly, SpanBytes: new(int64(0))},
	}
	ranges := q.program.Ranges(f)
	for _, r := range ranges {
		id.Body.Ranges = append(id.Body.Ranges, result.Range{Start: result.FormatAddress(r.Start), End: result.FormatAddress(r.End - 1)})
		id.Body.TotalBytes += int64(r.End - r.Start)
		id.Body.ContainsEntry = id.Body.ContainsEntry || r.Holds(f.Entry)
		*id.Body.SpanBytes = count(r.End - ranges[0].Start)
	}
	id.Body.NonContiguous = len(ranges) > 1
	if q.identities == nil {
		q.identities = map[*program.Function]*result.Identity{}
	}
	q.identities[f] = id
	return id
}

func procedureAddress(q *question) (any, error) {
	f, err := q.procedure()
	if err != nil {
		return nil, err
	}
	return entryOf(f), nil
}

func resolveContainingProcedure(q *question) (any, error) {
	addr, err := q.address("address")
	if err != nil {
		return nil, err
	}
	found := result.Containment{QueryAddress: addr.String(), Procedure: q.identity(q.containing(addr))}
	switch {
	case found.Procedure != nil:
		found.Found = true
	case addr.Space == "" && q.image.SectionAt(addr.Offset) != nil:
		found.Reason = result.NotInProcedure
	default:
		found.Reason = result.OutsideSegments
	}
	return found, nil
}

// body disassembles the function that the question names, and notes where that stopped short.
func (q *question) body() (*program.Body, error) {
	f, err := q.procedure()
	if err != nil {
		return nil, err
	}
	body, err := q.disassemble(f)
	if err != nil {
		return nil, err
	}
	q.wrapped = true
	if len(body.Undecodable) > 0 {
		q.notes = append(q.notes, note("execution reaches bytes that are no instruction of this function at %s.", listAddresses(body.Undecodable)))
	}
	return body, nil
}

func (q *question) disassemble(f *program.Function) (*program.Body, error) {
	if id := q.identity(f); id.Body.TotalBytes > maxFunctionBytes && q.image.NoCode == "" {
		return nil, fault.New(fault.ResourceConstraint, "The function at %s has %d bytes of code, over the limit of %d MiB.", id.Address, id.Body.TotalBytes, maxFunctionBytes>>20).
			Remedy("Use read_bytes for a part of it.")
	}
	return q.program.Body(f), nil
}

func (q *question) assembly(body *program.Body) []string {
	lines := make([]string, len(body.Insts))
	for i := range body.Insts {
		lines[i] = result.FormatAddress(body.Insts[i].Addr) + ": " + q.program.Text(&body.Insts[i]).String()
	}
	return lines
}

// aboutBody makes a handler out of a view of one function's body.
func aboutBody[T any](view func(*question, *program.Body) T) func(*question) (any, error) {
	return func(q *question) (any, error) {
		body, err := q.body()
		if err != nil {
			return nil, err
		}
		answer := view(q, body)
		if q.repeated > maxRepeatedBytes {
			return nil, fault.New(fault.ResourceConstraint, "The references of the function at %s would take over %d MiB to list.", entryOf(body.Function), maxRepeatedBytes>>20).
				Remedy("Ask for its instructions, callers, callees or xrefs.")
		}
		return answer, nil
	}
}

func procedureAssembly(q *question, body *program.Body) string {
	return strings.Join(q.assembly(body), "\n")
}

func readFunctionInstructions(q *question, body *program.Body) result.FunctionInstructions {
	return result.FunctionInstructions{Procedure: *q.identity(body.Function), Instructions: q.assembly(body), Limitations: []string{assemblyText}}
}

// signature claims nothing about the types, in the words that Ghidra uses for that.
func signature(id *result.Identity) string { return "undefined " + program.ShortName(id.Name) + "()" }

func procedureInfo(q *question, body *program.Body) result.ProcedureInfo {
	id := q.identity(body.Function)
	return result.ProcedureInfo{
		Name: id.Name, Entrypoint: id.Address, BasicBlockCount: len(body.Blocks()), Length: id.Body.TotalBytes,
		Body: id.Body, Signature: signature(id), Classification: id.Classification,
	}
}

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

func formatAddresses(addrs []uint64) []string {
	formatted := make([]string, len(addrs))
	for i, addr := range addrs {
		formatted[i] = result.FormatAddress(addr)
	}
	return formatted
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
		if q.repeated > maxRepeatedBytes {
			return nil, nil
		}
		if name := q.nameAt(to); name != nil {
			names = append(names, result.Referenced{Address: to.String(), Value: *name, SourceAddress: source})
			q.repeated += len(*name)
		}
		if ref.Kind.IsFlow() {
			continue
		}
		if s, ok := q.program.StringAround(ref.To); ok {
			texts = append(texts, result.Referenced{Address: result.FormatAddress(s.Addr), Value: s.Value(), SourceAddress: source})
			q.repeated += s.Size()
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
