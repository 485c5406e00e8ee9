package objfile

import (
	"bytes"
	"cmp"
	"slices"
)

// Tables hold what an image says about its contents.
type Tables struct {
	Symbols []Symbol // by address, the best name first
	// Extents are the functions that the file marks out, in no order and with repeats.
	Extents  []Extent
	Imports  []Import
	Pointers []Pointer // by address
	Entries  []uint64
	// DataInCode holds ranges of code sections that are not instructions, ascending.
	DataInCode []Extent
	// GOT is the address that 32-bit ELF stubs expect in ebx.
	GOT      uint64
	Literals LiteralPolicy
	// PackedStrings is set for Go and Rust, whose strings have no terminators.
	PackedStrings bool
}

// LiteralPolicy says when a constant in an instruction can be an address.
type LiteralPolicy uint8

// The policies.
const (
	NoLiteral        LiteralPolicy = iota // the code is position-independent
	RelocatedLiteral                      // only where a Pointer says so
	AnyLiteral                            // the image has a fixed address and no relocations
)

// Rank orders the names of one address; the lowest is the best.
type Rank uint8

// The ranks.
const (
	LineTable Rank = iota
	Global
	Weak
	Local
	Derived // the file does not hold the name, only the fact
)

// Symbol is a name for an address.
type Symbol struct {
	Name     string
	Addr     uint64
	Rank     Rank
	Function bool
}

// Extent is a function, or with a Parent a further part of one.
type Extent struct {
	Start  uint64
	Size   uint64 // 0 if the file does not say
	Parent uint64
}

// ToNextFunction is the size of a function in a table that lists every start.
const ToNextFunction = 1<<63 - 1

// Import is a symbol that another image provides.
type Import struct {
	Name, Library string
	Function      bool
}

// Pointer is a word that holds an address once the image is loaded.
type Pointer struct {
	Addr, Target uint64
	Import       int32 // 1 more than an index of Imports, or 0 if Target is set
}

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
	t.PackedStrings = t.PackedStrings || slices.ContainsFunc(m.Sections, func(s Section) bool {
		return s.Role == Data && !s.Writable && bytes.Contains(s.Bytes, []byte("/rustc/"))
	})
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
	order := int(s.Rank)
	switch s.Rank {
	case Derived:
		return 64
	case Local:
		order = 8
	}
	if s.Name[0] == '_' && s.Rank != LineTable {
		order += 4
	}
	if !s.Function {
		order += 16
	}
	return order
}

// PointerAt returns the pointer stored at addr.
func (t *Tables) PointerAt(addr uint64) (Pointer, bool) {
	if from := t.PointersFrom(addr); len(from) > 0 && from[0].Addr == addr {
		return from[0], true
	}
	return Pointer{}, false
}

// PointersFrom returns the pointers stored at addr and after it.
func (t *Tables) PointersFrom(addr uint64) []Pointer {
	i, _ := slices.BinarySearchFunc(t.Pointers, addr, func(p Pointer, addr uint64) int { return cmp.Compare(p.Addr, addr) })
	return t.Pointers[i:]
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
