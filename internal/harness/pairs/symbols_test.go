package pairs

import (
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/builtin"
)

// symbols holds the names of each function, by its address as rea prints it.
type symbols map[string][]string

// copyNumber matches what compilers add to the name of a function that they specialise. It changes from build to build.
var copyNumber = regexp.MustCompile(`\.(isra|constprop|llvm|lto_priv)\.\d+|\.\d+$`)

func (s symbols) add(address uint64, name string) {
	s[result.FormatAddress(address)] = append(s[result.FormatAddress(address)], copyNumber.ReplaceAllString(name, ""))
}

// names returns a function that reports whether any of some names is among the symbols.
func (s symbols) names() func([]string) bool {
	all := map[string]bool{}
	for _, names := range s {
		for _, name := range names {
			all[name] = true
		}
	}
	return func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return all[name] })
	}
}

// readSymbols uses the standard library, and none of rea's readers.
func readSymbols(t testing.TB, path string) symbols {
	found := symbols{}
	if file, err := elf.Open(path); err == nil {
		defer file.Close()
		var base uint64
		if file.Type == elf.ET_DYN {
			base = map[elf.Class]uint64{elf.ELFCLASS32: 0x10000, elf.ELFCLASS64: 0x100000}[file.Class]
		}
		all, _ := file.Symbols()
		for _, s := range all {
			if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Section != elf.SHN_UNDEF {
				found.add(base+s.Value, s.Name)
			}
		}
	} else if file, err := macho.Open(path); err == nil && file.Symtab != nil {
		defer file.Close()
		for _, s := range file.Symtab.Syms {
			const debugging = 0xe0
			if s.Type&debugging == 0 && s.Sect > 0 && file.Sections[s.Sect-1].Name == "__text" && s.Value >= file.Sections[s.Sect-1].Addr {
				found.add(s.Value, s.Name)
			}
		}
	} else if file, err := pe.Open(path); err == nil {
		defer file.Close()
		readCOFF(file, found)
	}
	if len(found) == 0 {
		t.Fatalf("%s has no symbols of functions", path)
	}
	return found
}

func readCOFF(file *pe.File, into symbols) {
	var base uint64
	switch header := file.OptionalHeader.(type) {
	case *pe.OptionalHeader32:
		base = uint64(header.ImageBase)
	case *pe.OptionalHeader64:
		base = header.ImageBase
	}
	imported, _ := file.ImportedSymbols()
	for _, s := range file.Symbols {
		const function = 0x20
		isStub := slices.ContainsFunc(imported, func(name string) bool {
			return strings.HasPrefix(name, s.Name+":") || strings.HasPrefix("_"+name, s.Name+":")
		})
		if s.Type == function && s.SectionNumber > 0 && !isStub {
			into.add(base+uint64(file.Sections[s.SectionNumber-1].VirtualAddress+s.Value), s.Name)
		}
	}
}

// open returns a session of the built-in provider, which holds nothing that needs closing, and the handle of each file.
func open(t testing.TB, paths ...string) (s *session.Session, handles []string) {
	s = session.New(session.Config{Providers: []session.Registration{{ID: builtin.ID, Provider: builtin.New()}}})
	for _, path := range paths {
		opened, err := s.Open(t.Context(), session.OpenRequest{Path: path})
		testenv.Must(t, err)
		handles = append(handles, opened.Handle)
	}
	return s, handles
}

func compare(t testing.TB, older, newer string, all bool) (c workflow.BinaryComparison) {
	s, handles := open(t, older, newer)
	record, err := s.CompareBinaries(t.Context(), canon.MustMarshal(ops.CompareParams{Old: handles[0], New: handles[1], All: all}))
	testenv.Must(t, err)
	testenv.Must(t, record.Result.Decode(&c))
	return c
}
