package objfile

import (
	"cmp"
	"slices"
)

// Tables hold what an image says about its contents.
type Tables struct {
	Symbols []Symbol // by address, the best name first
	// Extents are the functions that the file marks out, in no order and with repeats.
	Extents  []Extent
	Imports  []Import
	Exports  []Export  // in no order and with repeats
	Pointers []Pointer // by address
	Entries  []uint64
	Main     uint64 // the address of main, if a header gives it
	// Helpers are what a header points to for the use of the compiler's own code. They have no name in the file.
	Helpers []Symbol
	// DataInCode holds ranges of code sections that are not instructions, ascending.
	DataInCode []Extent
	// GOT is the address that 32-bit ELF stubs expect in ebx.
	GOT      uint64
	Literals LiteralPolicy
	Language Language
}

// Language is what a program was written in, where that changes how it is read.
type Language string

// The languages.
const (
	Go   Language = "go"
	Rust Language = "rust"
)

// PackedStrings reports whether strings lie end to end, with no terminators.
func (t *Tables) PackedStrings() bool { return t.Language == Go || t.Language == Rust }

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
	Size     uint32 // of data, if the file gives it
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
	Name string
	// Library qualifies the name. ELF binds no name to a library, so there it is a placeholder.
	Library string
	// From is the library that the file expects to provide the symbol, or empty.
	From           string
	Function, Data bool // neither, if the file does not say
	// Copy is where the loader copies the variable to, for the code to use, or 0.
	Copy uint64
}

// Export is a symbol that the image provides to others.
type Export struct {
	Name string
	Addr uint64 // 0 if the export has no address in the image
	// Forward is the library that holds the symbol in the image's stead.
	Forward  string
	Function bool
}

// Pointer is a word that holds an address once the image is loaded.
type Pointer struct {
	Addr, Target uint64
	Import       int32 // 1 more than an index of Imports, or 0 if Target is set
	Slot         bool  // the loader fills it in for the code to go through, and the program leaves it alone
}

// SortedExports lists each export once, by address and then name.
func (t *Tables) SortedExports() []Export {
	sorted := slices.Clone(t.Exports)
	slices.SortFunc(sorted, func(a, b Export) int { return cmp.Or(cmp.Compare(a.Addr, b.Addr), cmp.Compare(a.Name, b.Name)) })
	return slices.Compact(sorted)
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
