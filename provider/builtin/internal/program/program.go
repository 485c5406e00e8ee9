// Package program finds the functions, references, strings and names of an image.
//
// Each is worked out when first asked for, and no answer depends on the order
// of the questions. A Program is safe for concurrent use.
package program

import (
	"sort"
	"sync"
	"sync/atomic"

	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

// Program is an image with its tables.
type Program struct {
	*objfile.Image
	*objfile.Tables
	Decoder disasm.Decoder

	// sized holds the functions whose extent the file states.
	sized layout
	// unsized holds the other function starts that it states.
	unsized    []uint64
	external   []*Function      // by import; nil if the file says that it is data
	copies     map[uint64]int32 // the imports that the loader copies into the image
	stubTables []Range
	noReturn   map[uint64]bool

	newWatcher *atomic.Pointer[func() Watcher] // for the pass that builds the index, which WithNames shares
	// given are the names that annotations give. They change what is shown, and never what is found.
	given map[uint64]string

	index      func() *index
	textBlocks func() []*textBlock
}

// Function is a function of the image, or an imported one.
type Function struct {
	Entry  uint64
	Import int32 // as in [objfile.Pointer]; if set, there is no entry or body
	// parts bound the body, in ascending order. If sized, the file says that all
	// of them belong to the function; if not, only what its entry reaches does.
	parts  []Range
	sized  bool
	ranges atomic.Pointer[[]Range]
	parent atomic.Pointer[*Function]
	exit   exit // set with the index
}

// Parts returns the bounds of a function's code, ascending.
func (f *Function) Parts() []Range { return f.parts }

// Bounds reports whether addr is within the function's bounds. Unlike [Program.FunctionContaining], it reads no code.
func (f *Function) Bounds(addr uint64) bool {
	return f.parts[0].Holds(addr) || len(f.parts) > 1 && holds(f.parts, addr)
}

// layout holds the disjoint parts of functions, in ascending order.
type layout []part

type part struct {
	Range
	function *Function
}

func (l layout) at(addr uint64) *Function {
	i := sort.Search(len(l), func(i int) bool { return l[i].End > addr })
	if i == len(l) || l[i].Start > addr {
		return nil
	}
	return l[i].function
}

func (l layout) functions() []*Function {
	var functions []*Function
	for _, part := range l {
		if part.Start == part.function.Entry {
			functions = append(functions, part.function)
		}
	}
	return functions
}

// New reads the tables of an image.
func New(image *objfile.Image) (*Program, error) {
	tables, err := image.ReadTables()
	if err != nil {
		return nil, err
	}
	p := &Program{newWatcher: new(atomic.Pointer[func() Watcher]), Image: image, Tables: tables, Decoder: disasm.Decoder{Arch: image.Arch, Memory: image.At}}
	p.external, p.copies = make([]*Function, len(p.Imports)), map[uint64]int32{}
	for i, imported := range p.Imports {
		if imported.Function || !imported.Data {
			p.external[i] = &Function{Import: int32(i + 1)}
		} else if imported.Copy != 0 && p.copies[imported.Copy] == 0 {
			p.copies[imported.Copy] = int32(i + 1)
		}
	}
	p.layOutStatedFunctions()
	p.findNoReturn()
	p.findMain()
	p.index = sync.OnceValue(p.buildIndex)
	p.textBlocks = sync.OnceValue(p.splitIntoTextBlocks)
	return p, nil
}

// Functions lists the imported functions, then the others by address.
func (p *Program) Functions() []*Function {
	var imported []*Function
	for i := range p.Imports {
		if f := p.ListedImport(int32(i + 1)); f != nil {
			imported = append(imported, f)
		}
	}
	return append(imported, p.index().functions...)
}

// Imported returns the import with a number as a function, or nil if there is none or it is data.
func (p *Program) Imported(number uint64) *Function {
	if number-1 >= uint64(len(p.external)) {
		return nil
	}
	return p.external[number-1]
}

// ListedImport returns an import if it is among the [Program.Functions], or nil.
func (p *Program) ListedImport(number int32) *Function {
	// PE does not say which imports are functions, and nearly all are.
	if p.Format == target.PE || p.IsImportedFunction(number) {
		return p.Imported(uint64(number))
	}
	return nil
}

// Around returns the function that addr could belong to. A function that the
// file marks out is found without reading the rest of the code.
func (p *Program) Around(addr uint64) *Function {
	if f := p.sized.at(addr); f != nil || !p.SectionAt(addr).HoldsCode() {
		return f
	}
	return p.index().discovered.at(addr)
}

// FunctionAt returns the function that starts at addr, or nil.
func (p *Program) FunctionAt(addr uint64) *Function {
	if f := p.Around(addr); f != nil && f.Entry == addr {
		return f
	}
	return nil
}

// FunctionContaining returns the function whose body holds addr, or nil.
func (p *Program) FunctionContaining(addr uint64) *Function {
	if f := p.Around(addr); f != nil && (f.Entry == addr || holds(p.Ranges(f), addr)) {
		return f
	}
	return nil
}

// Target returns the function that a reference leads into, or nil.
func (p *Program) Target(ref Ref) *Function {
	switch {
	case ref.Import == 0:
		return p.FunctionContaining(ref.To)
	case ref.Kind.IsFlow():
		return p.Imported(uint64(ref.Import))
	}
	return p.ListedImport(ref.Import)
}

// ThunkTarget returns the function that f only jumps to, or nil.
func (p *Program) ThunkTarget(f *Function) *Function {
	if f.Import != 0 {
		return nil
	}
	to, _, ok := p.stubAt(f.Entry)
	switch {
	case !ok || to.Target == f.Entry:
		return nil
	case to.Import != 0:
		return p.Imported(uint64(to.Import))
	}
	return p.FunctionAt(to.Target)
}
