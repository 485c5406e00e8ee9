package program

import (
	"slices"

	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

func (w *walker) addDataRefs(in *disasm.Inst) {
	if in.Access != disasm.NoAccess && w.p.SectionAt(in.Data) != nil {
		w.addDataRef(in, in.Data, in.Access)
	}
	if in.LiteralAccess == disasm.NoAccess {
		return
	}
	if w.p.isAddress(in) {
		w.addDataRef(in, in.Literal, in.LiteralAccess)
	} else if inImage := w.p.Base + in.Literal; w.p.Format == target.PE && in.LiteralAccess == disasm.Read && w.Holds(inImage) {
		*w.mark(inImage) |= readAsData // MSVC indexes its switch tables from the image base
	}
}

func (w *walker) addDataRef(in *disasm.Inst, to uint64, access disasm.Access) {
	w.refs = append(w.refs, Ref{From: in.Addr, To: to, Kind: Kind(access), Indexed: in.Indexed})
	// A function takes an address in itself for a table; on arm64, also for a switch's first case.
	if w.Holds(to) && (access != disasm.Address || w.p.Arch == disasm.AMD64 && w.sized) {
		*w.mark(to) |= readAsData
	}
}

// IsAddress reports whether a constant in an instruction is an address.
func (p *Program) IsAddress(in *disasm.Inst, constant uint64) bool {
	return p.isAddress(&disasm.Inst{Addr: in.Addr, Len: in.Len, Literal: constant, LiteralAccess: disasm.Address})
}

// isAddress decides whether the constant in an instruction is an address.
func (p *Program) isAddress(in *disasm.Inst) bool {
	const lowestAddress = 1 << 16
	if p.Literals == objfile.NoLiteral || in.Literal < lowestAddress {
		return false
	}
	s := p.SectionAt(in.Literal)
	switch {
	case s == nil:
		return false
	case p.Literals == objfile.RelocatedLiteral:
		next := p.PointersFrom(in.Addr)
		return slices.ContainsFunc(next[:min(2, len(next))], func(r objfile.Pointer) bool { return r.Addr < in.End() && r.Target == in.Literal })
	case s.HoldsCode() && in.LiteralAccess == disasm.Address:
		f := p.sized.at(in.Literal)
		return f == nil || f.Entry == in.Literal
	}
	return s.Role != objfile.Names && s.Role != objfile.Opaque
}

// addFlow records where a call or jump leads, and queues what it reaches in the region.
func (w *walker) addFlow(in *disasm.Inst, state *disasm.State) {
	if !in.Flow.HasDestination() {
		return
	}
	ref := Ref{From: in.Addr, To: in.Target}
	switch {
	case in.Via == disasm.Table:
		w.addCases(in, state)
		return
	case in.Via == disasm.Slot:
		var bound bool
		if ref, bound = w.p.refThroughSlot(in); !bound {
			in.Via = disasm.Unknown
			return
		}
		in.Carried = in.Carried || !w.p.IsSlot(in.Target) // a variable may change
		in.NoReturn = in.Flow == disasm.Call && ref.Import != 0 && !in.Carried && neverReturns(w.p.Imports[ref.Import-1].Name)
	case in.Via == disasm.Register && in.Flow == disasm.Call && w.p.SectionAt(in.Target).HoldsCode():
		ref.Kind = ComputedCall
	case in.Via != disasm.Direct:
		in.Via = disasm.Unknown
		return
	case in.Flow == disasm.Call:
		ref.Kind, in.NoReturn = Call, w.p.noReturn[in.Target]
	case in.Flow == disasm.Jump:
		ref.Kind = Jump
		w.queue(in.Target, state)
	default:
		ref.Kind = Branch
		if taken := w.queue(in.Target, state); taken != nil {
			taken.Assume(true)
		}
		state.Assume(false)
	}
	w.refs = append(w.refs, ref)
}

func (p *Program) refThroughSlot(in *disasm.Inst) (ref Ref, bound bool) {
	slot, bound := p.boundSlot(in.Target)
	ref = Ref{From: in.Addr, To: slot.Target, Import: slot.Import, Kind: ComputedJump}
	if in.Flow == disasm.Call {
		ref.Kind = ComputedCall
	}
	return ref, bound
}

// addSharedCall looks past the point where a path joins another. Compilers let
// paths that have loaded different slots share the call through the register.
func (w *walker) addSharedCall(addr uint64, arriving *disasm.State) {
	const maxInstructions = 6
	if !arriving.HoldsLoadedWord() {
		return
	}
	var in disasm.Inst
	state := *arriving
	for n := 0; n < maxInstructions && in.Flow == disasm.Next && w.Holds(addr); n, addr = n+1, in.End() {
		w.p.Decoder.Step(&in, w.code[addr-w.Start:], addr, &state)
	}
	if in.Via == disasm.Slot && in.Carried {
		if ref, bound := w.p.refThroughSlot(&in); bound {
			w.refs = append(w.refs, ref)
		}
	}
}

func (w *walker) addCases(in *disasm.Inst, state *disasm.State) {
	const costOfCase = 32 // a reference takes that much more room than an entry
	table := state.Table()
	var cases []uint64
	if w.caseBudget -= int(table.Count); w.caseBudget >= 0 {
		cases = w.p.Cases(table)
		slices.Sort(cases)
		cases = slices.Compact(cases)
		w.caseBudget -= costOfCase * len(cases)
	}
	// A bound that was misread would lead far out of the function. A case may lie in a part split off as cold.
	inside := slices.DeleteFunc(slices.Clone(cases), func(addr uint64) bool { return !w.Holds(addr) })
	if w.caseBudget < 0 || len(inside) == 0 || slices.ContainsFunc(inside, w.splitsInstruction) {
		in.Via = disasm.Unknown
		return
	}
	w.markRange(Range{table.Addr, table.Addr + uint64(table.Count)*uint64(table.Size)}, isData)
	if w.visit != nil {
		w.switches = append(w.switches, Switch{in.Addr, table})
	}
	// Queued in reverse, the cases are walked in order, each up to the next.
	for _, addr := range slices.Backward(cases) {
		w.refs = append(w.refs, Ref{From: in.Addr, To: addr, Kind: Case})
		w.queue(addr, state)
	}
}

// Cases returns the target of each entry of a table, or nil unless all of them are in code.
func (p *Program) Cases(table disasm.JumpTable) []uint64 {
	entries, size := p.At(table.Addr), int(table.Size)
	if len(entries) < int(table.Count)*size {
		return nil
	}
	cases := make([]uint64, table.Count)
	for i := range cases {
		var value uint64
		for j, b := range entries[i*size:][:size] {
			value |= uint64(b) << (8 * j)
		}
		if unused := 64 - 8*size; table.Signed {
			value = uint64(int64(value<<unused) >> unused)
		}
		if cases[i] = table.Base + value<<table.Shift; p.PointerSize == 4 {
			cases[i] = uint64(uint32(cases[i]))
		}
		if table.Base == 0 {
			if pointer, ok := p.PointerAt(table.Addr + uint64(i*size)); ok {
				cases[i] = pointer.Target
			}
		}
		if !p.SectionAt(cases[i]).HoldsCode() {
			return nil
		}
	}
	return cases
}
