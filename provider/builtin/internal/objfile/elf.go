package objfile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/rea-conform/rea/provider/builtin/internal/risc"
)

// Where Ghidra loads an ELF file that asks for address 0.
const (
	defaultBase32 = 0x10000
	defaultBase64 = 0x100000
)

// elfFile holds the headers, widened to their 64-bit form.
type elfFile struct {
	header   elf.Header64
	segments []elf.Prog64
	sections []elf.Section64
	// slide is added to every address in the file.
	slide uint64
}

func openELF(r *reader) {
	f := new(elfFile)
	f.readHeaders(r)
	for i, p := range f.loads() {
		if i == 0 || p.Vaddr < r.Base {
			r.Base = p.Vaddr
		}
	}
	if r.Base == 0 && elf.Type(f.header.Type) != elf.ET_EXEC {
		if f.slide = defaultBase32; r.PointerSize == 8 {
			f.slide = defaultBase64
		}
		r.Base = f.slide
	}
	if f.unlinked() {
		r.NoCode = unlinkedObject
		f.layOutSections()
	} else {
		r.Scannable = f.scannable()
	}
	f.addSections(r)
	f.addSegments(r)
	r.readTables = f.readTables
}

const unlinkedObject = "this is an object file that has not been linked, so the addresses in its instructions are not filled in."

func (f *elfFile) unlinked() bool { return elf.Type(f.header.Type) == elf.ET_REL }

func (f *elfFile) loads() []elf.Prog64 {
	return slices.DeleteFunc(slices.Clone(f.segments), func(p elf.Prog64) bool { return elf.ProgType(p.Type) != elf.PT_LOAD })
}

func (f *elfFile) readHeaders(r *reader) {
	ident := r.slice("the ELF header", r.File, 0, elf.EI_NIDENT)
	if elf.Data(ident[elf.EI_DATA]) == elf.ELFDATA2MSB {
		r.Order = binary.BigEndian
	}
	if r.PointerSize = 4; elf.Class(ident[elf.EI_CLASS]) == elf.ELFCLASS64 {
		r.PointerSize = 8
	}
	c, h := r.cursor("the ELF header", r.File, elf.EI_NIDENT), &f.header
	h.Type, h.Machine, h.Version, h.Entry, h.Phoff, h.Shoff = c.u16(), c.u16(), c.u32(), c.word(), c.word(), c.word()
	h.Flags, h.Ehsize, h.Phentsize, h.Phnum, h.Shentsize, h.Shnum, h.Shstrndx = c.u32(), c.u16(), c.u16(), c.u16(), c.u16(), c.u16(), c.u16()

	for i := range uint64(h.Phnum) {
		r.spend(32)
		f.segments = append(f.segments, readELFSegment(r.cursor("the program header table", r.File, h.Phoff+i*uint64(h.Phentsize))))
	}
	if h.Shoff == 0 {
		return
	}
	// A count that does not fit the header is in the first section.
	for i, count := uint64(0), max(uint64(h.Shnum), 1); i < count; i++ {
		r.spend(64)
		c := r.cursor("the section header table", r.File, h.Shoff+i*uint64(h.Shentsize))
		f.sections = append(f.sections, elf.Section64{
			Name: c.u32(), Type: c.u32(), Flags: c.word(), Addr: c.word(), Off: c.word(),
			Size: c.word(), Link: c.u32(), Info: c.u32(), Addralign: c.word(), Entsize: c.word(),
		})
		if h.Shnum == 0 {
			count = f.sections[0].Size
		}
	}
}

func readELFSegment(c cursor) (p elf.Prog64) {
	p.Type = c.u32()
	if c.PointerSize == 8 {
		p.Flags = c.u32()
	}
	p.Off, p.Vaddr, p.Paddr, p.Filesz, p.Memsz = c.word(), c.word(), c.word(), c.word(), c.word()
	if c.PointerSize == 4 {
		p.Flags = c.u32()
	}
	return p
}

// layOutSections gives addresses to the sections of an unlinked object.
func (f *elfFile) layOutSections() {
	var next uint64
	for i := range f.sections {
		if s := &f.sections[i]; elf.SectionFlag(s.Flags)&elf.SHF_ALLOC != 0 {
			if bits.OnesCount64(s.Addralign) == 1 {
				next += -next & (s.Addralign - 1)
			}
			s.Addr, next = next, next+s.Size
		}
	}
}

