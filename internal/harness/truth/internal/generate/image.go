package generate

import (
	"cmp"
	debugelf "debug/elf"
	debugmacho "debug/macho"
	debugpe "debug/pe"
	"slices"
	"strings"

	"github.com/rea-conform/rea/internal/harness/truth"
)

// image is what the standard library reads of an unstripped binary. The product's readers play no part.
type image struct {
	base             truth.Address
	symbols          []symbol
	constants        []byte
	imports, exports []truth.Symbol
}

type symbol struct {
	name string
	truth.Extent
}

func readImage(format, path string) (*image, error) {
	return map[string]func(string) (*image, error){elf: readELF, pe: readPE, macho: readMachO}[format](path)
}

func (m *image) addSymbol(name string, start, end uint64) {
	m.symbols = append(m.symbols, symbol{name, truth.Extent{Start: truth.Address(start), End: truth.Address(end)}})
}

// endAtNext ends each symbol where the next starts, for a format that has no sizes.
func (m *image) endAtNext() {
	slices.SortStableFunc(m.symbols, func(a, b symbol) int { return cmp.Compare(a.Start, b.Start) })
	for i := range m.symbols {
		s := &m.symbols[i]
		if next := slices.IndexFunc(m.symbols[i:], func(other symbol) bool { return other.Start > s.Start }); next >= 0 {
			s.End = min(s.End, m.symbols[i+next].Start)
		}
	}
}

func (m *image) addConstants(read func() ([]byte, error)) error {
	data, err := read()
	m.constants = append(m.constants, data...)
	return err
}

func readELF(path string) (*image, error) {
	f, err := debugelf.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m := &image{base: truth.Address(f.Progs[slices.IndexFunc(f.Progs, func(p *debugelf.Prog) bool { return p.Type == debugelf.PT_LOAD })].Vaddr)}
	symbols, err := f.Symbols()
	if err != nil {
		return nil, err
	}
	for _, s := range symbols {
		if s.Section != debugelf.SHN_UNDEF && debugelf.ST_TYPE(s.Info) != debugelf.STT_FILE {
			m.addSymbol(s.Name, s.Value, s.Value+s.Size)
		}
	}
	if symbols, err = f.DynamicSymbols(); err != nil {
		return nil, err
	}
	for _, s := range symbols {
		if s.Section == debugelf.SHN_UNDEF {
			m.imports = append(m.imports, truth.Symbol{Name: s.Name, Library: s.Library})
		} else if debugelf.ST_BIND(s.Info) != debugelf.STB_LOCAL {
			m.exports = append(m.exports, truth.Symbol{Name: s.Name, Address: truth.Address(s.Value)})
		}
	}
	return m, m.addConstants(f.Section(".rodata").Data)
}

// readPE leaves the exports out, since debug/pe does not read them.
func readPE(path string) (*image, error) {
	f, err := debugpe.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	base := f.OptionalHeader.(*debugpe.OptionalHeader64).ImageBase
	m := &image{base: truth.Address(base)}
	for _, s := range f.Symbols {
		if s.SectionNumber > 0 {
			in := f.Sections[s.SectionNumber-1]
			start := base + uint64(in.VirtualAddress)
			m.addSymbol(s.Name, start+uint64(s.Value), start+uint64(in.VirtualSize))
		}
	}
	m.endAtNext()
	imports, err := f.ImportedSymbols()
	if err != nil {
		return nil, err
	}
	for _, imported := range imports {
		name, library, _ := strings.Cut(imported, ":")
		m.imports = append(m.imports, truth.Symbol{Name: name, Library: library})
	}
	return m, m.addConstants(f.Section(".rdata").Data)
}

func readMachO(path string) (*image, error) {
	const external, private = 0x01, 0x10 // N_EXT and N_PEXT
	f, err := debugmacho.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	libraries, err := f.ImportedLibraries()
	if err != nil {
		return nil, err
	}
	m := &image{base: truth.Address(f.Segment("__TEXT").Addr)}
	for _, s := range f.Symtab.Syms {
		if s.Sect == 0 {
			m.imports = append(m.imports, truth.Symbol{Name: s.Name, Library: libraries[s.Desc>>8-1]})
			continue
		}
		in := f.Sections[s.Sect-1]
		m.addSymbol(s.Name, s.Value, in.Addr+in.Size)
		if s.Type&(external|private) == external {
			m.exports = append(m.exports, truth.Symbol{Name: s.Name, Address: truth.Address(s.Value)})
		}
	}
	m.endAtNext()
	for _, s := range f.Sections {
		if s.Seg == "__TEXT" && slices.Contains([]string{"__cstring", "__ustring", "__const"}, s.Name) {
			if err := m.addConstants(s.Data); err != nil {
				return nil, err
			}
		}
	}
	return m, nil
}
