package target

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

var elfMachines = map[elf.Machine]string{
	elf.EM_386: X86, elf.EM_X86_64: AMD64, elf.EM_ARM: ARM, elf.EM_AARCH64: ARM64,
	elf.EM_MIPS: MIPS, elf.EM_MIPS_RS3_LE: MIPS, elf.EM_RISCV: RISCV,
	elf.EM_PPC: PowerPC, elf.EM_PPC64: PowerPC, elf.EM_QDSP6: Hexagon, elf.EM_68K: M68K,
	elf.EM_SPARC: "sparc", elf.EM_SPARC32PLUS: "sparc", elf.EM_SPARCV9: "sparc", elf.EM_SH: "sh", elf.EM_XTENSA: "xtensa",
	elf.EM_LOONGARCH: "loongarch", elf.EM_AVR: "avr", elf.EM_AVR32: "avr32", elf.EM_MSP430: "msp430", elf.EM_PARISC: "pa-risc",
	elf.EM_TRICORE: "tricore", elf.EM_V850: "v850", elf.EM_BPF: "bpf", elf.EM_S390: "s390",
}

// elfFile is an ELF file whose headers are widened to their 64-bit form.
type elfFile struct {
	*io.SectionReader
	elfLayout
	header elf.Header64
}

// elfLayout is what EI_CLASS and EI_DATA should state.
type elfLayout struct {
	wide  bool
	order binary.ByteOrder
}

// pick returns the size or offset that a field has in this layout.
func (l elfLayout) pick(narrow, wide uint64) uint64 {
	if l.wide {
		return wide
	}
	return narrow
}

func (l elfLayout) segmentSize() uint64 { return l.pick(32, 56) }
func (l elfLayout) sectionSize() uint64 { return l.pick(40, 64) }

func (t *Target) readELF(file *io.SectionReader) error {
	f, err := t.readELFHeader(file)
	if err != nil {
		return err
	}
	if elf.Type(f.header.Type) == elf.ET_CORE {
		return errors.New("is a core dump, not a program, library or object")
	}
	if t.Format, t.Architecture = ELF, elfMachines[elf.Machine(f.header.Machine)]; t.Architecture == "" {
		t.Architecture = fmt.Sprintf("elf-machine-%d", f.header.Machine)
	}
	segments, err := f.segments()
	if err != nil {
		return err
	}
	loads := slices.DeleteFunc(slices.Clone(segments), func(p elf.Prog64) bool { return elf.ProgType(p.Type) != elf.PT_LOAD })
	if len(loads) == 0 { // the sections are all that there is to load
		if f.header.Shnum > 0 && !holds(file, f.header.Shoff, uint64(f.header.Shnum)*uint64(f.header.Shentsize)) {
			return errTruncated
		}
		return nil
	}
	return t.checkSegments(f, segments, t.checkSections(f, loads))
}

// readELFHeader takes the layout under which the header makes sense, since Linux ignores the one that is stated.
func (t *Target) readELFHeader(file *io.SectionReader) (*elfFile, error) {
	var ident [elf.EI_NIDENT]byte
	if err := readAt(file, binary.LittleEndian, 0, &ident); err != nil {
		return nil, err
	}
	wide := elf.Class(ident[elf.EI_CLASS]) == elf.ELFCLASS64
	var order, other binary.ByteOrder = binary.LittleEndian, binary.BigEndian
	if elf.Data(ident[elf.EI_DATA]) == elf.ELFDATA2MSB {
		order, other = other, order
	}
	for _, layout := range []elfLayout{{wide, order}, {wide, other}, {!wide, order}, {!wide, other}} {
		if f := (&elfFile{SectionReader: file, elfLayout: layout}); f.readHeader() == nil && f.makesSense() {
			t.mendIdent(f)
			return f, nil
		}
	}
	f := &elfFile{SectionReader: file, elfLayout: elfLayout{wide, order}}
	return f, f.readHeader()
}

func (f *elfFile) makesSense() bool {
	if h := f.header; h.Phnum > 0 {
		return uint64(h.Phentsize) == f.segmentSize()
	}
	return uint64(f.header.Shentsize) == f.sectionSize()
}