// contents returns the bytes of the section with the given index, if there is one.
func (f *elfFile) contents(r *reader, what string, index uint32) []byte {
	if index == 0 || uint64(index) >= uint64(len(f.sections)) || elf.SectionType(f.sections[index].Type) == elf.SHT_NOBITS {
		return nil
	}
	return r.slice(what, r.File, f.sections[index].Off, f.sections[index].Size)
}

func (f *elfFile) addSections(r *reader) {
	namesIndex := uint32(f.header.Shstrndx)
	if elf.SectionIndex(namesIndex) == elf.SHN_XINDEX && len(f.sections) > 0 {
		namesIndex = f.sections[0].Link
	}
	names := f.contents(r, "the table of section names", namesIndex)
	for _, s := range f.sections {
		flags, stored := elf.SectionFlag(s.Flags), s.Size
		if elf.SectionType(s.Type) == elf.SHT_NOBITS {
			stored = 0
		}
		if flags&elf.SHF_ALLOC == 0 || flags&elf.SHF_TLS != 0 && stored == 0 {
			if namesDWARF(names[min(uint64(s.Name), uint64(len(names))):]) {
				r.DWARFBytes = stored
			}
			continue
		}
		name := r.name(names, uint64(s.Name))
		r.addSection(Section{
			Name: name, Addr: s.Addr + f.slide, Size: s.Size, Offset: s.Off, Role: elfRole(name, s),
			Readable: true, Writable: flags&elf.SHF_WRITE != 0, Executable: flags&elf.SHF_EXECINSTR != 0,
		}, stored)
	}
	r.settleSections()
}

// namesDWARF reports whether a section's name, and whatever follows it, is that of DWARF's main table.
func namesDWARF(name []byte) bool {
	return bytes.HasPrefix(name, []byte(".debug_info")) || bytes.HasPrefix(name, []byte(".zdebug_info"))
}

func elfRole(name string, s elf.Section64) Role {
	executable := elf.SectionFlag(s.Flags)&elf.SHF_EXECINSTR != 0
	switch kind := elf.SectionType(s.Type); {
	case executable && (strings.HasPrefix(name, ".plt") || name == ".iplt"):
		return Stubs
	case executable:
		return Code
	case name == ".got" || name == ".got.plt":
		return Slots
	case kind == elf.SHT_STRTAB || name == ".interp" || strings.HasSuffix(name, ".gopclntab"):
		return Names
	case strings.HasPrefix(name, ".eh_frame") || name == ".gcc_except_table":
		return Opaque
	case kind == elf.SHT_PROGBITS || kind == elf.SHT_NOBITS || kind >= elf.SHT_INIT_ARRAY && kind <= elf.SHT_PREINIT_ARRAY:
		return Data
	}
	return Opaque
}

func (f *elfFile) addSegments(r *reader) {
	sections := slices.Clip(r.Sections)
	for i, p := range f.segments {
		if elf.ProgType(p.Type) == elf.PT_GNU_RELRO {
			r.Sealed = Extent{Start: p.Vaddr + f.slide, Size: p.Memsz}
		}
		if elf.ProgType(p.Type) != elf.PT_LOAD {
			continue
		}
		flags := elf.ProgFlag(p.Flags)
		segment := Section{
			Name: fmt.Sprintf("segment_%d", i), Addr: p.Vaddr + f.slide, Size: p.Memsz, Offset: p.Off,
			Readable: flags&elf.PF_R != 0, Writable: flags&elf.PF_W != 0, Executable: flags&elf.PF_X != 0,
		}
		if segment.Executable {
			segment.Role = Mixed
		}
		r.addSegment(segment, p.Filesz, sections)
	}
}

// scannable returns the instruction set that all the file's code is in, if package risc knows it.
func (f *elfFile) scannable() risc.Arch {
	const (
		mipsCompressed = 0x06000000 // EF_MIPS_ARCH_ASE_M16 and EF_MIPS_MICROMIPS
		mipsRelease6   = 9          // in the top four bits of the flags
		powerVLE       = 0x10000000 // SHF_PPC_VLE and PF_PPC_VLE
	)
	switch elf.Machine(f.header.Machine) {
	case elf.EM_MIPS:
		if f.header.Flags&mipsCompressed == 0 && f.header.Flags>>28 < mipsRelease6 {
			return risc.MIPS
		}
	case elf.EM_PPC, elf.EM_PPC64:
		if !slices.ContainsFunc(f.sections, func(s elf.Section64) bool { return s.Flags&powerVLE != 0 }) &&
			!slices.ContainsFunc(f.segments, func(p elf.Prog64) bool { return p.Flags&powerVLE != 0 }) {
			return risc.PowerPC
		}
	case elf.EM_RISCV:
		return risc.RISCV
	}
	return 0
}
