package risc

import "github.com/rea-conform/rea/provider/builtin/internal/disasm"

func decodeMIPS(word uint32, pc uint64) inst {
	const gp = 28
	op, rs, rt, rd, offset := word>>26, field(word, 21, 5), field(word, 16, 5), field(word, 11, 5), signed(word, 16)
	branch := inst{flow: disasm.Branch, value: pc + 4 + offset<<2}
	// A "likely" branch skips its delay slot unless it is taken.
	likely := inst{flow: disasm.Branch, value: branch.value, writesLater: all}
	jump := inst{flow: disasm.Jump, value: branch.value, writesLater: all}
	switch op {
	case 0:
		switch word & 63 {
		case 8, 9: // jr, jalr
			return inst{writes: only(rd), writesLater: all}
		case 12, 13: // syscall, break
			return inst{writes: all}
		}
		return inst{writes: only(rd)}
	case 1:
		switch {
		case rt == 1 && rs == 0: // bgez zero
			return jump
		case rt <= 1: // bltz, bgez
			return branch
		case rt <= 3:
			return likely
		case rt >= 16 && rt <= 19 && offset != 1 && (rs != 0 || rt&1 == 1): // bal and its kin, unless they only read the pc
			return inst{flow: disasm.Call, value: branch.value, writes: only(31), writesLater: all}
		}
		return inst{writes: all, writesLater: all}
	case 2, 3: // j, jal
		jump.value, jump.absolute = (pc+4)>>28<<28|uint64(field(word, 0, 26))<<2, true
		if op == 3 {
			jump.flow, jump.writes = disasm.Call, only(31)
		}
		return jump
	case 4, 5, 6, 7: // beq, bne, blez, bgtz
		if op == 4 && rs == rt {
			return jump
		}
		return branch
	case 20, 21, 22, 23:
		return likely
	case 17: // the floating-point unit
		switch {
		case rs < 8: // moves
			return inst{writes: only(rt)}
		case rs == 8 && rt&2 != 0:
			return likely
		case rs == 8:
			return branch
		}
		return inst{}
	case 15: // lui
		if rt == gp { // the pair may be a distance, to be added to the function's address
			return inst{writes: only(gp)}
		}
		return inst{sets: rt, value: offset << 16, absolute: true}
	case 9, 25: // addiu, daddiu
		return lowerHalf(disasm.Address, rs, offset, only(rt))
	case 26, 27, 32, 33, 34, 35, 36, 37, 38, 39, 48, 52, 55: // loads
		return lowerHalf(disasm.Read, rs, offset, only(rt))
	case 49, 53: // lwc1, ldc1
		return lowerHalf(disasm.Read, rs, offset, 0)
	case 40, 41, 42, 43, 44, 45, 46, 57, 61, 63: // stores
		return lowerHalf(disasm.Write, rs, offset, 0)
	case 8, 10, 11, 12, 13, 14, 24: // arithmetic with a constant
		return inst{writes: only(rt)}
	case 28, 31: // mul, ext, seb and others
		return inst{writes: only(rt) | only(rd)}
	}
	return inst{writes: all, writesLater: all}
}
