package program

import (
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
)

// walker follows control flow. Instructions never overlap: a path that would
// start inside another instruction ends there.
type walker struct {
	p *Program
	*region
	// runs holds the ranges that were decoded straight through.
	runs []Range
	refs []Ref
	// visit, if set, sees each instruction.
	visit   func(*disasm.Inst)
	pending []path
	// forgotten holds the branch targets that wait without their state.
	forgotten []uint64
	in        disasm.Inst // the one at hand; a field, so that visit costs no allocation
	// stuck holds the addresses that a path reached but could not decode.
	stuck []uint64
	// steady holds what the registers have after every call and at every computed jump, if there
	// is one. That is how code finds them which no path reaches: a handler, or a case of a switch.
	steady    disasm.State
	hasSteady bool
	// unread holds the stretches of a stated function that were passed over as data.
	unread []Range
	// offsetTables holds the tables whose entries were added to their address.
	offsetTables []uint64
	exit         exit
}

// maxPendingStates keeps a function of nothing but branches from costing a State for each.
const maxPendingStates = 1 << 13

type path struct {
	addr  uint64
	state disasm.State
}

func (w *walker) reset() {
	w.runs, w.refs, w.stuck, w.unread, w.offsetTables = w.runs[:0], w.refs[:0], w.stuck[:0], w.unread[:0], w.offsetTables[:0]
}

// walkFunction collects the runs and references of f, in no order.
func (w *walker) walkFunction(f *Function) {
	w.reset()
	w.hasSteady, w.exit = false, exit{}
	for _, part := range f.parts {
		w.p.open(w.region, part)
		w.sized = f.sized
		if part.Holds(f.Entry) {
			w.follow(f.Entry)
		}
		if f.sized {
			w.fillGaps()
		} else {
			w.follow(part.Start)
		}
	}
}

// follow decodes all that root leads to within the region.
func (w *walker) follow(root uint64) { w.followFrom(path{root, w.p.stateAt(root)}) }

func (w *walker) followFrom(root path) {
	if !w.Holds(root.addr) {
		return
	}
	w.pending = append(w.pending[:0], root)
	for len(w.pending)+len(w.forgotten) > 0 {
		var next path
		if last := len(w.pending) - 1; last >= 0 {
			next, w.pending = w.pending[last], w.pending[:last]
		} else {
			last = len(w.forgotten) - 1
			next.addr, w.forgotten = w.forgotten[last], w.forgotten[:last]
		}
		if end := w.run(next.addr, &next.state); end > next.addr {
			w.runs = append(w.runs, Range{next.addr, end})
		}
	}
}

// run decodes straight on from addr, queues the branches, and returns where it stopped.
func (w *walker) run(addr uint64, state *disasm.State) uint64 {
	in := &w.in
	for afterCall := false; addr < w.End; addr = in.End() {
		at := addr - w.Start
		stop := covered | isData
		if afterCall {
			// The call may not return, and then these registers are not the block's own.
			stop |= queued | readAsData
		}
		if w.marks[at]&stop != 0 {
			if !afterCall {
				w.addSharedCall(addr, state)
			}
			break
		}
		w.p.Decoder.Step(in, w.code[at:], addr, state)
		if in.Flow == disasm.Invalid || !w.claim(at, in.Len) {
			w.stuck = append(w.stuck, addr)
			break
		}
		if in.Access != disasm.NoAccess || in.LiteralAccess != disasm.NoAccess {
			w.addDataRefs(in)
		}
		if in.Flow != disasm.Next {
			w.addFlow(in, state)
			if in.Flow == disasm.Call || in.Flow == disasm.Jump && in.Via == disasm.Unknown {
				w.noteSteady(state)
			}
		} else if in.Via == disasm.Table {
			w.offsetTables = append(w.offsetTables, in.Target)
		}
		if w.visit != nil {
			w.visit(in)
		}
		if !in.FallsThrough() {
			w.noteEnd(in, afterCall)
			return in.End()
		}
		afterCall = in.Flow == disasm.Call || afterCall && in.Filler
		if in.End() < w.End && (!afterCall || !in.Filler) {
			*w.mark(in.End()) |= fallenInto
		} else if in.End() >= w.End && !afterCall {
			w.exit.returns = true // by way of the code that follows
		}
	}
	return addr
}

func (w *walker) noteSteady(state *disasm.State) {
	if !w.hasSteady {
		w.steady, w.hasSteady = *state, true
	}
	w.steady.KeepCommon(state)
}

// queue schedules a branch target, and returns its state if it is new.
func (w *walker) queue(addr uint64, state *disasm.State) *disasm.State {
	if !w.Holds(addr) {
		return nil
	}
	m := w.mark(addr)
	seen := *m&(covered|queued) != 0
	*m |= queued
	if seen {
		w.addSharedCall(addr, state)
		return nil
	}
	if len(w.pending) == maxPendingStates {
		w.forgotten = append(w.forgotten, addr)
		return nil
	}
	w.pending = append(w.pending, path{addr, *state})
	return &w.pending[len(w.pending)-1].state
}

// fillGaps decodes the parts of a function that no known path reaches, such as
// exception handlers and the cases of an unresolved switch. It leaves out
// padding, and gives up on a gap at the first sign of data.
func (w *walker) fillGaps() {
	var in disasm.Inst
	var scratch disasm.State
	for at := 0; at < len(w.marks); {
		if w.marks[at]&(covered|isData) != 0 {
			at++
			continue
		}
		addr := w.Start + uint64(at)
		w.p.Decoder.Step(&in, w.code[at:], addr, &scratch)
		switch {
		case in.Filler && w.marks[at]&(readAsData|queued) == 0:
			at += int(in.Len)
			continue
		case !w.readsAsCode(addr):
		case w.hasSteady:
			w.followFrom(path{addr, w.steady})
		default:
			w.follow(addr)
		}
		if w.marks[at]&covered == 0 {
			for at < len(w.marks) && w.marks[at]&covered == 0 {
				at++
			}
			w.unread = append(w.unread, Range{addr, w.Start + uint64(at)})
		}
	}
}

// readsAsCode reports whether ordinary instructions lead from addr to a call,
// to the end of a path, or exactly to code that is already known.
func (w *walker) readsAsCode(addr uint64) bool {
	var in disasm.Inst
	var scratch disasm.State
	for ; addr < w.End && *w.mark(addr)&instruction == 0; addr = in.End() {
		w.p.Decoder.Step(&in, w.code[addr-w.Start:], addr, &scratch)
		if !w.p.plausible(&in) {
			return false
		}
		for _, m := range w.marks[addr-w.Start : in.End()-w.Start] {
			if m&(covered|isData|readAsData) != 0 {
				return false
			}
		}
		if !in.FallsThrough() || in.Flow == disasm.Call && in.Via != disasm.Unknown {
			break
		}
	}
	return true
}

// plausible reports whether a compiler could have emitted in.
func (p *Program) plausible(in *disasm.Inst) bool {
	direct := in.Flow.HasDestination() && in.Via == disasm.Direct
	return in.Flow != disasm.Invalid && !in.Odd && (!direct || p.SectionAt(in.Target).HoldsCode())
}
