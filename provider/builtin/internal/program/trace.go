package program

import (
	"slices"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
)

// Tracer walks one function after another, and reuses its memory. It is not safe for concurrent use.
type Tracer struct{ walker }

// Switch is a jump through a table.
type Switch struct {
	From  uint64
	Table disasm.JumpTable
}

// NewTracer returns a tracer that shows each instruction to visit, in no order.
func (p *Program) NewTracer(visit func(*disasm.Inst)) *Tracer {
	return &Tracer{walker{p: p, region: new(region), visit: visit}}
}

// Trace walks a function. The switches that it returns last until the next call.
func (t *Tracer) Trace(f *Function) []Switch {
	t.switches = t.switches[:0]
	t.walkFunction(f)
	return t.switches
}

// Around returns the function whose bounds hold addr, or nil. Unlike [Program.FunctionContaining], it reads no code.
func (p *Program) Around(addr uint64) *Function { return p.around(addr) }

// IsAddress reports whether a constant in an instruction is an address.
func (p *Program) IsAddress(in *disasm.Inst, constant uint64) bool {
	return p.isAddress(&disasm.Inst{Addr: in.Addr, Len: in.Len, Literal: constant, LiteralAccess: disasm.Address})
}

// OffsetTableAt returns the start of the table of offsets that has an entry at addr.
func (p *Program) OffsetTableAt(addr uint64) (uint64, bool) {
	table, ok := p.index().offsets[addr]
	return table, ok
}

// DataStarts lists, in ascending order, the addresses outside code that a reference leads to or a symbol names.
func (p *Program) DataStarts() (starts []uint64) {
	for _, batch := range p.index().refs {
		last := uint64(0)
		for _, ref := range batch {
			if ref.Import == 0 && !ref.Kind.IsFlow() && ref.To != last {
				starts, last = append(starts, ref.To), ref.To
			}
		}
	}
	for _, s := range p.Symbols {
		if !s.Function {
			starts = append(starts, s.Addr)
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

// Bounds reports whether addr is within the function's bounds. Unlike [Program.FunctionContaining], it reads no code.
func (f *Function) Bounds(addr uint64) bool {
	return f.parts[0].Holds(addr) || len(f.parts) > 1 && holds(f.parts, addr)
}
