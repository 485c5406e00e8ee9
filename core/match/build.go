package match

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rea-conform/rea/core/profile"
)

// Build is one binary, as matching sees it.
type Build struct {
	Functions []Function // by address, without imports and the linker's stubs
	// Neighbours are the pairs of functions whose pointers follow one another in data, as in a table of methods.
	Neighbours [][2]int32
	Variables  []NamedVariable // by address
	// Imports and Strings are sorted, and have no repeats. The strings are those that something refers to.
	Imports, Strings []string
	// Profile is that of the provider that read the build, and Limitations say what it could not see.
	Profile     profile.Profile
	Limitations []string
	// Memory is nil if the initial values of writable tables cannot be read.
	Memory Memory
	Reader
}

// Reader gives what is too costly to work out for every function. It is called concurrently.
type Reader interface {
	Name(function int) string
	Details(function int) Details
	// Listing returns the instructions, one on a line, with a name such as FUN_00401000,
	// LAB_00401020 or DAT_00404000 in place of each address.
	Listing(function int) string
	// Data returns the bytes behind a reference of kind Text or Table, with pointers made neutral and no zeros at the end.
	Data(address uint64) []byte
}

// Memory gives the initial values of writable data, with pointers made neutral. It is called concurrently.
type Memory interface {
	// Initial returns the size from an address to the next that is taken or has a symbol, and those bytes less the zeros at their end.
	Initial(address uint64) (data []byte, size int)
	// Spell describes the pointer or else the four bytes at an address. It returns "" for the second half of a pointer.
	Spell(address uint64) string
	// Count says how many of all the bytes have a value, which must not be zero.
	Count(value byte) int
}

// Function is the fingerprint of one function.
type Function struct {
	Address uint64
	Symbol  string // as the file states it, or empty
	// Code is a digest of the instructions, without padding and without what Refs hold.
	Code         uint64
	Instructions int
	Refs         []Ref // in the order of the instructions
}

// Ref is what an instruction refers to outside its function.
type Ref struct {
	// Target is an index of Functions for a Callee, and otherwise an address.
	Target uint64
	// Content is a digest of the import's name, or of the read-only bytes less the zeros at their end.
	// For a Variable that the instruction reads, it is that of the initial value.
	Content uint64
	// Around is a digest of the instruction and those before and after it, or 0 if it is not known.
	Around uint32
	Kind   Kind
	// Loaded is the size of the initial value that Content digests.
	Loaded uint8
	// IsData marks an Import that is known to be a variable.
	IsData bool
	// Bound means that the address is only taken or indexed, so it may be the end of the thing before it.
	Bound bool
}

// Kind says what is at the other end of a Ref.
type Kind uint8

// The kinds.
const (
	Opaque   Kind = iota // nothing can be said of it
	Callee               // a function that is called, jumped to or pointed at
	Import               // a function or a variable of a library
	Text                 // a string
	Constant             // read-only bytes that the instruction reads
	Table                // read-only bytes of unknown length
	Variable             // writable memory
)

// NamedVariable is writable memory that has a symbol.
type NamedVariable struct {
	Name          string
	Address, Size uint64 // the size is 0 if the file does not say
}

// Details are the parts of a function's instructions that survive a change of registers.
type Details struct {
	Addresses  []uint64 // of the instructions, ascending
	Operations []uint64 // a number for the kind of each
	Conditions []uint64 // those of Operations that depend on a condition
	Constants  []uint64
	Offsets    []uint64 // from any register but the stack's
}

// FunctionAt returns the index of the function whose entry is an address.
func (b *Build) FunctionAt(address uint64) (int, bool) {
	return slices.BinarySearchFunc(b.Functions, address, func(f Function, address uint64) int { return cmp.Compare(f.Address, address) })
}

// Mix adds a number to a digest.
func Mix(digest, n uint64) uint64 {
	digest = (digest ^ n) * 0x9e3779b97f4a7c15
	return digest ^ digest>>29 + 1
}

// Digest digests text or bytes. It is the same in every run, unlike hash/maphash.
func Digest[T string | []byte](content T) (digest uint64) {
	for i := range len(content) {
		digest = Mix(digest, uint64(content[i]))
	}
	return digest
}

// sameTable allows either table to be cut short: one ends at the next address that anything refers to.
func sameTable(a, b []byte) bool { return bytes.HasPrefix(a, b) || bytes.HasPrefix(b, a) }
