package disasm

import "encoding/binary"

// IsAnchor reports whether the address that the arm64 instruction at the start of code takes serves only
// to reach others at fixed distances from it. GCC addresses neighbouring variables so, from the first of them.
// It reads straight on, and any doubtful mention of the register counts as a use.
func IsAnchor(code []byte) (derived bool) {
	const maxInstructions, lastArgument = 512, 7
	if len(code) < 4 {
		return false
	}
	register := word(binary.LittleEndian.Uint32(code)).rd()
	var state State
	anchor := value{address, 1 << 40}
	state.set(register, anchor)
	for at := 4; at+4 <= min(len(code), 4*maxInstructions) && state.get(register) == anchor; at += 4 {
		var in Inst
		w := word(binary.LittleEndian.Uint32(code[at:]))
		stepARM64(&in, code[at:], &state)
		inMemory := w.bits(25, 4)&0x5 == 0x4
		hasSecondSource := w.bits(25, 3) == 0x5 || w.is(0x3b200c00, 0x38200800)
		switch {
		case in.Flow == Call && register <= lastArgument:
			return false
		case in.Flow == Jump || in.Flow == Return:
			if register <= lastArgument {
				return false
			}
		case in.Flow != Next || w.is(0x1f000000, 0x10000000) || w.is(0x1f800000, 0x12800000): // adr, adrp and constants read no register
		case inMemory && !w.bit(22) && !w.bit(26) && (w.rd() == register || w.is(0x3a000000, 0x28000000) && w.bits(10, 5) == register):
			return false
		case w.rn() == register && (w.is(0xff800000, 0x91000000) && w.imm12() != 0 || w.is(0x3b000000, 0x39000000)):
			derived = true
		case w.rn() == register || hasSecondSource && w.rm() == register:
			return false
		}
	}
	return derived
}
