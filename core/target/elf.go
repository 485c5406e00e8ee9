package target

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
)

var elfMachines = map[elf.Machine]string{
	elf.EM_386: X86, elf.EM_X86_64: AMD64, elf.EM_ARM: ARM, elf.EM_AARCH64: ARM64,
	elf.EM_MIPS: MIPS, elf.EM_MIPS_RS3_LE: MIPS, elf.EM_RISCV: RISCV,
	elf.EM_PPC: PowerPC, elf.EM_PPC64: PowerPC, elf.EM_QDSP6: Hexagon,
}

func (t *Target) readELF(file *io.SectionReader) error {
	var order binary.ByteOrder = binary.LittleEndian
	var ident [elf.EI_NIDENT]byte
	if err := readAt(file, order, 0, &ident); err != nil {
		return err
	}
	if elf.Data(ident[elf.EI_DATA]) == elf.ELFDATA2MSB {
		order = binary.BigEndian
	}
	wide := elf.Class(ident[elf.EI_CLASS]) == elf.ELFCLASS64
	header, err := readELFHeader(file, order, wide)
	if err != nil {
		return err
	}
	if elf.Type(header.Type) == elf.ET_CORE {
		return errors.New("is a core dump, not a program, library or object")
	}
	if t.Format, t.Architecture = ELF, elfMachines[elf.Machine(header.Machine)]; t.Architecture == "" {
		return unsupportedProcessor(elf.Machine(header.Machine))
	}
	if header.Shnum > 0 && !holds(file, header.Shoff, uint64(header.Shnum)*uint64(header.Shentsize)) {
		return errTruncated
	}
	for i := range uint64(header.Phnum) {
		segment, err := readELFSegment(file, order, wide, header.Phoff+i*uint64(header.Phentsize))
		if err != nil || elf.ProgType(segment.Type) == elf.PT_LOAD && segment.Filesz > 0 && !holds(file, segment.Off, segment.Filesz) {
			return errTruncated
		}
	}
	return nil
}

func readELFHeader(file *io.SectionReader, order binary.ByteOrder, wide bool) (header elf.Header64, err error) {
	if wide {
		err = readAt(file, order, 0, &header)
		return header, err
	}
	var h elf.Header32
	err = readAt(file, order, 0, &h)
	return elf.Header64{
		Type: h.Type, Machine: h.Machine, Phoff: uint64(h.Phoff), Phentsize: h.Phentsize, Phnum: h.Phnum,
		Shoff: uint64(h.Shoff), Shentsize: h.Shentsize, Shnum: h.Shnum,
	}, err
}

func readELFSegment(file *io.SectionReader, order binary.ByteOrder, wide bool, offset uint64) (segment elf.Prog64, err error) {
	if wide {
		err = readAt(file, order, offset, &segment)
		return segment, err
	}
	var p elf.Prog32
	err = readAt(file, order, offset, &p)
	return elf.Prog64{Type: p.Type, Off: uint64(p.Off), Filesz: uint64(p.Filesz)}, err
}
