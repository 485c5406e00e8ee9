package disasm

import "encoding/binary"

const (
	zeroRegister = 31 // or the stack pointer, which is never tracked
	// callerSavedARM64 holds x0 to x18 and the link register.
	callerSavedARM64 = 1<<19 - 1 | 1<<30
	nopARM64         = 0xd503201f
)

// word is an arm64 instruction.
type word uint32

func (w word) is(mask, value word) bool  { return w&mask == value }
func (w word) bits(low, count int) uint8 { return uint8(w >> low & (1<<count - 1)) }
func (w word) bit(n int) bool            { return w>>n&1 != 0 }
func (w word) rd() uint8                 { return w.bits(0, 5) }
func (w word) rn() uint8                 { return w.bits(5, 5) }
func (w word) rm() uint8                 { return w.bits(16, 5) }
func (w word) imm12() uint64             { return uint64(w >> 10 & 0xfff) }

// offset reads a signed field, as a two's complement to add to an address.
func (w word) offset(low, count int) uint64 {
	return uint64(int64(int32(w<<(32-low-count)) >> (32 - count)))
}

// pcRelative gives the address that adr, adrp or a literal load names.
func (w word) pcRelative(pc uint64) uint64 {
	if !w.is(0x1f000000, 0x10000000) {
		return pc + w.offset(5, 19)<<2
	}
	offset := w.offset(5, 19)<<2 | uint64(w.bits(29, 2))
	if w.bit(31) {
		return pc&^0xfff + offset<<12
	}
	return pc + offset
}

func stepARM64(in *Inst, code []byte, state *State) {
	if len(code) < 4 || in.Addr&3 != 0 {
		in.Flow, in.Len = Invalid, 1
		return
	}
	in.Len = 4
	w := word(binary.LittleEndian.Uint32(code))
	switch group := w.bits(25, 4); {
	case w>>16 == 0: // udf
		in.Flow, in.Filler, in.Odd = Halt, w == 0, w != 0
	case group == 1 || group == 3 || group == 0 && !w.bit(31):
		in.Flow = Invalid
	case group&0xe == 0x8:
		immediateARM64(in, w, state)
	case group&0xe == 0xa:
		branchARM64(in, w, state)
	case group&0x5 == 0x4:
		memoryARM64(in, w, state)
	case group&0x7 == 0x5:
		registerARM64(in, w, state)
	case group&0x7 == 0x7 && !w.is(0x5f20fc00, 0x1e200000) && !w.is(0x5f200000, 0x1e000000) && !w.is(0xbfe0ec00, 0x0e002c00):
		// Of the vector instructions, only conversions and moves write a general register.
		state.compared.active = false
	default:
		state.compared.active = false
		state.clobber(1 << w.rd())
	}
	state.known &^= 1 << zeroRegister
	// A stub has hints, and an adrp, add or ldr into x16 or x17.
	in.Glue = w.is(0xfffff01f, 0xd503201f) ||
		w.rd()&^1 == 16 && (w.is(0x9f000000, 0x90000000) || w.is(0xff800000, 0x91000000) || w.is(0xffc00000, 0xf9400000) || w.is(0xff000000, 0x58000000))
}

func immediateARM64(in *Inst, w word, state *State) {
	var result value
	amount := w.imm12() << (12 * w.bits(22, 1))
	switch from := state.get(w.rn()); {
	case w.is(0x9f000000, 0x90000000): // adrp
		result = value{page, w.pcRelative(in.Addr)}
	case w.is(0x9f000000, 0x10000000): // adr
		result = value{address, w.pcRelative(in.Addr)}
	case w.is(0xff800000, 0x91000000) && (from.kind == page || from.kind == address): // add
		result = value{address, from.n + amount}
	case w.is(0x7f80001f, 0x7100001f): // cmp
		state.compared = comparison{active: true, register: w.rn(), limit: amount}
		return
	case from.kind == index && (w.is(0xffff1c00, 0x53001c00) || w.is(0xbfbf1c00, 0x12001c00) || w.is(0xfffffc00, 0x92401c00)):
		result = from // a zero extension
	case w.is(0x3f000000, 0x31000000), w.is(0x7f800000, 0x72000000): // adds, subs, ands
		state.compared.active = false
	}
	if result.kind == address {
		in.Data, in.Access = result.n, Address
	}
	state.set(w.rd(), result)
}

func registerARM64(in *Inst, w word, state *State) {
	var result value
	switch left, right := state.get(w.rn()), state.get(w.rm()); {
	case w.is(0x7fe0ffe0, 0x2a0003e0): // mov
		if w.bit(31) || right.kind == index {
			result = right
		}
	case w.is(0xffe00000, 0x8b000000): // add with a shift
		result = state.addEntry(in, left, right, w.bits(10, 6))
	case w.is(0xffe00000, 0x8b200000): // add with an extension
		if result = state.addEntry(in, left, right, w.bits(10, 3)); result.kind != unknown && w.bit(15) && 1<<w.bits(13, 2) == state.table.Size {
			state.table.Signed = true
		}
	case w.bit(29):
		state.compared.active = false
	}
	if stride := elementShift(w); result.kind == unknown && stride > 0 && state.get(w.rn()).kind == address {
		result = value{element, state.get(w.rn()).n&(1<<strideShift-1) | uint64(stride)<<strideShift}
	}
	state.set(w.rd(), result)
}

