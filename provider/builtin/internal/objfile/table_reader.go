package objfile

import (
	"bytes"
	"cmp"
	"slices"
)

type tableReader struct {
	*reader
	Tables
	importNumbers map[[2]string]int32
}

// ReadTables reads the symbols, imports, unwind tables and relocations.
func (m *Image) ReadTables() (tables *Tables, err error) {
	defer catchDamage(&err)
	t := &tableReader{reader: newReader(m), importNumbers: map[[2]string]int32{}}
	m.readTables(t)
	// Imports and relocations come first, and so outrank a scanned word.
	slices.SortStableFunc(t.Pointers, func(a, b Pointer) int { return cmp.Compare(a.Addr, b.Addr) })
	t.Pointers = slices.CompactFunc(t.Pointers, func(a, b Pointer) bool { return a.Addr == b.Addr })
	t.readGoFunctions()
	if t.Language == "" && slices.ContainsFunc(m.Sections, func(s Section) bool {
		return s.Role == Data && !s.Writable && bytes.Contains(s.Bytes, []byte("/rustc/"))
	}) {
		t.Language = Rust
	}
	slices.SortFunc(t.Symbols, compareSymbols)
	slices.SortFunc(t.DataInCode, func(a, b Extent) int { return cmp.Compare(a.Start, b.Start) })
	slices.Sort(t.Entries)
	return &t.Tables, nil
}

func compareSymbols(a, b Symbol) int {
	if a.Addr != b.Addr {
		return cmp.Compare(a.Addr, b.Addr)
	}
	return cmp.Or(cmp.Compare(a.order(), b.order()), cmp.Compare(a.Name, b.Name))
}

// order prefers functions, then names for people: puts over _IO_puts.
func (s Symbol) order() int {
	// Each outweighs all those before it, and the ranks below Local.
	const underscored, local, notFunction, derived = 4, 8, 16, 32
	order := int(s.Rank)
	switch s.Rank {
	case Derived:
		return derived
	case Local:
		order = local
	}
	if s.Name[0] == '_' && s.Rank != LineTable {
		order += underscored
	}
	if !s.Function {
		order += notFunction
	}
	return order
}

// expectSymbols makes room for a table whose size has been checked, and for an unwind record of each function.
func (t *tableReader) expectSymbols(count uint64) {
	t.Symbols, t.Extents = slices.Grow(t.Symbols, int(count)), slices.Grow(t.Extents, 2*int(count))
}

func (t *tableReader) addSymbol(s Symbol, size uint64) {
	section := t.SectionAt(s.Addr)
	if section == nil {
		return
	}
	if s.Function = s.Function && section.HoldsCode(); s.Function {
		t.addFunction(s.Addr, size)
	}
	if s.Name != "" {
		t.Symbols = append(t.Symbols, s)
	}
}

func (t *tableReader) addFunction(start, size uint64) {
	t.Extents = append(t.Extents, Extent{Start: start, Size: size})
}

func (t *tableReader) addEntry(addr uint64) {
	if t.SectionAt(addr).HoldsCode() {
		t.Entries = append(t.Entries, addr)
		t.addSymbol(Symbol{Name: "entry", Addr: addr, Rank: Derived, Function: true}, 0)
	}
}

// addImport returns the import's number, as a Pointer holds it.
func (t *tableReader) addImport(i Import) int32 {
	key := [2]string{i.Library, i.Name}
	t.spend(uint64(len(i.Library)) / 4) // it is printed with each name
	number := t.importNumbers[key]
	if number == 0 {
		if i.Library != unknownLibrary {
			i.From = i.Library
		}
		t.Imports = append(t.Imports, i)
		number = int32(len(t.Imports))
		t.importNumbers[key] = number
	}
	if i.Function {
		t.Imports[number-1].Function = true
	}
	return number
}

func (t *tableReader) addPointer(p Pointer) {
	t.spend(16)
	t.Pointers = append(t.Pointers, p)
}

// addRebased adds the word at addr, which holds an address less slide.
func (t *tableReader) addRebased(addr, slide uint64) {
	if b := t.At(addr); len(b) >= t.PointerSize {
		t.addPointer(Pointer{Addr: addr, Target: t.Word(b) + slide})
	} else {
		t.spend(16)
	}
}

// scanPointers stands in for the relocations that an image with a fixed address
// lacks. It takes each aligned word of data that holds a mapped address.
func (t *tableReader) scanPointers() {
	t.Literals = AnyLiteral
	if len(t.Sections) == 0 {
		return
	}
	size := uint64(t.PointerSize)
	low, high := max(t.Sections[0].Addr, 1<<16), t.Sections[len(t.Sections)-1].End()
	for _, s := range t.Sections {
		if s.Role != Data && s.Role != Slots || s.Name == ".got.plt" {
			continue
		}
		for at := -s.Addr % size; at+size <= uint64(len(s.Bytes)); at += size {
			if word := t.Word(s.Bytes[at:]); word >= low && word < high {
				if to := t.SectionAt(word); to != nil && (to.Role != Names || t.isGoTable(to.Bytes)) {
					t.addPointer(Pointer{Addr: s.Addr + at, Target: word})
				}
			}
		}
	}
}
