// Package objfile reads what an ELF, Mach-O or PE file states about itself.
//
// It takes its structures and constants from debug/elf, debug/macho and
// debug/pe, but walks the tables in place. Those packages' readers, and
// debug/gosym, are not hardened: they copy every name, so a small file whose
// symbols all share one long name costs gigabytes.
package objfile

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/risc"
)

// Image is a file as it would lie in memory. Nothing changes it once it is open.
type Image struct {
	Format      string // target.ELF, target.MachO, target.PE or target.Raw
	Arch        disasm.Arch
	Order       binary.ByteOrder
	PointerSize int
	Base        uint64
	Sections    []Section // ascending and disjoint
	// NoCode, if not empty, says why the code cannot be disassembled.
	NoCode string
	// Scannable is set if, even so, the references in the code can be found.
	Scannable risc.Arch
	File      []byte
	// Sealed is the memory that the loader makes read-only once it has filled in the addresses.
	Sealed Extent
	// DWARFBytes is the size of the debug information that describes types and functions, as stored.
	DWARFBytes uint64

	readTables func(*tableReader)
}

// Role says what a section holds.
type Role uint8

// The roles.
const (
	Data     Role = iota
	Slots         // addresses that the loader fills in and the program leaves alone
	Names         // headers and string tables: text, but no program data
	Literals      // nothing but NUL-terminated strings
	Opaque        // tables for the loader or the unwinder
	Code
	Stubs // code that only jumps through slots
	Mixed // code and data, with no section table to tell them apart
)

// IsCode reports whether a section with the role is meant for instructions.
func (r Role) IsCode() bool { return r >= Code }

// Section is a named range of memory.
type Section struct {
	Name                           string
	Addr, Size                     uint64
	Bytes                          []byte // nil if uninitialised, else Size long
	Offset                         uint64 // of Bytes in the file
	Readable, Writable, Executable bool
	Role                           Role
}

// End is the address after the section.
func (s *Section) End() uint64 { return s.Addr + s.Size }

// HoldsCode reports whether the section has instructions in it.
func (s *Section) HoldsCode() bool { return s != nil && s.Role.IsCode() && s.Bytes != nil }

var decodable = map[string]disasm.Arch{target.X86: disasm.X86, target.AMD64: disasm.AMD64, target.ARM64: disasm.ARM64}

// Open reads the headers of an image: a whole file, or one slice of a universal
// Mach-O. The image keeps file, which must not change.
func Open(file []byte, id target.Target) (_ *Image, err error) {
	defer catchDamage(&err)
	image := &Image{Format: id.Format, Arch: decodable[id.Processor()], Order: binary.LittleEndian, File: file}
	if image.Arch == 0 {
		image.NoCode = "it disassembles x86, x86_64 and arm64, and this is " + id.Architecture + " code."
	}
	r := newReader(image)
	switch id.Format {
	case target.ELF:
		openELF(r)
	case target.MachO, target.MachOUniversal:
		image.Format = target.MachO
		openMachO(r)
	case target.PE:
		openPE(r)
	default:
		openRaw(r, id)
	}
	image.settleSections()
	return image, nil
}

// addSection adds a section whose first stored bytes come from the file.
func (r *reader) addSection(s Section, stored uint64) {
	if s.End() < s.Addr {
		damaged("section %.40q runs past the end of the address space", s.Name)
	}
	if stored = min(stored, s.Size); stored > 0 {
		loaded := s
		loaded.Size, loaded.Bytes = stored, r.slice("a section", r.File, s.Offset, stored)
		r.spend(stored)
		r.Sections = append(r.Sections, loaded)
	}
	if s.Size > stored {
		s.Addr, s.Size, s.Offset = s.Addr+stored, s.Size-stored, 0
		r.Sections = append(r.Sections, s)
	}
}

// addSegment adds the part of a segment that lies before its first section,
// which is all of it if it has none. The sections must be settled.
func (r *reader) addSegment(segment Section, stored uint64, sections []Section) {
	next := sort.Search(len(sections), func(i int) bool { return sections[i].End() > segment.Addr })
	if next < len(sections) && sections[next].Addr < segment.End() {
		segment.Size = max(sections[next].Addr, segment.Addr) - segment.Addr
		segment.Role = Names
	}
	r.addSection(segment, stored)
}

// settleSections sorts the sections and gives any overlap to the earlier one.
func (m *Image) settleSections() {
	slices.SortStableFunc(m.Sections, func(a, b Section) int { return cmp.Compare(a.Addr, b.Addr) })
	kept, end := m.Sections[:0], uint64(0)
	for _, s := range m.Sections {
		if s.End() <= end {
			continue
		}
		if s.Addr < end {
			overlap := end - s.Addr
			s.Addr, s.Size = end, s.Size-overlap
			if s.Bytes != nil {
				s.Bytes, s.Offset = s.Bytes[overlap:], s.Offset+overlap
			}
		}
		kept, end = append(kept, s), s.End()
	}
	m.Sections = kept
}

// SectionAt returns the section that holds addr, or nil.
func (m *Image) SectionAt(addr uint64) *Section {
	i := sort.Search(len(m.Sections), func(i int) bool { return m.Sections[i].End() > addr })
	if i == len(m.Sections) || m.Sections[i].Addr > addr {
		return nil
	}
	return &m.Sections[i]
}

// At returns the file's bytes from addr to the end of its section.
func (m *Image) At(addr uint64) []byte {
	s := m.SectionAt(addr)
	if s == nil || s.Bytes == nil {
		return nil
	}
	return s.Bytes[addr-s.Addr:]
}

// Word reads a pointer-sized value from the start of b, which must hold one.
func (m *Image) Word(b []byte) uint64 {
	if m.PointerSize == 8 {
		return m.Order.Uint64(b)
	}
	return uint64(m.Order.Uint32(b))
}

func (m *Image) sectionNamed(names ...string) *Section {
	for i := range m.Sections {
		if s := &m.Sections[i]; s.Bytes != nil && slices.Contains(names, s.Name) {
			return s
		}
	}
	return nil
}