// elementShift returns by how much an add shifts its second register left, or 0.
func elementShift(w word) uint8 {
	switch {
	case w.is(0xffe00000, 0x8b000000):
		return w.bits(10, 6)
	case w.is(0xffe00000, 0x8b200000):
		return w.bits(10, 3)
	}
	return 0
}

func branchARM64(in *Inst, w word, state *State) {
	switch {
	case w.is(0x7c000000, 0x14000000): // b, bl
		in.Flow, in.Target = Jump, in.Addr+w.offset(0, 26)<<2
		if w.bit(31) {
			in.Flow = Call
		}
	case w.is(0xff000000, 0x54000000): // b.cond
		in.Flow, in.Target = Branch, in.Addr+w.offset(5, 19)<<2
		switch condition := w.bits(0, 4); condition {
		case 2, 3, 8, 9: // hs, lo, hi, ls
			state.branchOn(condition&1 != 0, condition >= 8)
		case 14, 15:
			in.Flow = Jump
		}
	case w.is(0x7e000000, 0x34000000): // cbz, cbnz
		in.Flow, in.Target = Branch, in.Addr+w.offset(5, 19)<<2
	case w.is(0x7e000000, 0x36000000): // tbz, tbnz
		in.Flow, in.Target = Branch, in.Addr+w.offset(5, 14)<<2
	case w.is(0xfedf0000, 0xd61f0000): // br, blr, with or without authentication
		in.Flow = Jump
		if w.bit(21) {
			in.Flow = Call
		}
		state.transfer(in, state.get(w.rn()), 8)
		in.Carried = in.Via <= Slot
	case w.is(0xfe1f0000, 0xd61f0000): // ret, eret
		in.Flow = Return
	case w.is(0xffe0001f, 0xd4200000), w.is(0xffe0001f, 0xd4400000): // brk, hlt
		in.Flow = Halt
	case w.is(0xff000000, 0xd4000000): // svc
		state.clobber(callerSavedARM64)
	case w.is(0xffe00000, 0xd5200000): // mrs
		state.clobber(1 << w.rd())
	case w.is(0xff800000, 0xd5000000):
		in.Filler = w == nopARM64
	default:
		in.Flow = Invalid
	}
	if in.Flow == Call {
		state.compared.active = false
		state.clobber(callerSavedARM64)
	}
}

func memoryARM64(in *Inst, w word, state *State) {
	base, vector := state.get(w.rn()), w.bit(26)
	located := base.kind == address
	size, operation := w.bits(30, 2), w.bits(22, 2)
	load := operation != 0
	if vector {
		load, size = w.bit(22), size|operation&2<<1
	}
	var changed uint32
	var result value
	addr := base.n
	switch {
	case w.is(0x3b000000, 0x18000000): // literal
		addr, located, load = w.pcRelative(in.Addr), true, true
		if size == 1 {
			result = value{loaded, addr}
		}
	case w.is(0x3b000000, 0x39000000): // unsigned offset
		addr += w.imm12() << size
		// An offset past the first element leads to another table, behind the same anchor.
		if stride := base.n >> strideShift; base.kind == element && w.imm12()<<size >= 1<<stride {
			addr, located, in.Indexed = addr-stride<<strideShift, true, true
		} else if located = located || base.kind == page; located && size == 3 && operation == 1 {
			result = value{loaded, addr}
		}
	case w.is(0x3b200000, 0x38000000): // unscaled offset, or writeback
		if w.bits(10, 2) != 1 {
			addr += w.offset(12, 9)
		}
		changed = uint32(w.bits(10, 1)) << w.rn()
	case w.is(0x3b200c00, 0x38200800): // register offset
		if located && load && !vector && (size == 0 || w.bit(12)) {
			result = state.loadEntry(addr, state.get(w.rm()), 1<<size, operation >= 2)
		}
	case w.is(0x3a000000, 0x28000000): // pair
		scale := 2 + w.bits(31, 1)
		if vector {
			scale = 2 + w.bits(30, 2)
		}
		if w.bits(23, 2) != 1 {
			addr += w.offset(15, 7) << scale
		}
		changed = uint32(w.bits(23, 1)) << w.rn()
		if load = w.bit(22); load && !vector {
			changed |= 1 << w.bits(10, 5)
		}
	case w.is(0x3fbffc00, 0x089ffc00): // ldar, stlr
		load = w.bit(22)
	case w.is(0x3f200c00, 0x38200000), w.is(0x3fa07c00, 0x08a07c00): // atomic operations, cas
		if located {
			in.Data, in.Access = addr, ReadWrite
		}
		state.clobber(1<<w.rd() | 1<<w.rm())
		return
	default:
		state.clobber(1<<w.rd() | 1<<w.rn() | 3<<w.rm() | 1<<w.bits(10, 5))
		return
	}
	if located {
		in.Data, in.Access = addr, Write
		if load {
			in.Access = Read
		}
	}
	state.clobber(changed)
	if load && !vector {
		state.set(w.rd(), result)
	}
}
