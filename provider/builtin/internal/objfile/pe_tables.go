package objfile

import (
	"debug/pe"
	"fmt"
	"strings"
)

type peTables struct {
	*tableReader
	*peFile
}

func (f *peFile) readTables(r *tableReader) {
	t := peTables{r, f}
	t.readImports()
	t.readDelayedImports()
	t.readExports()
	t.readSymbols()
	if f.entry != 0 {
		t.addEntry(t.Base + uint64(f.entry))
	}
	t.readUnwindTable()
	t.readGuardedFunctions()
	if c := t.directory(pe.IMAGE_DIRECTORY_ENTRY_TLS, "the thread-local storage directory"); len(c.rest) >= 3*t.PointerSize {
		c.take(2 * uint64(t.PointerSize))
		t.Helpers = append(t.Helpers, Symbol{Name: "_tls_index", Addr: c.word(), Size: 4, Rank: Derived})
	}
	if s := t.sectionNamed(".eh_frame", ".eh_fram"); s != nil {
		t.readEHFrame(s.Addr, 0)
	}
	if c := t.directory(pe.IMAGE_DIRECTORY_ENTRY_BASERELOC, "the relocation table"); c.more() {
		t.readRelocations(c)
	} else {
		t.scanPointers()
	}
}

// at reads from an address relative to the image base.
func (t *peTables) at(what string, rva uint32) cursor {
	return t.cursor(what, t.At(t.Base+uint64(rva)), 0)
}

func (t *peTables) nameAt(rva uint32) string { return t.name(t.At(t.Base+uint64(rva)), 0) }

// directory reads a table. It is empty if its memory is only filled at run time, as in a packed file.
func (t *peTables) directory(index int, what string) cursor {
	d := t.directories[index]
	c := t.at(what, d.VirtualAddress)
	if d.VirtualAddress == 0 {
		c.rest = nil
	}
	c.rest = c.rest[:min(uint64(len(c.rest)), uint64(d.Size))]
	return c
}

