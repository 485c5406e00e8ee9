package risc

import (
	"encoding/binary"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
)

func decodePowerPC(code []byte, order binary.ByteOrder, pc uint64, wide bool) (in inst) {
	switch word := order.Uint32(code); {
	case wide && word == 0: // a traceback table follows the code
	case wide && word>>26 == 1: // a prefix changes what the next word means
		in = inst{size: min(8, len(code)), writes: all}
	default:
		in = decodePowerPCWord(word, pc)
		in.size = 4
	}
	return in
}

func decodePowerPCWord(word uint32, pc uint64) inst {
	op, rt, ra, offset := word>>26, field(word, 21, 5), field(word, 16, 5), signed(word, 16)
	extended, always, links := field(word, 1, 10), rt&0x14 == 0x14, word&1 == 1
	updated := registers(op&1) << ra // an odd load or store also writes its base
	switch op {
	case 16: // bc
		return branchPowerPC(word, pc, offset&^3, always)
	case 18: // b
		return branchPowerPC(word, pc, signed(word, 26)&^3, true)
	case 19:
		if extended == 16 && !always && !links { // a conditional return
			return inst{}
		}
	case 15:
		if ra == 0 { // lis
			return inst{sets: rt, value: offset << 16, absolute: true}
		}
		return inst{writes: only(rt)}
	case 14: // addi
		return lowerHalf(disasm.Address, ra, offset, only(rt))
	case 32, 33, 34, 35, 40, 41, 42, 43: // loads
		return lowerHalf(disasm.Read, ra, offset, only(rt)|updated)
	case 48, 49, 50, 51: // floating-point loads
		return lowerHalf(disasm.Read, ra, offset, updated)
	case 36, 37, 38, 39, 44, 45, 52, 53, 54, 55: // stores
		return lowerHalf(disasm.Write, ra, offset, updated)
	case 58: // ld, ldu, lwa
		return lowerHalf(disasm.Read, ra, offset&^3, only(rt)|registers(word&1)<<ra)
	case 62: // std, stdu
		return lowerHalf(disasm.Write, ra, offset&^3, registers(word&1)<<ra)
	case 7, 8, 12, 13: // arithmetic with a constant
		return inst{writes: only(rt)}
	case 20, 21, 23, 24, 25, 26, 27, 28, 29, 30: // rotations, and logic with a constant
		return inst{writes: only(ra)}
	case 10, 11, 59, 63: // comparisons, floating point
		return inst{}
	case 31:
		switch extended {
		case 4, 68, 276, 533, 597: // traps, and loads of several registers
		default:
			return inst{writes: only(rt) | only(ra)}
		}
	}
	return inst{writes: all}
}

func branchPowerPC(word uint32, pc, offset uint64, always bool) inst {
	in := inst{flow: disasm.Jump, value: offset, absolute: word&2 != 0, writes: all}
	if !in.absolute {
		in.value += pc
	}
	switch links := word&1 == 1; {
	case links && (in.value == pc+4 || word>>26 == 16 && always): // it only reads the pc
		in.flow = disasm.Next
	case links:
		in.flow = disasm.Call
	case !always:
		in.flow, in.writes = disasm.Branch, 0
	}
	return in
}

// IsLocalEntry reports whether addr is where 64-bit PowerPC code enters the
// function at entry from within the file: past the two instructions that set r2.
func (s Scanner) IsLocalEntry(addr, entry uint64, code []byte) bool {
	const addisR2R12, lisR2, addiR2R2 = 0x3c4c, 0x3c40, 0x3842
	if s.Arch != PowerPC || !s.Wide || addr != entry+8 || len(code) < 8 {
		return false
	}
	first := s.Order.Uint32(code) >> 16
	return (first == addisR2R12 || first == lisR2) && s.Order.Uint32(code[4:])>>16 == addiR2R2
}
