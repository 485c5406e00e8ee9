package builtin

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// Atlas says what lies at each address of an image, for a decompiler that does not load or analyse the file itself.
// Every list but Imports is in order of address.
type Atlas struct {
	Base        uint64
	PointerSize int
	Language    string // "go", "rust", or empty for any other
	Blocks      []Block
	Routines    []Routine
	Parts       []Part
	Symbols     []Symbol // the best name of each address, as the file has it
	Imports     []Imported
	Pointers    []Pointer
	Strings     []String
	Uses        []Use
	// Calls is nil unless the image is a PE file so small that Ghidra's analysis would recover the parameters of every function.
	Calls []Call
}

// Call joins the entries of a function and of one that it calls or jumps to.
type Call struct{ Caller, Callee uint64 }

// Block is a section, or a part of a segment that is in none.
type Block struct {
	Range
	Name string
	// Bytes are the file's, and must not be changed. They are nil for memory that starts empty, and for the loader's own tables.
	Bytes []byte
	// Writable is false for memory that only the loader writes to.
	Writable, Executable bool
	Literals             bool // it holds nothing but C strings
}

// Routine is what a caller needs to know of a function.
type Routine struct {
	Entry    uint64
	NoReturn bool
	Purge    int   // the bytes of arguments that it takes off the stack; -1 if unknown
	Onward   Place // where it leads, if it does nothing but jump, or call what never returns
}

// Place is an import, counted from 1, or else an address. The zero value is nowhere.
type Place struct {
	Import int32
	Addr   uint64
}

// Part bounds some of a function's code.
type Part struct {
	Range
	Entry uint64
}

// Symbol is a name for an address.
type Symbol struct {
	Name string
	Addr uint64
	Size uint32 // of data, if the file gives it
}

// Pointer is a word that holds an address once the image is loaded.
type Pointer struct {
	Addr, Target uint64
	Import       int32 // if set, the target in place of Target
	Slot         bool  // only the loader writes to it
}

// Imported is an import as code sees it.
type Imported struct {
	Name, Library      string
	Function, NoReturn bool
}

// Use is a reference to data. An address has only a few of them here.
type Use struct {
	To, From uint64
	Read     bool // the instruction reads just that address
}

func newAtlas(p *program.Program) *Atlas {
	a := &Atlas{Base: p.Base, PointerSize: p.PointerSize, Language: string(p.Language), Symbols: bestSymbols(p)}
	for _, s := range p.Sections {
		// Ghidra's loaders also know Rust by this, and a Mach-O file may keep the paths that mark it among its C strings.
		if a.Language == "" && s.Role == objfile.Data && !s.Writable && bytes.Contains(s.Bytes, []byte("RUST_BACKTRACE")) {
			a.Language = string(objfile.Rust)
		}
		if s.Addr != 0 || s.Role != objfile.Names { // with headers at address 0, every small number would look like a pointer
			a.Blocks = append(a.Blocks, newBlock(p.Image, s))
		}
	}
	for _, f := range p.Functions() {
		if f.Import != 0 {
			continue
		}
		returns, purge := p.Exit(f)
		routine := Routine{Entry: f.Entry, NoReturn: !returns, Purge: purge}
		if to := p.ThunkTarget(f); to != nil {
			routine.Onward = Place(to.Place())
		} else if !returns && p.SymbolName(f.Entry) == "" && p.OnlyCalls(f) != nil {
			routine.Onward = Place(p.OnlyCalls(f).Place())
		}
		a.Routines = append(a.Routines, routine)
		for _, r := range f.Parts() {
			a.Parts = append(a.Parts, Part{Range(r), f.Entry})
		}
	}
	slices.SortFunc(a.Parts, func(a, b Part) int { return cmp.Compare(a.Start, b.Start) })
	a.Pointers = make([]Pointer, len(p.Pointers))
	for i, pointer := range p.Pointers {
		a.Pointers[i] = Pointer(pointer)
	}
	for n, i := range p.Imports {
		returns, _ := p.Exit(p.Imported(uint64(n + 1)))
		a.Imports = append(a.Imports, Imported{i.Name, i.Library, p.IsImportedFunction(int32(n + 1)), !returns})
	}
	for _, s := range p.Strings() {
		a.Strings = append(a.Strings, newString(s))
	}
	for _, ref := range p.DataUses() {
		a.Uses = append(a.Uses, Use{ref.To, ref.From, ref.Kind != program.Data})
	}
	if recoversParameters(p) {
		a.Calls = callsWithin(p, a.Parts)
	}
	return a
}

func recoversParameters(p *program.Program) bool {
	const smallImage = 2 << 20
	var size uint64
	for _, s := range p.Sections {
		size += s.Size
	}
	return p.Format == target.PE && size < smallImage
}

func callsWithin(p *program.Program, parts []Part) []Call {
	calls := []Call{}
	for _, callee := range p.Functions() {
		if callee.Import != 0 {
			continue
		}
		for _, ref := range p.RefsTo(callee.Entry) {
			i := sort.Search(len(parts), func(i int) bool { return parts[i].End > ref.From })
			if ref.Kind.IsFlow() && i < len(parts) && parts[i].Start <= ref.From {
				calls = append(calls, Call{parts[i].Entry, callee.Entry})
			}
		}
	}
	slices.SortFunc(calls, func(a, b Call) int { return cmp.Or(cmp.Compare(a.Caller, b.Caller), cmp.Compare(a.Callee, b.Callee)) })
	return slices.Compact(calls)
}

func bestSymbols(p *program.Program) []Symbol {
	symbols := make([]Symbol, 0, len(p.Symbols)+len(p.Helpers))
	for _, s := range p.Symbols {
		if len(symbols) == 0 || symbols[len(symbols)-1].Addr != s.Addr {
			symbols = append(symbols, Symbol{s.Name, s.Addr, s.Size})
		} else if best := &symbols[len(symbols)-1]; p.Language == objfile.Go && s.Name == best.Name+".abi0" {
			best.Name = s.Name // without the suffix, a wrapper has the name of the function that it calls
		}
	}
	for _, helper := range p.Helpers {
		if i, named := slices.BinarySearchFunc(symbols, helper.Addr, func(s Symbol, addr uint64) int { return cmp.Compare(s.Addr, addr) }); !named {
			symbols = slices.Insert(symbols, i, Symbol{helper.Name, helper.Addr, helper.Size})
		}
	}
	return symbols
}

func newBlock(image *objfile.Image, s objfile.Section) Block {
	b := Block{Range{s.Addr, s.End()}, s.Name, s.Bytes, s.Writable, s.Executable, s.Role == objfile.Literals && s.Bytes != nil}
	if s.Role == objfile.Opaque {
		b.Bytes = nil
	}
	sealed := s.Addr >= image.Sealed.Start && s.End()-image.Sealed.Start <= image.Sealed.Size
	if sealed || image.Format == target.ELF && s.Role == objfile.Slots || image.Format == target.MachO && s.Name == "__const" {
		b.Writable = false
	}
	return b
}