func (t *peTables) readImports() {
	const what = "the import table"
	rva := t.directories[pe.IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress
	// The loader ignores this directory's size and stops at an empty entry.
	for c := t.at(what, rva); rva != 0 && len(c.rest) >= 20; {
		names, _, _, library, slots := c.u32(), c.u32(), c.u32(), c.u32(), c.u32()
		if library == 0 || slots == 0 {
			return
		}
		if names == 0 {
			names = slots
		}
		t.readImportNames(library, names, slots)
	}
}

func (t *peTables) readDelayedImports() {
	const usesRVAs = 1
	for c := t.directory(pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT, "the table of delayed imports"); len(c.rest) >= 32; c.take(12) {
		attributes, library, _, slots, names := c.u32(), c.u32(), c.u32(), c.u32(), c.u32()
		if attributes&usesRVAs == 0 {
			return
		}
		t.readImportNames(library, names, slots)
	}
}

func (t *peTables) readImportNames(libraryAt, namesAt, slotsAt uint32) {
	library := strings.ToUpper(t.nameAt(libraryAt))
	slot := t.Base + uint64(slotsAt)
	for c := t.at("the import table", namesAt); len(c.rest) >= t.PointerSize; slot += uint64(t.PointerSize) {
		var name string
		switch entry := c.word(); {
		case entry == 0:
			return
		case entry>>(8*t.PointerSize-1) != 0:
			name = fmt.Sprintf("Ordinal_%d", uint16(entry))
		default:
			name = t.nameAt(uint32(entry) + 2) // after a hint
		}
		t.addPointer(Pointer{Addr: slot, Slot: true, Import: t.addImport(Import{Name: name, Library: library})})
	}
}

func (t *peTables) readExports() {
	const what = "the export table"
	c := t.directory(pe.IMAGE_DIRECTORY_ENTRY_EXPORT, what)
	if !c.more() {
		return
	}
	c.take(16)
	firstOrdinal, count, named := c.u32(), c.u32(), c.u32()
	list := func(count uint32, size uint64) cursor {
		return t.cursor(what, t.table(what, t.at(what, c.u32()).rest, 0, uint64(count), size), 0)
	}
	addresses, names, indexes := list(count, 4), list(named, 4), list(named, 2)
	namesOf := map[uint32][]string{}
	for names.more() {
		index := uint32(indexes.u16())
		namesOf[index] = append(namesOf[index], t.nameAt(names.u32()))
	}
	d := t.directories[pe.IMAGE_DIRECTORY_ENTRY_EXPORT]
	for index := range count {
		rva := addresses.u32()
		if rva == 0 {
			continue
		}
		symbol := Symbol{Addr: t.Base + uint64(rva), Rank: Global, Function: true}
		if namesOf[index] == nil {
			namesOf[index], symbol.Rank = []string{fmt.Sprintf("Ordinal_%d", firstOrdinal+index)}, Derived
		}
		for _, symbol.Name = range namesOf[index] {
			export := Export{Name: symbol.Name, Addr: symbol.Addr, Function: t.SectionAt(symbol.Addr).HoldsCode()}
			if rva-d.VirtualAddress < d.Size {
				export.Forward = forwardedTo(t.nameAt(rva))
			} else {
				t.addSymbol(symbol, 0)
			}
			t.Exports = append(t.Exports, export)
		}
	}
}

// forwardedTo returns the library of a forwarder such as "NTDLL.RtlAllocateHeap", spelled as an import's.
func forwardedTo(forwarder string) string {
	library := strings.ToUpper(forwarder[:max(0, strings.LastIndexByte(forwarder, '.'))])
	if !strings.Contains(library, ".") {
		library += ".DLL"
	}
	return library
}

func (t *peTables) readSymbols() {
	const what = "the symbol table"
	const external, static, functionType = 2, 3, 0x20
	if t.header.PointerToSymbolTable == 0 {
		return
	}
	names := t.names(t.File)
	table := t.table(what, t.File, uint64(t.header.PointerToSymbolTable), uint64(t.header.NumberOfSymbols), pe.COFFSymbolSize)
	for c := t.cursor(what, table, 0); c.more(); {
		short := c.take(8)
		s := pe.COFFSymbol{Value: c.u32(), SectionNumber: int16(c.u16()), Type: c.u16(), StorageClass: c.u8(), NumberOfAuxSymbols: c.u8()}
		c.take(uint64(s.NumberOfAuxSymbols) * pe.COFFSymbolSize)
		if s.SectionNumber < 1 || int(s.SectionNumber) > len(t.sections) || s.StorageClass != external && s.StorageClass != static {
			continue
		}
		symbol := Symbol{Name: t.name(short, 0), Rank: Local, Function: s.Type == functionType}
		if t.Order.Uint32(short) == 0 {
			symbol.Name = t.name(names, uint64(t.Order.Uint32(short[4:])))
		}
		if s.StorageClass == external {
			symbol.Rank = Global
		} else if strings.HasPrefix(symbol.Name, ".") { // a part of a section
			continue
		}
		symbol.Addr = t.Base + uint64(t.sections[s.SectionNumber-1].VirtualAddress) + uint64(s.Value)
		t.addSymbol(symbol, 0)
	}
}

func (t *peTables) readRelocations(c cursor) {
	const highLow, dir64 = 3, 10
	t.Literals = RelocatedLiteral
	for len(c.rest) >= 8 {
		page, size := c.u32(), c.u32()
		if size < 8 {
			return
		}
		for block := t.cursor(c.what, c.take(uint64(size-8)), 0); len(block.rest) >= 2; {
			if entry := block.u16(); entry>>12 == highLow || entry>>12 == dir64 {
				t.addRebased(t.Base+uint64(page)+uint64(entry&0xfff), 0)
			}
		}
	}
}
