package program

import "github.com/rea-conform/rea/provider/builtin/internal/disasm"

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
