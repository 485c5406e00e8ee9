package builtin

import (
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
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
		*id.Body.SpanBytes = jsonSize(r.End - ranges[0].Start)
	}
	id.Body.NonContiguous = len(ranges) > 1
	if q.identities == nil {
		q.identities = map[*program.Function]*result.Identity{}
	}
	q.identities[f] = id
	return id
}

func procedureAddress(q *question, p ops.ProcedureParams) (string, error) {
	f, err := q.procedure(p.Procedure)
	if err != nil {
		return "", err
	}
	return entryOf(f), nil
}

func resolveContainingProcedure(q *question, p ops.AddressParams) (result.Containment, error) {
	addr, err := q.parseAddress(p.Address)
	if err != nil {
		return result.Containment{}, err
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
func (q *question) body(procedure string) (*program.Body, error) {
	f, err := q.procedure(procedure)
	if err != nil {
		return nil, err
	}
	body, err := q.disassemble(f)
	if err != nil {
		return nil, err
	}
	q.wrapsResult = true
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
func aboutBody[R any](view func(*question, *program.Body) R) func(*question, ops.ProcedureParams) (R, error) {
	return func(q *question, p ops.ProcedureParams) (R, error) { return viewBody(q, p.Procedure, view) }
}

func viewBody[R any](q *question, procedure string, view func(*question, *program.Body) R) (none R, _ error) {
	body, err := q.body(procedure)
	if err != nil {
		return none, err
	}
	answer := view(q, body)
	if q.repeatedBytes > maxRepeatedBytes {
		return none, fault.New(fault.ResourceConstraint, "The references of the function at %s would take over %d MiB to list.", entryOf(body.Function), maxRepeatedBytes>>20).
			Remedy("Ask for its instructions, callers, callees or xrefs.")
	}
	return answer, nil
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
