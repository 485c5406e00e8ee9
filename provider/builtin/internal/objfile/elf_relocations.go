//nolint:misspell // RELA is the name of a kind of relocation
package objfile

import (
	"debug/elf"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Packed relative relocations, which debug/elf does not name.
const (
	sectionRELR elf.SectionType = 19
	tagRELRSize elf.DynTag      = 35
	tagRELR     elf.DynTag      = 36
)

// relocationTypes are the relocations that put an address in a word.
type relocationTypes struct {
	relative uint32 // the addend, moved with the image
	absolute uint32 // a symbol plus the addend
	data     uint32 // a symbol, in the global offset table
	jump     uint32 // a symbol, in the slot of a stub
	resolved uint32 // what the function at the addend returns
}

// relocationTypes returns the types for the file's processor, if they are known.
func (t *elfTables) relocationTypes() (types relocationTypes, known bool) {
	const none, irelativePower, irelativeRISCV, jumpSlotMIPS = math.MaxUint32, 248, 58, 127
	wide := t.PointerSize == 8
	switch elf.Machine(t.header.Machine) {
	case elf.EM_386:
		types = relocationTypes{uint32(elf.R_386_RELATIVE), uint32(elf.R_386_32), uint32(elf.R_386_GLOB_DAT), uint32(elf.R_386_JMP_SLOT), uint32(elf.R_386_IRELATIVE)}
	case elf.EM_X86_64:
		types = relocationTypes{uint32(elf.R_X86_64_RELATIVE), uint32(elf.R_X86_64_64), uint32(elf.R_X86_64_GLOB_DAT), uint32(elf.R_X86_64_JMP_SLOT), uint32(elf.R_X86_64_IRELATIVE)}
	case elf.EM_AARCH64:
		types = relocationTypes{uint32(elf.R_AARCH64_RELATIVE), uint32(elf.R_AARCH64_ABS64), uint32(elf.R_AARCH64_GLOB_DAT), uint32(elf.R_AARCH64_JUMP_SLOT), uint32(elf.R_AARCH64_IRELATIVE)}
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
		return types, false
	}
	return types, true
}

var relocationSections = []elf.SectionType{elf.SHT_REL, elf.SHT_RELA, sectionRELR, sectionAndroidREL, sectionAndroidRELA, sectionAndroidRELR}

func (t *elfTables) readRelocations(kind elf.SectionType, table []byte) {
	switch kind {
	case sectionAndroidREL:
		kind, table = elf.SHT_REL, t.unpackAndroid(table, false)
	case sectionAndroidRELA:
		kind, table = elf.SHT_RELA, t.unpackAndroid(table, true)
	}
	t.spend(uint64(len(table)))
	c := t.cursor("a relocation table", table, 0)
	if kind == sectionRELR || kind == sectionAndroidRELR {
		t.readPackedRelocations(c)
		return
	}
	types, known := t.relocationTypes()
	if !known {
		return
	}
	copied := copyRelocations[elf.Machine(t.header.Machine)]
	mips := elf.Machine(t.header.Machine) == elf.EM_MIPS
	t.Pointers = slices.Grow(t.Pointers, len(table)/(3*t.PointerSize))
	for c.more() {
		addr, info := c.word()+t.slide, c.word()
		symbol, relocation := uint64(elf.R_SYM64(info)), elf.R_TYPE64(info)
		if t.PointerSize == 4 {
			symbol, relocation = uint64(elf.R_SYM32(uint32(info))), elf.R_TYPE32(uint32(info))
		} else if mips && t.Order == binary.LittleEndian { // the symbol comes first, then a byte for each type
			symbol, relocation = uint64(uint32(info)), bits.ReverseBytes32(uint32(info>>32))
		}
		if mips && symbol == 0 && relocation == types.absolute {
			relocation = types.relative
		}
		var addend uint64
		if kind == elf.SHT_RELA {
			addend = c.word()
		} else if b := t.At(addr); len(b) >= t.PointerSize && relocation != types.jump && relocation != types.data {
			addend = t.Word(b)
		}
		switch relocation {
		case types.relative:
			t.addPointer(Pointer{Addr: addr, Target: addend + t.slide})
		case types.resolved:
			t.addFunction(addend+t.slide, 0)
			t.addPointer(Pointer{Addr: addr, Target: addend + t.slide})
		case copied:
			t.copies = append(t.copies, addr)
		case types.absolute, types.data, types.jump:
			t.bind(Pointer{Addr: addr, Slot: relocation != types.absolute}, symbol, addend, relocation == types.jump)
		}
	}
}

func (t *elfTables) bind(p Pointer, symbol, addend uint64, called bool) {
	if symbol >= uint64(len(t.bindings)) {
		return
	}
	switch binding := t.bindings[symbol]; {
	case binding.Import != 0:
		p.Import = binding.Import
		t.addPointer(p)
		if called {
			t.Imports[binding.Import-1].Function = true
		}
	case binding.Target != 0:
		p.Target = binding.Target + addend
		t.addPointer(p)
	}
}

// readPackedRelocations reads addresses, each followed by bitmaps of the words after it.
func (t *elfTables) readPackedRelocations(c cursor) {
	size := uint64(t.PointerSize)
	for next := uint64(0); c.more(); {
		entry := c.word()
		if entry&1 == 0 {
			t.addRebased(entry+t.slide, t.slide)
			next = entry + t.slide + size
			continue
		}
		for bitmap := entry >> 1; bitmap != 0; bitmap &= bitmap - 1 {
			t.addRebased(next+uint64(bits.TrailingZeros64(bitmap))*size, t.slide)
		}
		next += (8*size - 1) * size
	}
}
