package builtin

import (
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// referenceKinds gives each kind the name that Ghidra has for it.
var referenceKinds = [...]result.ReferenceKind{
	program.Data:         {Type: "DATA", Data: true},
	program.Read:         {Type: "READ", Data: true, Read: true},
	program.Write:        {Type: "WRITE", Data: true, Write: true},
	program.ReadWrite:    {Type: "READ_WRITE", Data: true, Read: true, Write: true},
	program.Call:         {Type: "UNCONDITIONAL_CALL", Flow: true, Call: true},
	program.ComputedCall: {Type: "COMPUTED_CALL", Flow: true, Call: true, Computed: true},
	program.Branch:       {Type: "CONDITIONAL_JUMP", Flow: true, Jump: true, Conditional: true},
	program.Jump:         {Type: "UNCONDITIONAL_JUMP", Flow: true, Jump: true},
	program.ComputedJump: {Type: "COMPUTED_JUMP", Flow: true, Jump: true, Computed: true},
	program.Case:         {Type: "COMPUTED_JUMP", Flow: true, Jump: true, Computed: true},
}

func (q *question) kindOf(ref program.Ref) result.ReferenceKind {
	kind := referenceKinds[ref.Kind]
	switch {
	case ref.Kind == program.Jump && q.isCall(ref):
		kind = referenceKinds[program.Call]
	case ref.Kind == program.ComputedJump && q.isCall(ref):
		kind = referenceKinds[program.ComputedCall]
		kind.Type, kind.Terminal = "COMPUTED_CALL_TERMINATOR", true
	}
	kind.Available, kind.Provenance, kind.External = true, fromDisassembly, ref.Import != 0
	kind.Primary, kind.OperandIndex = true, q.operandIndex(ref)
	return kind
}

// operandIndex finds the operand that names the target, or else the one that addresses memory.
func (q *question) operandIndex(ref program.Ref) int {
	onlyOperand := ref.Kind.IsFlow() && (ref.Kind != program.Branch || q.image.Arch != disasm.ARM64)
	if onlyOperand || !q.image.SectionAt(ref.From).HoldsCode() {
		return 0
	}
	in := q.program.InstAt(ref.From)
	operands := q.program.Text(in).Operands
	if ref.Kind == program.Data && in.LiteralAccess == disasm.Address && in.Literal == ref.To {
		return len(operands) - 1 // a constant comes last, and may be spelled as a negative number
	}
	for _, sign := range []string{result.FormatAddress(ref.To), "["} {
		if i := slices.IndexFunc(operands, func(operand string) bool { return strings.Contains(operand, sign) }); i >= 0 {
			return i
		}
	}
	return 0
}

func (q *question) edges(refs []program.Ref) []result.Edge {
	edges := make([]result.Edge, len(refs))
	for i, ref := range refs {
		edges[i] = result.Edge{
			SourceAddress: result.FormatAddress(ref.From), TargetAddress: addressOf(ref.Import, ref.To).String(),
			SourceProcedure: q.identity(q.program.FunctionContaining(ref.From)), TargetProcedure: q.identity(q.program.Target(ref)),
			Kind: q.kindOf(ref),
		}
		q.repeatedBytes += printedSize(edges[i].SourceProcedure) + printedSize(edges[i].TargetProcedure)
	}
	return edges
}

// printedSize estimates the length of an identity in JSON.
func printedSize(id *result.Identity) int {
	const fixed, perRange = 300, 40
	if id == nil {
		return 0
	}
	return fixed + len(id.Name) + perRange*len(id.Body.Ranges)
}

func procedureReferences(q *question, p ops.ReferencesParams) (result.ProcedureReferences, error) {
	return viewBody(q, p.Procedure, func(q *question, body *program.Body) result.ProcedureReferences {
		answer := result.ProcedureReferences{Procedure: *q.identity(body.Function), Direction: p.Direction, ReferenceKindsAvailable: true}
		if answer.Direction == "incoming" {
			answer.References = q.edges(q.program.RefsInto(body))
		} else {
			answer.References, answer.UnresolvedCalls = q.edges(body.Refs), q.unresolvedCalls(body)
		}
		return answer
	})
}

func (q *question) refsTo(addr result.Address) []program.Ref {
	if addr.Space == "" {
		return q.program.RefsTo(addr.Offset)
	}
	if number := q.importAt(addr); number != 0 {
		return q.program.RefsToImport(number)
	}
	return nil
}

// referred resolves the address that xrefs or find_uses asks about, and notes what may hide a reference to it.
func (q *question) referred(address string) (result.Address, program.Place, error) {
	addr, err := q.symbol(address)
	if err != nil {
		return addr, program.Place{}, err
	}
	place := q.placeOf(addr)
	q.notes = slices.Clone(scanLimitations[q.image.Scannable])
	if strays := q.program.Strays(place); len(strays) > 0 {
		q.notes = append(q.notes, note(strayReference, listAddresses(strays)))
	}
	return addr, place, nil
}

func xrefs(q *question, p ops.XrefsParams) ([]string, error) {
	_, place, err := q.referred(p.Address)
	if err != nil {
		return nil, err
	}
	var sources []uint64
	for _, ref := range q.program.Refs(place) {
		sources = append(sources, ref.From)
	}
	return formatAddresses(slices.Compact(sources)), nil
}

func findUses(q *question, p ops.UsesParams) (result.Uses, error) {
	addr, place, err := q.referred(p.Address)
	if err != nil {
		return result.Uses{}, err
	}
	uses := result.Uses{Address: addr.String()}
	for _, ref := range q.program.Uses(place) {
		use := result.Use{Source: result.FormatAddress(ref.From), Target: addressOf(ref.Import, ref.To).String()}
		if s, ok := q.program.StringAround(ref.To); ok && ref.Import == 0 && ref.To != s.Addr {
			use.Text = s.From(ref.To).Value()
		}
		if q.repeatedBytes += len(use.Text); q.repeatedBytes > maxRepeatedBytes {
			return result.Uses{}, fault.New(fault.ResourceConstraint, "The uses of the string at %s would take over %d MiB to list.", addr, maxRepeatedBytes>>20).Remedy("Ask for its xrefs.")
		}
		uses.Uses = append(uses.Uses, use)
	}
	return uses, nil
}

func (q *question) typedReferences(refs []program.Ref) []result.Reference {
	typed := make([]result.Reference, len(refs))
	for i, ref := range refs {
		kind := q.kindOf(ref)
		typed[i] = result.Reference{
			SourceAddress: result.FormatAddress(ref.From), TargetAddress: addressOf(ref.Import, ref.To).String(),
			Type: kind.Type, Call: kind.Call, Jump: kind.Jump, Computed: kind.Computed, OperandIndex: kind.OperandIndex,
			Data: kind.Data, Read: kind.Read, Write: kind.Write, Primary: kind.Primary, Provenance: kind.Provenance, Source: "analysis",
		}
	}
	return typed
}
