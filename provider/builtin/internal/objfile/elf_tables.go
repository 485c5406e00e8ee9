//nolint:misspell // RELA is the name of a kind of relocation
package objfile

import (
	"debug/elf"
	"math"
	"slices"
	"strings"
)

type elfTables struct {
	*tableReader
	*elfFile
	dynamic map[elf.DynTag]uint64
	// bindings holds what a relocation against each dynamic symbol stores.
	bindings []Pointer

	needed         []uint64 // the names of the libraries, as offsets in the string table
	versionSources map[uint16]string
	exportSymbols  []int // the index of each export's symbol
	copies         []uint64
}

func (f *elfFile) readTables(r *tableReader) {
	t := elfTables{tableReader: r, elfFile: f, dynamic: map[elf.DynTag]uint64{}}
	t.readDynamic()
	t.readVersionNeeds()
	if len(f.sections) > 1 {
		t.readSectionTables()
	} else {
		t.readDynamicTables()
	}
	t.settleExports()
	if f.unlinked() {
		return
	}
	if f.header.Entry != 0 {
		t.addEntry(t.codeAddress(f.header.Entry))
	}
	for tag, name := range map[elf.DynTag]string{elf.DT_INIT: "_DT_INIT", elf.DT_FINI: "_DT_FINI"} {
		if addr := t.dynamic[tag]; addr != 0 {
			t.addSymbol(Symbol{Name: name, Addr: t.codeAddress(addr), Rank: Derived, Function: true}, 0)
		}
	}
	t.GOT = t.dynamic[elf.DT_PLTGOT] + f.slide
	t.readUnwindTable()
	if elf.Type(f.header.Type) == elf.ET_EXEC {
		t.scanPointers()
	}
}

// codeAddress drops the bit that marks Thumb code.
func (t *elfTables) codeAddress(value uint64) uint64 {
	if elf.Machine(t.header.Machine) == elf.EM_ARM {
		value &^= 1
	}
	return value + t.slide
}

func (t *elfTables) readDynamic() {
	for _, p := range t.segments {
		if elf.ProgType(p.Type) != elf.PT_DYNAMIC {
			continue
		}
		c := t.cursor("the dynamic table", t.table("the dynamic table", t.File, p.Off, p.Filesz, 1), 0)
		for len(c.rest) >= 2*t.PointerSize {
			tag, value := elf.DynTag(c.word()), c.word()
			if tag == elf.DT_NULL {
				return
			}
			if t.dynamic[tag] = value; tag == elf.DT_NEEDED {
				t.needed = append(t.needed, value)
			}
		}
	}
}

func (t *elfTables) readSectionTables() {
	for i, s := range t.sections {
		if kind := elf.SectionType(s.Type); kind == elf.SHT_SYMTAB || kind == elf.SHT_DYNSYM {
			t.readSymbols(t.contents(t.reader, "a symbol table", uint32(i)), t.contents(t.reader, "a string table", s.Link), kind == elf.SHT_DYNSYM)
		}
	}
	for i, s := range t.sections {
		kind := elf.SectionType(s.Type)
		if elf.SectionFlag(s.Flags)&elf.SHF_ALLOC != 0 && slices.Contains(relocationSections, kind) {
			t.readRelocations(kind, t.contents(t.reader, "a relocation table", uint32(i)))
		}
	}
}

// readDynamicTables finds the tables as the loader does, for a file without sections.
func (t *elfTables) readDynamicTables() {
	mapped := func(what string, addr elf.DynTag, size uint64) []byte {
		if t.dynamic[addr] == 0 {
			return nil
		}
		return t.slice(what, t.At(t.dynamic[addr]+t.slide), 0, size)
	}
	symbols := mapped("the dynamic symbol table", elf.DT_SYMTAB, t.dynamicSymbolCount()*t.symbolSize())
	t.readSymbols(symbols, mapped("the dynamic string table", elf.DT_STRTAB, t.dynamic[elf.DT_STRSZ]), true)
	stubKind := elf.SHT_REL
	if elf.DynTag(t.dynamic[elf.DT_PLTREL]) == elf.DT_RELA {
		stubKind = elf.SHT_RELA
	}
	const what = "a relocation table"
	t.readRelocations(stubKind, mapped(what, elf.DT_JMPREL, t.dynamic[elf.DT_PLTRELSZ]))
	t.readRelocations(elf.SHT_RELA, mapped(what, elf.DT_RELA, t.dynamic[elf.DT_RELASZ]))
	t.readRelocations(elf.SHT_REL, mapped(what, elf.DT_REL, t.dynamic[elf.DT_RELSZ]))
	t.readRelocations(sectionRELR, mapped(what, tagRELR, t.dynamic[tagRELRSize]))
	t.readRelocations(sectionAndroidREL, mapped(what, tagAndroidREL, t.dynamic[tagAndroidRELSize]))
	t.readRelocations(sectionAndroidRELA, mapped(what, tagAndroidRELA, t.dynamic[tagAndroidRELASize]))
	t.readRelocations(sectionAndroidRELR, mapped(what, tagAndroidRELR, t.dynamic[tagAndroidRELRSize]))
	// Where code and data share a segment, a pointer alone does not show a function, but these do.
	for array, size := range map[elf.DynTag]elf.DynTag{elf.DT_INIT_ARRAY: elf.DT_INIT_ARRAYSZ, elf.DT_FINI_ARRAY: elf.DT_FINI_ARRAYSZ} {
		for _, p := range t.Pointers {
			if entry := t.codeAddress(p.Target - t.slide); p.Addr-t.slide-t.dynamic[array] < t.dynamic[size] && t.SectionAt(entry).HoldsCode() {
				t.addFunction(entry, 0)
			}
		}
	}
}

