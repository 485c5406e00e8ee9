package program

import (
	"encoding/binary"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
)

// exit says how execution leaves a function.
type exit struct {
	// returns is set if it may return by its own code. Whatever is not understood counts as returning.
	returns bool
	// purge is what an x86 return takes off the stack, beyond the address.
	purge uint16
	// onward holds where it jumps to, if it does not return by itself.
	onward []Place
}

// noteEnd looks at the last instruction of a path.
func (w *walker) noteEnd(in *disasm.Inst, afterCall bool) {
	const returnAndPurge = 0xc2
	switch in.Flow {
	case disasm.Return:
		w.exit.returns = true
		if code := w.code[in.Addr-w.Start:][:in.Len]; w.p.Arch == disasm.X86 && len(code) >= 3 && code[len(code)-3] == returnAndPurge {
			w.exit.purge = binary.LittleEndian.Uint16(code[len(code)-2:])
		}
	case disasm.Jump:
		w.exit.returns = w.exit.returns || in.Via == disasm.Unknown || in.Carried
	case disasm.Halt:
		// A debugger resumes after a breakpoint, and without a stated extent the code there is not read.
		w.exit.returns = w.exit.returns || !w.sized && !afterCall
	}
}

// exitOf sums up the walk through f.
func (w *walker) exitOf(f *Function) exit {
	e := w.exit
	if e.returns = e.returns || len(w.stuck)+len(w.unread) > 0 || len(w.runs) == 0; e.returns {
		return e
	}
	for _, ref := range w.refs {
		if ref.Kind.isJump() && (ref.Import != 0 || !holds(f.parts, ref.To)) {
			e.onward = append(e.onward, Place{ref.Import, ref.To})
		}
	}
	return e
}

// Exit says whether a function may return, and how many bytes of arguments it then takes off the stack.
// The purge is -1 if only an import knows.
func (p *Program) Exit(f *Function) (returns bool, purge int) {
	p.index()
	return p.exitFrom(f, map[*Function]bool{})
}

func (p *Program) exitFrom(f *Function, seen map[*Function]bool) (returns bool, purge int) {
	const maxFollowed = 64
	switch {
	case f == nil || len(seen) > maxFollowed:
		return true, -1
	case f.Import != 0:
		return !neverReturns(p.Imports[f.Import-1].Name), -1
	case p.noReturn[f.Entry] || seen[f]:
		return false, 0
	case f.exit.returns:
		// The walk cannot be sure where a stub leads that finds its slot through a register.
		to := p.ThunkTarget(f)
		return to == nil || to.Import == 0 || !neverReturns(p.Imports[to.Import-1].Name), int(f.exit.purge)
	}
	seen[f] = true
	for _, to := range f.exit.onward {
		next := p.Imported(uint64(to.Import))
		if to.Import == 0 {
			next = p.Around(to.Addr)
		}
		if returns, purge = p.exitFrom(next, seen); returns {
			return true, purge
		}
	}
	return false, 0
}

// OnlyCalls returns the function that f calls with its first instruction, if that never returns; otherwise nil.
// A compiler splits many such calls off as cold.
func (p *Program) OnlyCalls(f *Function) *Function {
	in := p.InstAt(f.Entry)
	if in.Flow != disasm.Call || in.Via != disasm.Direct {
		return nil
	}
	callee := p.FunctionAt(in.Target)
	if returns, _ := p.Exit(callee); returns || callee == f {
		return nil
	}
	return callee
}
