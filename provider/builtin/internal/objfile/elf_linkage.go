package objfile

import (
	"debug/elf"
	"slices"
)

// copyRelocations holds each processor's relocation that copies a library's variable into the program.
var copyRelocations = map[elf.Machine]uint32{
	elf.EM_386: uint32(elf.R_386_COPY), elf.EM_X86_64: uint32(elf.R_X86_64_COPY), elf.EM_AARCH64: uint32(elf.R_AARCH64_COPY),
	elf.EM_PPC: uint32(elf.R_PPC_COPY), elf.EM_PPC64: uint32(elf.R_PPC64_COPY), elf.EM_RISCV: uint32(elf.R_RISCV_COPY), elf.EM_MIPS: 126,
}

// dynamicTable returns the bytes from the address in a dynamic tag on, if there are any.
func (t *elfTables) dynamicTable(tag elf.DynTag) []byte {
	if t.dynamic[tag] == 0 {
		return nil
	}
	return t.At(t.dynamic[tag] + t.slide)
}

// readVersionNeeds notes the library that each symbol version is expected from.
func (t *elfTables) readVersionNeeds() {
	const what, entrySize = "the table of needed versions", 16
	table, names := t.dynamicTable(elf.DT_VERNEED), t.dynamicTable(elf.DT_STRTAB)
	t.versionSources = map[uint16]string{}
	for at, more := uint64(0), table != nil; more; {
		c := t.cursor(what, t.table(what, table, at, 1, entrySize), 0)
		_, count, library, version, next := c.u16(), c.u16(), t.name(names, uint64(c.u32())), at+uint64(c.u32()), c.u32()
		for range count {
			c := t.cursor(what, t.table(what, table, version, 1, entrySize), 0)
			_, _, index, _, step := c.u32(), c.u16(), c.u16(), c.u32(), c.u32()
			t.versionSources[index], version = library, version+uint64(step)
		}
		at, more = at+uint64(next), next != 0
	}
}

// sourceOf returns the library that a dynamic symbol is expected from, if the file says.
func (t *elfTables) sourceOf(symbol int) (library string) {
	const hidden = 0x8000
	if versions := t.dynamicTable(elf.DT_VERSYM); len(versions) >= 2*symbol+2 {
		library = t.versionSources[t.Order.Uint16(versions[2*symbol:])&^hidden]
	}
	// A library that versions its symbols is not the source of one without: a plug-in takes those from its host.
	if len(t.needed) == 1 && len(t.versionSources) == 0 {
		return t.name(t.dynamicTable(elf.DT_STRTAB), t.needed[0])
	}
	t.spend(uint64(len(library)) / 4) // it is printed with each name
	return library
}

func (t *elfTables) addUndefined(name string, s elf.Sym64) int32 {
	kind := elf.ST_TYPE(s.Info)
	return t.addImport(Import{
		Name: name, Library: unknownLibrary, From: t.sourceOf(len(t.bindings)),
		Function: kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC, Data: kind == elf.STT_OBJECT || kind == elf.STT_TLS,
	})
}

// offer notes a defined symbol that other files can bind to. addr is 0 if it is not in the image.
func (t *elfTables) offer(name string, s elf.Sym64, addr uint64) {
	kind, visibility := elf.ST_TYPE(s.Info), elf.ST_VISIBILITY(s.Other)
	if name == "" || elf.ST_BIND(s.Info) == elf.STB_LOCAL || visibility == elf.STV_HIDDEN || visibility == elf.STV_INTERNAL || addr == 0 && kind != elf.STT_TLS {
		return
	}
	function := kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC || kind == elf.STT_NOTYPE && t.SectionAt(addr).HoldsCode()
	t.Exports, t.exportSymbols = append(t.Exports, Export{Name: name, Addr: addr, Function: function}), append(t.exportSymbols, len(t.bindings))
}

// settleExports tells the exports from the variables that the loader copies in, such as stdout, which are imports.
func (t *elfTables) settleExports() {
	slices.Sort(t.copies)
	offered := t.Exports
	t.Exports = offered[:0]
	for i, e := range offered {
		if _, copied := slices.BinarySearch(t.copies, e.Addr); copied {
			t.addImport(Import{Name: e.Name, Library: unknownLibrary, From: t.sourceOf(t.exportSymbols[i]), Data: true, Copy: e.Addr})
		} else {
			t.Exports = append(t.Exports, e)
		}
	}
}
