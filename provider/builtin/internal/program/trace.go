package program

import (
	"slices"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
)

// Watcher sees the code of one function after another.
type Watcher interface {
	Begin(f *Function)
	// Visit sees each instruction, in no order.
	Visit(in *disasm.Inst)
	// End gets the function's switches, which last until the next Begin.
	End(switches []Switch)
}

// Switch is a jump through a table.
type Switch struct {
	From  uint64
	Table disasm.JumpTable
}

// Tracer walks one function after another, and reuses its memory. It is not safe for concurrent use.
type Tracer struct {
	walker
	watcher Watcher // may be nil
}

// NewTracer returns a tracer that shows each function to a watcher.
func (p *Program) NewTracer(watcher Watcher) *Tracer {
	return &Tracer{walker{p: p, region: new(region), visit: watcher.Visit}, watcher}
}

// Trace walks a function.
func (t *Tracer) Trace(f *Function) {
	if t.watcher == nil {
		t.walkFunction(f)
		return
	}
	t.switches = t.switches[:0]
	t.watcher.Begin(f)
	t.walkFunction(f)
	t.watcher.End(t.switches)
}

// IndexWith makes the pass over all the code, if that has not begun, and lets a watcher on each core see it.
// So a watcher may see no function at all, and must ask nothing that needs the index.
func (p *Program) IndexWith(newWatcher func() Watcher) {
	p.newWatcher.Store(&newWatcher)
	defer p.newWatcher.Store(nil)
	p.index()
}

func (p *Program) indexTracer() *Tracer {
	if newWatcher := p.newWatcher.Load(); newWatcher != nil {
		return p.NewTracer((*newWatcher)())
	}
	return &Tracer{walker: walker{p: p, region: new(region)}}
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