// dynamicSymbolCount takes the count, which no tag gives, from a hash table.
func (t *elfTables) dynamicSymbolCount() uint64 {
	const what = "the symbol hash table"
	if addr := t.dynamic[elf.DT_HASH]; addr != 0 {
		c := t.cursor(what, t.At(addr+t.slide), 4)
		return uint64(c.u32())
	}
	addr := t.dynamic[elf.DT_GNU_HASH]
	if addr == 0 {
		return 0
	}
	c := t.cursor(what, t.At(addr+t.slide), 0)
	buckets, firstHashed, bloomWords, _ := c.u32(), c.u32(), c.u32(), c.u32()
	c.take(uint64(bloomWords) * uint64(t.PointerSize))
	var last uint32
	for range buckets {
		last = max(last, c.u32())
	}
	if last < firstHashed {
		// With nothing hashed the table gives no count, but linkers put the strings next.
		if symbols, names := t.dynamic[elf.DT_SYMTAB], t.dynamic[elf.DT_STRTAB]; names > symbols {
			return (names - symbols) / t.symbolSize()
		}
		return uint64(firstHashed)
	}
	for c.take(4 * uint64(last-firstHashed)); c.u32()&1 == 0; {
		last++
	}
	return uint64(last) + 1
}

func (t *elfTables) symbolSize() uint64 {
	if t.PointerSize == 8 {
		return elf.Sym64Size
	}
	return elf.Sym32Size
}

func (t *elfTables) readSymbols(table, names []byte, dynamic bool) {
	t.spend(uint64(len(table)))
	t.expectSymbols(uint64(len(table)) / t.symbolSize())
	if dynamic {
		t.Exports = slices.Grow(t.Exports, len(table)/int(t.symbolSize()))
	}
	for c := t.cursor("a symbol table", table, 0); uint64(len(c.rest)) >= t.symbolSize(); {
		var s elf.Sym64
		if t.PointerSize == 8 {
			s = elf.Sym64{Name: c.u32(), Info: c.u8(), Other: c.u8(), Shndx: c.u16(), Value: c.u64(), Size: c.u64()}
		} else {
			s = elf.Sym64{Name: c.u32(), Value: c.word(), Size: c.word(), Info: c.u8(), Other: c.u8(), Shndx: c.u16()}
		}
		name, _, _ := strings.Cut(t.name(names, uint64(s.Name)), "@")
		var binding Pointer
		switch {
		case elf.SectionIndex(s.Shndx) != elf.SHN_UNDEF:
			if binding.Target = t.define(name, s); dynamic || t.unlinked() {
				t.offer(name, s, binding.Target)
			}
		case name != "" && (dynamic || t.unlinked()):
			binding.Import = t.addUndefined(name, s)
		}
		if dynamic {
			t.bindings = append(t.bindings, binding)
		}
	}
}

// unknownLibrary holds the imports that no one library is bound to provide.
const unknownLibrary = "<EXTERNAL>"

// define adds a symbol, and returns the address that it binds to, or 0. For an indirect
// function, that is the code which picks the real one, and which bears the name.
func (t *elfTables) define(name string, s elf.Sym64) uint64 {
	kind, index := elf.ST_TYPE(s.Info), elf.SectionIndex(s.Shndx)
	if kind == elf.STT_SECTION || kind == elf.STT_FILE || kind == elf.STT_TLS || index >= elf.SHN_LORESERVE && index != elf.SHN_XINDEX {
		return 0
	}
	if int(index) < len(t.sections) && len(t.sections) > 1 {
		home := &t.sections[index]
		if elf.SectionFlag(home.Flags)&elf.SHF_ALLOC == 0 {
			return 0
		}
		if t.unlinked() {
			s.Value += home.Addr
		}
	}
	symbol := Symbol{Name: name, Addr: s.Value + t.slide, Rank: Local, Function: kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC}
	switch {
	case symbol.Function:
		symbol.Addr = t.codeAddress(s.Value)
	case kind == elf.STT_NOTYPE && strings.HasPrefix(name, "$"): // marks code or data on Arm
		return 0
	case kind == elf.STT_OBJECT && s.Size > 0 && t.SectionAt(symbol.Addr).HoldsCode():
		t.DataInCode = append(t.DataInCode, Extent{Start: symbol.Addr, Size: s.Size})
	}
	switch elf.ST_BIND(s.Info) {
	case elf.STB_GLOBAL:
		symbol.Rank = Global
	case elf.STB_WEAK:
		symbol.Rank = Weak
	}
	if !symbol.Function {
		symbol.Size = uint32(min(s.Size, math.MaxUint32))
	}
	t.addSymbol(symbol, s.Size)
	return symbol.Addr
}

func (t *elfTables) readUnwindTable() {
	if s := t.sectionNamed(".eh_frame"); s != nil {
		t.readEHFrame(s.Addr, t.slide)
		return
	}
	for _, p := range t.segments {
		if elf.ProgType(p.Type) == elf.PT_GNU_EH_FRAME && len(t.At(p.Vaddr+t.slide)) > 0 {
			t.readEHFrameIndex(p.Vaddr+t.slide, t.slide)
			return
		}
	}
}
