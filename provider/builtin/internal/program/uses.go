package program

import (
	"slices"
	"strings"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

// Refs lists the references to the string that starts at a place, to the function
// or import that it stands for, or else to exactly that address, by source.
func (p *Program) Refs(place Place) []Ref {
	if place = p.Behind(place); place.Import != 0 || p.FunctionAt(place.Addr) != nil {
		return p.RefsThrough(place)
	}
	if s, ok := p.StringAround(place.Addr); ok && s.Addr == place.Addr {
		return p.RefsToText(s)
	}
	return p.RefsTo(place.Addr)
}

// RefsToText lists the references to any character of a string, by source. One to
// the terminator is left out: that is where a linker keeps the empty string.
func (p *Program) RefsToText(s String) []Ref { return p.refsWithin(s.text()) }

// Uses is Refs, and at a pointer in data also the references to the table that holds it.
func (p *Program) Uses(place Place) []Ref {
	refs := p.Refs(place)
	if place.Import != 0 || p.IsSlot(place.Addr) || p.SectionAt(place.Addr).HoldsCode() && p.FunctionContaining(place.Addr) != nil {
		return refs
	}
	if table, ok := p.index().offsets[place.Addr]; ok {
		return sortRefs(append(refs, slices.DeleteFunc(p.RefsTo(table), func(ref Ref) bool { return !p.reachesOn(ref) })...))
	}
	if _, ok := p.PointerAt(place.Addr); !ok || p.SectionAt(place.Addr) == nil {
		return refs
	}
	refs = slices.DeleteFunc(refs, func(ref Ref) bool { return ref.Kind == Data && !p.reachesOn(ref) })
	for _, ref := range p.refsWithin(p.tableAround(place.Addr)) {
		if p.reachesOn(ref) {
			refs = append(refs, ref)
		}
	}
	before := p.index().refsTo(place.Addr - uint64(p.PointerSize))
	return sortRefs(append(refs, slices.DeleteFunc(before, func(ref Ref) bool { return !p.readsPair(ref) })...))
}

// reachesOn reports whether a reference may lead on to the addresses after its target.
func (p *Program) reachesOn(ref Ref) bool {
	if f := p.Around(ref.From); ref.Kind == Data && p.Arch == disasm.ARM64 && f != nil {
		code := p.At(ref.From)
		return !disasm.IsAnchor(code[:min(uint64(len(code)), f.parts[len(f.parts)-1].End-ref.From)])
	}
	return ref.Kind == Data || ref.Indexed
}

// readsPair reports whether an instruction reads two pointers at once, as a copy of a table does.
func (p *Program) readsPair(ref Ref) bool {
	if ref.Kind != Read || p.NoCode != "" {
		return false
	}
	text := p.Text(p.InstAt(ref.From)).String()
	return strings.Contains(text, "mmword") || strings.HasPrefix(text, "ldp ") || strings.HasPrefix(text, "ldr q")
}

// tableAround returns the addresses through which code may reach the pointer at addr:
// the symbol that covers it, or else the nearest earlier address that is taken or indexed.
func (p *Program) tableAround(addr uint64) Range {
	floor := p.SectionAt(addr).Addr
	if before := p.firstSymbolFrom(addr + 1); before > 0 && p.Symbols[before-1].Addr >= floor {
		floor = p.Symbols[before-1].Addr
		end := floor
		for _, s := range p.symbolsAt(floor) {
			end = max(end, s.Addr+uint64(s.Size))
		}
		if end > addr {
			return Range{floor, end}
		}
		floor = end
	}
	// Most tables are short, so the search widens from the pointer.
	for end, width := addr+1, uint64(256); end > floor; width *= 4 {
		start := end - min(width, end-floor)
		var nearest uint64
		for _, ref := range p.index().between(nil, Ref{To: start}, Ref{To: end}) {
			if p.reachesOn(ref) {
				nearest = max(nearest, ref.To)
			}
		}
		if nearest != 0 {
			// Code that indexes the fields of a record names each of them.
			first, size := nearest, uint64(p.PointerSize)
			for first-floor >= size && slices.ContainsFunc(p.index().refsTo(first-size), func(ref Ref) bool { return ref.Indexed }) {
				first -= size
			}
			return Range{first, nearest + 1}
		}
		end = start
	}
	return Range{}
}

// offsetRefs reads the tables that hold offsets from their own start to data, which
// clang makes in place of tables of pointers. It notes each entry's table.
func (p *Program) offsetRefs(x *index, tables []uint64) (refs []Ref) {
	const entrySize = 4
	x.offsets = map[uint64]uint64{}
	slices.Sort(tables)
	for _, table := range slices.Compact(tables) {
		for at, entries := table, p.At(table); len(entries) >= entrySize; at, entries = at+entrySize, entries[entrySize:] {
			to := table + uint64(int32(p.Order.Uint32(entries)))
			s := p.SectionAt(to)
			if s == nil || s.Role != objfile.Data && s.Role != objfile.Literals || to >= table && to < at+entrySize || at > table && len(x.refsTo(at)) > 0 {
				break
			}
			refs, x.offsets[at] = append(refs, Ref{From: at, To: to, Kind: Data}), table
		}
	}
	slices.SortFunc(refs, compareTargets)
	return refs
}

// OffsetTableAt returns the start of the table of offsets that has an entry at addr.
func (p *Program) OffsetTableAt(addr uint64) (uint64, bool) {
	table, ok := p.index().offsets[addr]
	return table, ok
}
