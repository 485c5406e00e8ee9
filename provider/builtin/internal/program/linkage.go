package program

import (
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

// Place is an import, or else an address in the image.
type Place struct {
	Import int32 // as in [objfile.Pointer]
	Addr   uint64
}

// Place returns where f is.
func (f *Function) Place() Place { return Place{f.Import, f.Entry} }

// IsStub reports whether the linker made f, only to lead to another function.
func (p *Program) IsStub(f *Function) bool {
	if f == nil || f.Import != 0 || p.Format != target.PE {
		return f != nil && f.Import == 0 && holds(p.stubTables, f.Entry)
	}
	// PE stubs lie among other code. A compiled function that only jumps to an import has an unwind
	// record, a name of its own, or on x86-64 a prefix that marks the jump as its end.
	if f.sized || p.Arch != disasm.ARM64 && !strings.HasPrefix(objfile.Text(p.At(f.Entry)), "\xff\x25") {
		return false
	}
	to, _, ok := p.stubAt(f.Entry)
	if !ok || to.Import == 0 || !p.IsSlot(to.Addr) {
		return false
	}
	name := p.SymbolName(f.Entry)
	return name == "" || p.Arch == disasm.AMD64 || strings.Contains(name, strings.Trim(p.Imports[to.Import-1].Name, "_"))
}

// IsSlot reports whether addr is in a table that the loader fills for the code's use.
func (p *Program) IsSlot(addr uint64) bool {
	if s := p.SectionAt(addr); s != nil && s.Role == objfile.Slots {
		return true
	}
	// A PE file, or one without sections, keeps its slots among other data.
	pointer, _ := p.PointerAt(addr)
	return pointer.Slot
}

// Behind returns the import or function that a stub, a slot or a copied variable stands for. Any other place stands for itself.
func (p *Program) Behind(place Place) Place {
	if place.Import != 0 {
		return place
	}
	if number := p.copies[place.Addr]; number != 0 {
		return Place{Import: number}
	}
	to, bound := p.PointerAt(place.Addr)
	if bound = bound && p.IsSlot(place.Addr); !bound && p.IsStub(p.FunctionAt(place.Addr)) {
		to, _, bound = p.stubAt(place.Addr)
	}
	switch {
	case bound && to.Import != 0:
		return Place{Import: to.Import}
	case bound && p.FunctionAt(to.Target) != nil:
		// A fixed-address program gives an import the address of its stub.
		if onward, _, ok := p.stubAt(to.Target); ok && onward.Import != 0 && p.IsStub(p.FunctionAt(to.Target)) {
			return Place{Import: onward.Import}
		}
		return Place{Addr: to.Target}
	}
	return place
}

// FunctionIn returns the function that is at a place, or nil.
func (p *Program) FunctionIn(place Place) *Function {
	if place.Import != 0 {
		return p.Imported(uint64(place.Import))
	}
	return p.FunctionAt(place.Addr)
}

// RefsThrough lists the references to a place and to its stubs and slots, less those
// with which these lead to each other, by source.
func (p *Program) RefsThrough(place Place) []Ref {
	var pending, refs []Ref
	if place.Import == 0 {
		pending = p.RefsTo(place.Addr)
	} else if pending = p.RefsToImport(place.Import); p.Imports[place.Import-1].Copy != 0 {
		pending = append(pending, p.RefsTo(p.Imports[place.Import-1].Copy)...)
	}
	if p.NoCode != "" {
		return sortRefs(pending) // stubs are not read, so a slot is the only trace of a use
	}
	seen := map[uint64]bool{place.Addr: true}
	for len(pending) > 0 {
		ref := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		via := ref.From
		if f := p.Around(via); p.IsStub(f) && via-f.Entry < maxStubSize {
			via = f.Entry
		} else if !p.IsSlot(via) {
			refs = append(refs, ref)
			continue
		}
		if !seen[via] {
			seen[via], pending = true, append(pending, p.index().refsTo(via)...)
		}
	}
	// An instruction that calls through a slot also reads it, which is no second use.
	slices.SortFunc(refs, compareFlowFirst)
	return slices.CompactFunc(refs, func(a, b Ref) bool { return a.From == b.From })
}

// IsImportedFunction reports whether the file says that an import is a function, or code calls it.
func (p *Program) IsImportedFunction(number int32) bool {
	imported := p.Imports[number-1]
	return imported.Function || !imported.Data && slices.ContainsFunc(p.index().between(nil, Ref{Import: number}, Ref{Import: number + 1}), func(ref Ref) bool { return ref.Kind.IsFlow() })
}