func (t *Target) mendIdent(f *elfFile) {
	if class := f.pick(uint64(elf.ELFCLASS32), uint64(elf.ELFCLASS64)); uint64(f.header.Ident[elf.EI_CLASS]) != class {
		t.noteDamage("its EI_CLASS byte is false. It was read as %d-bit, as the rest of its header is", f.pick(32, 64))
		t.mend(f, elf.EI_CLASS, 1, class)
	}
	data, name := elf.ELFDATA2LSB, "little"
	if f.order == binary.BigEndian {
		data, name = elf.ELFDATA2MSB, "big"
	}
	if elf.Data(f.header.Ident[elf.EI_DATA]) != data {
		t.noteDamage("its EI_DATA byte is false. It was read as %s-endian, as the rest of its header is", name)
		t.mend(f, elf.EI_DATA, 1, uint64(data))
	}
}

// checkSegments tells a file that was cut short from one that overstates a segment. The second
// kind still has its sections, or never had any and lacks only a part of its last page.
func (t *Target) checkSegments(f *elfFile, segments []elf.Prog64, hasSections bool) error {
	const page = 4096
	size, overstated := uint64(f.Size()), false
	for i, p := range segments {
		if elf.ProgType(p.Type) != elf.PT_LOAD || p.Filesz == 0 || holds(f.SectionReader, p.Off, p.Filesz) {
			continue
		}
		if p.Off >= size || !hasSections && (f.header.Shnum > 0 || p.Filesz > size-p.Off+(-size%page)) {
			return errTruncated
		}
		t.mend(f, f.header.Phoff+uint64(i)*uint64(f.header.Phentsize)+f.pick(16, 32), f.pick(4, 8), size-p.Off)
		overstated = true
	}
	if overstated {
		t.noteDamage("a segment runs past the end of the file. Only the bytes that are there were read")
	}
	return nil
}

func (f *elfFile) readHeader() error {
	if f.wide {
		return readAt(f.SectionReader, f.order, 0, &f.header)
	}
	var h elf.Header32
	err := readAt(f.SectionReader, f.order, 0, &h)
	f.header = elf.Header64{
		Ident: h.Ident, Type: h.Type, Machine: h.Machine, Entry: uint64(h.Entry), Phoff: uint64(h.Phoff), Phentsize: h.Phentsize, Phnum: h.Phnum,
		Shoff: uint64(h.Shoff), Shentsize: h.Shentsize, Shnum: h.Shnum, Shstrndx: h.Shstrndx,
	}
	return err
}

func (f *elfFile) segments() (all []elf.Prog64, err error) {
	all = make([]elf.Prog64, f.header.Phnum)
	for i := 0; i < len(all) && err == nil; i++ {
		offset := f.header.Phoff + uint64(i)*uint64(f.header.Phentsize)
		if f.wide {
			err = readAt(f.SectionReader, f.order, offset, &all[i])
			continue
		}
		var p elf.Prog32
		err = readAt(f.SectionReader, f.order, offset, &p)
		all[i] = elf.Prog64{Type: p.Type, Flags: p.Flags, Off: uint64(p.Off), Vaddr: uint64(p.Vaddr), Filesz: uint64(p.Filesz)}
	}
	return all, err
}

// sections reads the first count section headers, or returns nil if the file lacks them.
func (f *elfFile) sections(count uint64) []elf.Section64 {
	if count == 0 || count > uint64(f.Size())/f.sectionSize() {
		return nil
	}
	all := make([]elf.Section64, count)
	if f.wide {
		if readAt(f.SectionReader, f.order, f.header.Shoff, all) != nil {
			return nil
		}
		return all
	}
	narrow := make([]elf.Section32, count)
	if readAt(f.SectionReader, f.order, f.header.Shoff, narrow) != nil {
		return nil
	}
	for i, s := range narrow {
		all[i] = elf.Section64{Name: s.Name, Type: s.Type, Flags: uint64(s.Flags), Addr: uint64(s.Addr), Off: uint64(s.Off), Size: uint64(s.Size), Link: s.Link}
	}
	return all
}
