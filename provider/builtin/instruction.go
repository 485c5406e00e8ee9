package builtin

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// site is what lies at the address of a question about one instruction.
type site struct {
	addr     result.Address
	function *program.Function
	status   string
	inst     *disasm.Inst // if the status is decoded
	refs     []program.Ref
}

// site decodes only within a function, where the boundaries are known.
func (q *question) site(address string) (site, error) {
	addr, err := q.parseAddress(address)
	if err != nil {
		return site{}, err
	}
	s := site{addr: addr, function: q.containing(addr), status: result.Undecodable}
	section := q.image.SectionAt(addr.Offset)
	switch {
	case section == nil || addr.Space != "":
		s.status = result.OutsideMemory
	case !section.Role.IsCode():
		s.status = result.Data
	case s.function != nil:
		body, err := q.disassemble(s.function)
		if err != nil {
			return s, err
		}
		if in := body.InstAround(addr.Offset); in != nil && in.Addr == addr.Offset {
			s.status, s.inst, s.refs = result.Decoded, in, body.RefsFrom(in.Addr)
		} else if in != nil {
			s.status = result.NotInstructionBoundary
		}
	}
	return s, nil
}

var flowKinds = map[disasm.Flow]string{
	disasm.Next: "fallthrough", disasm.Call: "call", disasm.Branch: "jump", disasm.Jump: "jump", disasm.Return: "return", disasm.Halt: "terminal",
}

func inspectInstruction(q *question, p ops.AddressParams) (result.Instruction, error) {
	s, err := q.site(p.Address)
	if err != nil {
		return result.Instruction{}, err
	}
	answer := result.Instruction{
		Address: s.addr.String(), Procedure: entryOrNull(s.function), Architecture: q.target.Architecture, Mode: "default",
		Status: s.status, Flow: result.Flow{Kind: "unavailable"}, References: q.typedReferences(s.refs),
		IncomingReferences: q.typedReferences(q.refsTo(s.addr)), Limitations: []string{assemblyText, referenceSources},
	}
	if s.inst == nil {
		return answer, nil
	}
	in, text := s.inst, q.program.Text(s.inst)
	answer.Bytes, answer.Length = new(hex.EncodeToString(q.image.At(in.Addr)[:in.Len])), new(int(in.Len))
	answer.Mnemonic, answer.RawDisassembly = &text.Mnemonic, new(text.String())
	for i, raw := range text.Operands {
		answer.Operands = append(answer.Operands, q.operand(i, raw, s.refs))
	}
	answer.Flow = result.Flow{
		Kind: flowKinds[in.Flow], Conditional: in.Flow == disasm.Branch, Computed: in.Via != disasm.Direct,
		ClassificationEvidence: []result.FlowGround{{Source: fromDisassembly, Value: text.Mnemonic}},
	}
	if slices.ContainsFunc(s.refs, q.isCall) {
		answer.Flow.Kind = flowKinds[disasm.Call]
	}
	if in.Via == disasm.Direct && slices.ContainsFunc(s.refs, func(ref program.Ref) bool { return ref.Kind.IsFlow() }) {
		answer.Flow.DirectDestinations = []string{result.FormatAddress(in.Target)}
	}
	return answer, nil
}

// The bits of an operand's provider_type, which are those of Ghidra's OperandType.
const (
	operandRegister = 0x200
	operandAddress  = 0x2000
	operandScalar   = 0x4000
	operandDynamic  = 0x400000
)

func (q *question) operand(index int, raw string, refs []program.Ref) result.Operand {
	operand := result.Operand{Index: index, Raw: raw, MemoryAddressing: "unavailable"}
	for _, term := range q.program.Decoder.Terms(raw) {
		component := result.Component{Kind: "register", Text: term.Text, Value: new(term.Text)}
		bit := operandRegister
		if term.IsNumber {
			component.Kind, component.Value, bit = "immediate", new(result.FormatAddress(term.Number)), operandScalar
			if slices.ContainsFunc(refs, func(ref program.Ref) bool { return ref.Import == 0 && ref.To == term.Number }) {
				component.Kind, bit = "address", operandAddress
			}
		}
		if term.Bits != 0 {
			component.BitWidth = new(term.Bits)
		}
		operand.Components = append(operand.Components, component)
		operand.ProviderType |= bit
	}
	if strings.Contains(raw, "[") && operand.ProviderType&operandRegister != 0 {
		operand.ProviderType = operandDynamic
	}
	return operand
}

func resolveCallTargets(q *question, p ops.AddressParams) (result.CallTargets, error) {
	s, err := q.site(p.Address)
	if err != nil {
		return result.CallTargets{}, err
	}
	answer := result.CallTargets{CallSite: s.addr.String(), Procedure: entryOrNull(s.function), Status: "unavailable", Mechanism: "unavailable", Limitations: []string{knownCallsOnly}}
	call := slices.IndexFunc(s.refs, q.isCall)
	switch {
	case s.inst == nil:
	case call < 0 && s.inst.Flow != disasm.Call:
		answer.Status = "not-call"
	case call < 0:
		answer.Status, answer.Mechanism = "unresolved", "computed"
	case s.inst.Via == disasm.Direct:
		answer.Status, answer.Mechanism = "direct", "direct"
	default:
		answer.Status, answer.Mechanism = "resolved-indirect", "computed"
	}
	for _, ref := range s.refs {
		if !q.isCall(ref) {
			continue
		}
		answer.Targets = append(answer.Targets, result.CallTarget{
			Address: addressOf(ref.Import, ref.To).String(), Procedure: entryOrNull(q.program.Target(ref)),
			Status: answer.Status, Basis: "provider-reference", References: q.typedReferences([]program.Ref{ref}),
		})
	}
	return answer, nil
}
