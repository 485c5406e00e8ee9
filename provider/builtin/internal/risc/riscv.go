package risc

import (
	"encoding/binary"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
)

// Instructions are little-endian, whatever the order of the data.
func decodeRISCV(code []byte, pc uint64, wide bool) (in inst) {
	switch {
	case len(code) < 2 || pc%2 != 0:
	case code[0]&3 != 3:
		in = decodeCompressed(uint32(binary.LittleEndian.Uint16(code)), pc, wide)
		in.size = 2
	case code[0]&31 != 31 && len(code) >= 4:
		in = decodeRISCVWord(binary.LittleEndian.Uint32(code), pc)
		in.size = 4
	}
	return in
}

func jumpOrCall(link uint32) disasm.Flow {
	if link == 0 {
		return disasm.Jump
	}
	return disasm.Call
}

func decodeRISCVWord(w uint32, pc uint64) inst {
	rd, function, rs1, offset := field(w, 7, 5), field(w, 12, 3), field(w, 15, 5), signed(w>>20, 12)
	scalar := function >= 1 && function <= 4 // the other widths are of vectors, which take no offset
	switch op := w & 0x7f; {
	case op == 0x37: // lui
		return inst{sets: rd, value: signed(w&^0xfff, 32), absolute: true}
	case op == 0x17: // auipc
		return inst{sets: rd, value: pc + signed(w&^0xfff, 32)}
	case op == 0x6f: // jal
		offset = signed(w>>31<<20|field(w, 12, 8)<<12|field(w, 20, 1)<<11|field(w, 21, 10)<<1, 21)
		return inst{flow: jumpOrCall(rd), value: pc + offset, writes: all}
	case op == 0x67: // jalr
		return inst{flow: jumpOrCall(rd), based: true, base: rs1, value: offset, writes: all}
	case op == 0x63 && function&6 != 2: // branches
		offset = signed(w>>31<<12|field(w, 7, 1)<<11|field(w, 25, 6)<<5|field(w, 8, 4)<<1, 13)
		return inst{flow: disasm.Branch, value: pc + offset}
	case op == 0x13 && function == 0: // addi
		return lowerHalf(disasm.Address, rs1, offset, only(rd))
	case op == 0x03: // loads
		return lowerHalf(disasm.Read, rs1, offset, only(rd))
	case op == 0x07 && scalar: // floating-point loads
		return lowerHalf(disasm.Read, rs1, offset, 0)
	case op == 0x23 || op == 0x27 && scalar: // stores
		return lowerHalf(disasm.Write, rs1, signed(w>>25<<5|rd, 12), 0)
	case op == 0x13 || op == 0x1b || op == 0x2f || op == 0x33 || op == 0x3b || op == 0x53: // arithmetic, atomics, floating point
		return inst{writes: only(rd)}
	}
	return inst{writes: all}
}

// A linker never puts the lower half of an address in a compressed instruction.
func decodeCompressed(w uint32, pc uint64, wide bool) inst {
	rd := field(w, 7, 5)
	// In octal, the quadrant and then the function.
	switch op := w&3<<3 | w>>13; {
	case op == 0o15 || op == 0o11 && !wide: // c.j, c.jal
		offset := field(w, 12, 1)<<11 | field(w, 8, 1)<<10 | field(w, 9, 2)<<8 | field(w, 6, 1)<<7 |
			field(w, 7, 1)<<6 | field(w, 2, 1)<<5 | field(w, 11, 1)<<4 | field(w, 3, 3)<<1
		return inst{flow: jumpOrCall(op ^ 0o15), value: pc + signed(offset, 12), writes: all}
	case op == 0o16 || op == 0o17: // c.beqz, c.bnez
		offset := field(w, 12, 1)<<8 | field(w, 5, 2)<<6 | field(w, 2, 1)<<5 | field(w, 10, 2)<<3 | field(w, 3, 2)<<1
		return inst{flow: disasm.Branch, value: pc + signed(offset, 9)}
	case op == 0o13 && rd != 2: // c.lui
		return inst{sets: rd, value: signed(field(w, 12, 1)<<5|field(w, 2, 5), 6) << 12, absolute: true}
	case op <= 0o03 && w != 0: // c.addi4spn, loads
		return inst{writes: only(8 + field(w, 2, 3))}
	case op == 0o14: // arithmetic
		return inst{writes: only(8 + rd&7)}
	case op >= 0o10 && op <= 0o13 || op >= 0o20 && op <= 0o23 || op == 0o24 && field(w, 2, 5) != 0: // constants, shifts, loads from the stack, c.mv, c.add
		return inst{writes: only(rd)}
	case op >= 0o05 && op <= 0o07 || op >= 0o26: // stores
		return inst{}
	}
	return inst{writes: all}
}
