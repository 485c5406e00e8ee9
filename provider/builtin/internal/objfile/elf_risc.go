package objfile

import (
	"debug/elf"
	"math"
	"slices"

	"github.com/rea-conform/rea/provider/builtin/internal/risc"
)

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

// relocationTypes returns the types for the file's processor, if they are known.
func (t *elfTables) relocationTypes() (types relocationTypes, known bool) {
	const none, irelativePower, irelativeRISCV, jumpSlotMIPS = math.MaxUint32, 248, 58, 127
	wide := t.PointerSize == 8
	switch elf.Machine(t.header.Machine) {
	case elf.EM_MIPS:
		// The one type is relative if it names no symbol. A 64-bit file chains a second to it.
		types = relocationTypes{none, uint32(elf.R_MIPS_REL32), none, jumpSlotMIPS, none}
		if wide {
			types.absolute |= uint32(elf.R_MIPS_64) << 8
		}
	case elf.EM_PPC, elf.EM_PPC64:
		types = relocationTypes{uint32(elf.R_PPC_RELATIVE), uint32(elf.R_PPC_ADDR32), uint32(elf.R_PPC_GLOB_DAT), uint32(elf.R_PPC_JMP_SLOT), irelativePower}
		if wide {
			types.absolute = uint32(elf.R_PPC64_ADDR64)
		}
	case elf.EM_RISCV:
		types = relocationTypes{uint32(elf.R_RISCV_RELATIVE), uint32(elf.R_RISCV_32), none, uint32(elf.R_RISCV_JUMP_SLOT), irelativeRISCV}
		if wide {
			types.absolute = uint32(elf.R_RISCV_64)
		}
	default:
		types, known = elfRelocationTypes[t.Arch]
		return types, known
	}
	return types, true
}
