package program

import (
	"maps"
	"slices"
	"strings"
)

// Match says which spellings of a name a lookup takes.
type Match uint8

// The matches.
const (
	Qualified Match = iota // only the whole name
	OrBare                 // also an import's name without its library
	OrShort                // also any name without its namespaces
)

func (m Match) accepts(known, wanted string) bool {
	return known == wanted || m == OrShort && ShortName(known) == wanted
}

// NamedAddresses lists every address that has a name, ascending.
func (p *Program) NamedAddresses() []uint64 {
	addrs := slices.Collect(maps.Keys(p.given))
	for _, s := range p.Symbols {
		addrs = append(addrs, s.Addr)
	}
	for _, f := range p.Functions() {
		if f.Import == 0 {
			addrs = append(addrs, f.Entry)
		}
	}
	for _, pointer := range p.Pointers {
		if pointer.Import != 0 {
			addrs = append(addrs, pointer.Addr)
		}
	}
	slices.Sort(addrs)
	return slices.Compact(addrs)
}

// AddressesNamed lists the addresses that have a name, mangled or not, ascending.
func (p *Program) AddressesNamed(name string, match Match) []uint64 {
	var addrs []uint64
	for addr, given := range p.given {
		if match.accepts(given, name) {
			addrs = append(addrs, addr)
		}
	}
	literal := mangledPart(name)
	mayBeNested := match == OrShort || strings.Contains(name, "::")
	for _, s := range p.Symbols {
		if s.Name == name || (mayBeNested || !strings.HasPrefix(s.Name, "_ZN")) && strings.Contains(s.Name, literal) && match.accepts(readable(s.Name), name) {
			addrs = append(addrs, s.Addr)
		}
	}
	for _, addr := range p.unstatedCandidates(name) {
		if len(p.symbolsAt(addr)) > 0 || p.given[addr] != "" {
			continue
		}
		if made, ok := p.madeUpName(addr); ok && match.accepts(made.Value, name) {
			addrs = append(addrs, addr)
		}
	}
	slices.Sort(addrs)
	return slices.Compact(addrs)
}

// unstatedCandidates lists the addresses whose made-up name could be name. Most
// names rule that out, and are found without a pass over the code.
func (p *Program) unstatedCandidates(name string) []uint64 {
	if addr, ok := generatedAddress(name); ok {
		return []uint64{addr}
	}
	if strings.HasPrefix(name, thunkPrefix) || strings.HasPrefix(name, slotPrefix) || len(p.ImportsNamed(name, OrShort)) > 0 {
		return p.NamedAddresses()
	}
	return nil
}

// ImportsNamed lists the imports with a qualified name, or with another spelling that the match takes.
func (p *Program) ImportsNamed(name string, match Match) []int32 {
	var numbers []int32
	for i, imported := range p.Imports {
		number := int32(i + 1)
		qualified := p.ImportName(number)
		if match.accepts(qualified, name) || match != Qualified && (imported.Name == name || qualified[len(imported.Library)+len("::"):] == name) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// StatedNames lists the names of the symbols and imports as the file has them, and those that are given.
func (p *Program) StatedNames() []string {
	names := make([]string, 0, len(p.Symbols)+len(p.Imports))
	for _, s := range p.Symbols {
		names = append(names, s.Name)
	}
	for _, imported := range p.Imports {
		names = append(names, imported.Name)
	}
	return slices.AppendSeq(names, maps.Values(p.given))
}

// mangledPart returns text that any mangling of name holds, so that most symbols need no demangling.
func mangledPart(name string) string {
	for _, abbreviated := range []string{"operator", "allocator", "basic_", "string", "stream", " "} {
		if strings.Contains(ShortName(name), abbreviated) {
			return ""
		}
	}
	// Rust encodes the other letters of an identifier.
	const keptAsIs = "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return name[len(strings.TrimRight(name, keptAsIs)):]
}
