package program

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

// neverReturns reports whether a language's or a system's definition says that
// the function with this name does not return.
func neverReturns(name string) bool {
	switch name = strings.TrimLeft(name, "_"); name {
	case "abort", "exit", "Exit", "quick_exit", "longjmp", "siglongjmp", "longjmp_chk", "pthread_exit",
		"assert_fail", "assert_rtn", "stack_chk_fail", "stack_chk_fail_local", "chk_fail", "fortify_fail", "libc_start_main",
		"cxa_throw", "cxa_rethrow", "cxa_bad_cast", "cxa_bad_typeid", "cxa_call_unexpected", "Unwind_Resume", "ZSt9terminatev",
		"ExitProcess", "ExitThread", "CxxThrowException", "invalid_parameter_noinfo_noreturn",
		"runtime.gopanic", "runtime.throw", "runtime.fatal", "runtime.panicBounds", "runtime.panicdivide", "runtime.panicshift":
		return true
	}
	return strings.HasPrefix(name, "ZSt") && strings.Contains(name, "__throw_") ||
		strings.HasPrefix(name, "runtime.panicIndex") || strings.HasPrefix(name, "runtime.panicSlice")
}

func (p *Program) findNoReturn() {
	p.noReturn = map[uint64]bool{}
	for _, s := range p.Symbols {
		// A program's own static function may borrow such a name.
		if s.Function && s.Rank != objfile.Local && neverReturns(s.Name) {
			p.noReturn[s.Addr] = true
		}
	}
	for _, part := range p.sized {
		if p.SectionAt(part.Start).Role == objfile.Code {
			continue
		}
		if to, _, ok := p.stubAt(part.Start); ok && to.Import != 0 && neverReturns(p.Imports[to.Import-1].Name) {
			p.noReturn[part.Start] = true
		}
	}
}

// findMain names the function that a header gives as main, or that the entry point
// hands to the C library, whose __libc_start_main takes it as its first argument.
func (p *Program) findMain() {
	main := p.Main
	if main == 0 && len(p.Entries) > 0 && p.NoCode == "" && p.Format == target.ELF {
		main = p.passedToStartMain(p.Entries[0])
	}
	if p.SectionAt(main).HoldsCode() {
		p.nameMain(main)
	}
}

func (p *Program) passedToStartMain(entry uint64) uint64 {
	const maxStartInstructions = 40
	var state disasm.State
	var in disasm.Inst
	var lastGiven uint64 // by a constant or on the stack, where the first argument comes last
	for addr, steps := entry, 0; in.FallsThrough() && steps < maxStartInstructions; addr, steps = in.End(), steps+1 {
		main, via := p.Decoder.FirstArgument(&state)
		p.Decoder.Step(&in, p.At(addr), addr, &state)
		switch {
		case in.Flow == disasm.Next && in.LiteralAccess == disasm.Address && p.Literals == objfile.AnyLiteral:
			lastGiven = in.Literal
		case in.Flow == disasm.Next && in.Access == disasm.Address:
			lastGiven = in.Data
		case in.Flow == disasm.Next && in.Access == disasm.Read:
			slot, _ := p.PointerAt(in.Data)
			lastGiven = slot.Target
		case in.Flow == disasm.Call && p.callsStartMain(&in):
			switch via {
			case disasm.Slot:
				slot, _ := p.PointerAt(main)
				main = slot.Target
			case disasm.Unknown:
				main = lastGiven
			}
			// On arm64, the start code of a fixed-address program passes a jump of its own.
			if to, _, ok := p.stubAt(main); ok && to.Addr == 0 && main > entry && main-entry < 4*maxStartInstructions && p.sized.at(main) == p.sized.at(entry) {
				return to.Target
			}
			return main
		}
	}
	return 0
}

func (p *Program) callsStartMain(in *disasm.Inst) bool {
	if len(p.Imports) == 0 {
		// Linked statically, the function has no name. But glibc's start code, which brings this note, calls no other.
		learnsOwnAddress := p.Arch == disasm.X86 && bytes.HasPrefix(p.At(in.Target), []byte("\x8b\x1c\x24\xc3"))
		return !learnsOwnAddress && slices.ContainsFunc(p.Sections, func(s objfile.Section) bool { return s.Name == ".note.ABI-tag" })
	}
	callee, _, _ := p.stubAt(in.Target)
	if in.Via == disasm.Slot {
		callee, _ = p.boundSlot(in.Target)
	}
	return callee.Import != 0 && p.Imports[callee.Import-1].Name == "__libc_start_main"
}

func (p *Program) nameMain(addr uint64) {
	if p.sized.at(addr) == nil {
		p.unsized = append(p.unsized, addr)
		slices.Sort(p.unsized)
	}
	taken := slices.ContainsFunc(p.Symbols, func(s objfile.Symbol) bool { return s.Name == "main" })
	if at := p.firstSymbolFrom(addr + 1); !taken && p.SymbolName(addr) == "" {
		p.Symbols = slices.Insert(p.Symbols, at, objfile.Symbol{Name: "main", Addr: addr, Rank: objfile.Derived, Function: true})
	}
}
