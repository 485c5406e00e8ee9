package program

import (
	"slices"
	"strings"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

// maxStubSize is more than the bytes of any stub.
const maxStubSize = 32

// withStubs keeps the extents that lie in code, with each table of stubs split into its entries.
func (p *Program) withStubs(extents []objfile.Extent) []objfile.Extent {
	var tables []Range
	extents = slices.DeleteFunc(extents, func(e objfile.Extent) bool {
		s := p.SectionAt(e.Start)
		// Without sections, a table of stubs shows as one unwind record.
		if s.HoldsCode() && s.Role == objfile.Mixed && e.Size >= 8 && e.Size <= s.End()-e.Start && p.startsStubTable(e.Start) {
			tables = append(tables, Range{e.Start, e.Start + e.Size})
			return true
		}
		return !s.HoldsCode() || s.Role == objfile.Stubs
	})
	for _, s := range p.Sections {
		if s.Role == objfile.Stubs && s.Bytes != nil && p.NoCode == "" {
			tables = append(tables, Range{s.Addr, s.End()})
		}
	}
	sortRanges(tables)
	p.stubTables = tables
	var addr uint64
	for _, table := range tables {
		addr = max(addr, table.Start)
		for fallenInto := false; addr < table.End; {
			in := p.InstAt(addr)
			if to, end, ok := p.stubAt(addr); ok && !fallenInto && !in.Filler && to.Addr != 0 {
				extents, addr = append(extents, objfile.Extent{Start: addr, Size: end - addr}), end
			} else {
				addr, fallenInto = in.End(), in.FallsThrough() && (fallenInto || !in.Filler)
			}
		}
	}
	return extents
}

func (p *Program) startsStubTable(addr uint64) bool {
	code := objfile.Text(p.At(addr))
	to, _, ok := p.stubAt(addr)
	pushesGOT := p.Arch != disasm.ARM64 && (strings.HasPrefix(code, "\xff\x35") || strings.HasPrefix(code, "\xff\xb3\x04\x00"))
	return p.NoCode == "" && (pushesGOT || ok && to.Import != 0)
}

// stubAt reports whether the code at addr does nothing but jump, where to, and
// where it ends. For a direct jump the pointer has no Addr.
func (p *Program) stubAt(addr uint64) (to objfile.Pointer, end uint64, ok bool) {
	const maxStubInstructions = 6
	if p.NoCode != "" {
		return to, 0, false
	}
	state := p.stateAt(addr)
	var in disasm.Inst
	for range maxStubInstructions {
		p.Decoder.Step(&in, p.At(addr), addr, &state)
		addr = in.End()
		switch {
		case in.Glue:
			continue
		case in.Flow == disasm.Jump && in.Via == disasm.Direct:
			return objfile.Pointer{Target: in.Target}, addr, true
		case in.Flow == disasm.Jump && in.Via == disasm.Slot:
			to, ok = p.boundSlot(in.Target)
		}
		break
	}
	return to, addr, ok
}

// stateAt returns what is known of the registers where a function starts.
func (p *Program) stateAt(addr uint64) disasm.State {
	if p.Arch == disasm.X86 && p.GOT != 0 {
		// Only a stub starts with jmp [ebx+offset], perhaps after endbr32.
		if code := strings.TrimPrefix(objfile.Text(p.At(addr)), "\xf3\x0f\x1e\xfb"); strings.HasPrefix(code, "\xff\xa3") {
			return disasm.WithGOT(p.GOT)
		}
	}
	return disasm.State{}
}

// boundSlot returns what the word at addr holds, if the program cannot change it.
func (p *Program) boundSlot(addr uint64) (objfile.Pointer, bool) {
	pointer, ok := p.PointerAt(addr)
	s := p.SectionAt(addr)
	switch {
	case !ok || s == nil:
		return pointer, false
	case pointer.Import != 0:
		return pointer, true
	}
	return pointer, s.Role == objfile.Slots || pointer.Slot
}
