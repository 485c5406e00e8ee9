package program

import (
	"fmt"
	"sort"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

// Source says where a name came from.
type Source uint8

// The sources.
const (
	Stated    Source = iota // the file holds the name
	Derived                 // it follows from the file: a demangled name, entry, an import's slot
	Generated               // it only spells the address
	Given                   // an annotation gives it
)

// Name is a name of an address.
type Name struct {
	Value  string
	Source Source
}

const (
	functionPrefix = "FUN_"
	thunkPrefix    = "thunk_"
	slotPrefix     = "PTR_"
	// maxBorrowed bounds a name that is made from another, since any number of stubs may share that.
	maxBorrowed = 512
)

// WithNames returns the program with other primary names for some addresses. The two share all their work.
func (p *Program) WithNames(given map[uint64]string) *Program {
	named := *p
	named.given = given
	return &named
}

func (p *Program) firstSymbolFrom(addr uint64) int {
	return sort.Search(len(p.Symbols), func(i int) bool { return p.Symbols[i].Addr >= addr })
}

func (p *Program) symbolsAt(addr uint64) []objfile.Symbol {
	from := p.Symbols[p.firstSymbolFrom(addr):]
	return from[:sort.Search(len(from), func(i int) bool { return from[i].Addr > addr })]
}

// SymbolName returns the best name that the file holds for an address, not demangled, or "main".
func (p *Program) SymbolName(addr uint64) string {
	for _, s := range p.symbolsAt(addr) {
		if s.Rank != objfile.Derived || s.Name == "main" {
			return s.Name
		}
	}
	return ""
}

// ImportName returns an import's name, qualified by its library.
func (p *Program) ImportName(number int32) string {
	imported := p.Imports[number-1]
	return imported.Library + "::" + readable(imported.Name)
}

// FunctionName returns a function's qualified name.
func (p *Program) FunctionName(f *Function) string {
	if f.Import != 0 {
		return p.ImportName(f.Import)
	}
	if name, given := p.given[f.Entry]; given {
		return name
	}
	if symbols := p.symbolsAt(f.Entry); len(symbols) > 0 {
		return readable(symbols[0].Name)
	}
	return p.unnamedFunction(f).Value
}

func (p *Program) unnamedFunction(f *Function) Name {
	name := Name{generatedName(f.Entry), Generated}
	switch to := p.ThunkTarget(f); {
	case to == nil:
	case to.Import != 0 && p.IsStub(f):
		name = Name{readable(p.Imports[to.Import-1].Name), Derived}
	case to.Import != 0:
		name = Name{thunkPrefix + readable(p.Imports[to.Import-1].Name), Derived}
	case len(p.symbolsAt(to.Entry)) == 0 && p.given[to.Entry] == "":
		name.Value = thunkPrefix + generatedName(to.Entry)
	case len(p.FunctionName(to)) <= maxBorrowed:
		name = Name{thunkPrefix + p.FunctionName(to), Derived}
	}
	if len(name.Value) > maxBorrowed {
		return Name{generatedName(f.Entry), Generated}
	}
	return name
}

func generatedName(addr uint64) string { return fmt.Sprintf("%s%08x", functionPrefix, addr) }

// NamesAt lists the names of an address, the primary one first.
func (p *Program) NamesAt(addr uint64) []Name {
	var names []Name
	seen := map[string]bool{}
	add := func(value string, source Source) {
		if !seen[value] {
			names, seen[value] = append(names, Name{value, source}), true
		}
	}
	if name, given := p.given[addr]; given {
		add(name, Given)
	}
	for _, s := range p.symbolsAt(addr) {
		if plain := readable(s.Name); plain != s.Name || s.Rank == objfile.Derived {
			add(plain, Derived)
		}
		add(s.Name, Stated)
	}
	if names != nil {
		return names
	}
	if name, ok := p.madeUpName(addr); ok {
		return []Name{name}
	}
	return nil
}

// NameAt returns the primary name of an address.
func (p *Program) NameAt(addr uint64) (string, bool) {
	if name, given := p.given[addr]; given {
		return name, true
	}
	if symbols := p.symbolsAt(addr); len(symbols) > 0 {
		return readable(symbols[0].Name), true
	}
	name, ok := p.madeUpName(addr)
	return name.Value, ok
}

// madeUpName names a function or an import's slot that has no symbol.
func (p *Program) madeUpName(addr uint64) (Name, bool) {
	if f := p.FunctionAt(addr); f != nil {
		return p.unnamedFunction(f), true
	}
	if slot, ok := p.PointerAt(addr); ok && slot.Import != 0 && p.SectionAt(addr) != nil {
		return Name{fmt.Sprintf("%s%.*s_%08x", slotPrefix, maxBorrowed, p.Imports[slot.Import-1].Name, addr), Derived}, true
	}
	return Name{}, false
}

// readable demangles a C++ or Rust name, without its parameters.
func readable(name string) string {
	const maxMangled, maxLengthExponent = 4096, 12
	mangled := name
	if strings.HasPrefix(name, "__Z") || strings.HasPrefix(name, "__R") {
		mangled = name[1:] // Mach-O and 32-bit PE add an underscore
	}
	if !strings.HasPrefix(mangled, "_Z") && !strings.HasPrefix(mangled, "_R") || len(mangled) > maxMangled {
		return name
	}
	plain, err := demangle.ToString(mangled, demangle.NoParams, demangle.MaxLength(maxLengthExponent))
	if err != nil || plain == "" {
		return name
	}
	// A suffix such as .cold or .part.0 tells a function from its pieces. Rust's own dots come in pairs.
	if dot := strings.IndexByte(mangled, '.'); dot > 0 && !strings.Contains(mangled, "..") && !strings.Contains(mangled, "$") && !strings.HasPrefix(mangled[dot:], ".llvm.") {
		plain += mangled[dot:]
	}
	return plain
}

// ShortName drops the namespaces and the library from a qualified name.
func ShortName(name string) string {
	start, depth := 0, 0
	for i := range len(name) {
		switch name[i] {
		case '<', '(', '[', '{':
			depth++
		case '>', ')', ']', '}':
			depth--
		case ':':
			if depth == 0 && i > 0 && name[i-1] == ':' {
				start = i + 1
			}
		}
	}
	return name[start:]
}

// generatedAddress reads the address out of a name that generatedName made.
func generatedAddress(name string) (uint64, bool) {
	addr, err := strconv.ParseUint(strings.TrimPrefix(name, functionPrefix), 16, 64)
	return addr, err == nil && generatedName(addr) == name
}
