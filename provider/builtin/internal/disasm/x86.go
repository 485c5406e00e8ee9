package disasm

// x86Step is one instruction on its way through a State.
type x86Step struct {
	x86Encoding
	decoder *Decoder
	in      *Inst
	state   *State
	long    bool
	// addr is the address of the memory operand, less any index, if located.
	addr    uint64
	located bool
}

const twoByte = map0F << 8

func (d *Decoder) stepX86(in *Inst, code []byte, state *State) {
	x := x86Step{decoder: d, in: in, state: state, long: d.Arch == AMD64}
	effect := byte('x')
	if x.parse(code, x.long) {
		effect = x.effect()
	}
	if effect == 'x' {
		in.Flow, in.Len = Invalid, 1
		return
	}
	in.Len, in.Odd = x.length, effect == '!'
	changed, access := x.changes(effect)
	op := int(x.opcodeMap)<<8 | int(x.opcode)
	if x.vector {
		op = -1
	}
	if x.inMemory && op != twoByte|0x1f {
		if op == 0x8d {
			access = Address
		}
		x.locate(access)
	}
	if x.flow(op) {
		return
	}
	x.move(op, changed)
}

func (x *x86Step) wrap(addr uint64) uint64 {
	if x.long {
		return addr
	}
	return uint64(uint32(addr))
}

func (x *x86Step) pointerSize() uint8 {
	if x.long {
		return 8
	}
	return 4
}

// locate works out the address of the memory operand.
func (x *x86Step) locate(access Access) {
	if x.threadLocal || x.narrowed {
		return
	}
	base := x.state.get(x.base)
	if base.kind != address && x.scale == 0 && x.state.get(x.index).kind == address {
		x.base, x.index = x.index, x.base
		base = x.state.get(x.base)
	}
	addr := x.wrap(uint64(x.disp))
	x.in.Indexed = x.index != noRegister && !x.long // 64-bit code has taken the base with an instruction of its own
	switch {
	case x.ripRelative:
		addr += x.in.End()
	case base.kind == address:
		if x.vector && !x.wideDisp && x.disp != 0 {
			return // EVEX scales a short displacement
		}
		addr = x.wrap(base.n + addr)
	case x.base == noRegister && x.index == noRegister:
	default:
		if x.wideDisp && x.base != rsp {
			x.in.Literal, x.in.LiteralAccess, x.in.Indexed = addr, access, true
			x.addr, x.located = addr, x.base == noRegister || x.index == noRegister && x.state.get(x.base).kind == index
			if x.located && x.base != noRegister {
				x.base, x.index = noRegister, x.base
			}
		}
		return
	}
	x.addr, x.located = addr, true
	x.in.Data, x.in.Access = addr, access
}

// flow handles the instructions that transfer control, and reports whether this is one.
func (x *x86Step) flow(op int) bool {
	in, state := x.in, x.state
	switch {
	case op&^15 == 0x70, op&^15 == twoByte|0x80:
		in.Flow = Branch
		if condition := op & 15; condition&0xa == 2 { // b, ae, be, a
			state.branchOn(condition&1 == 0, condition&4 != 0)
		}
	case op&^3 == 0xe0, op == 0xc7 && x.digit == 7 && !x.inMemory: // loop, jrcxz, xbegin
		in.Flow = Branch
		state.clobber(1<<rax | 1<<rcx)
	case op == 0xe9, op == 0xeb:
		in.Flow = Jump
	case op == 0xe8 && x.imm == 0 && !x.long:
		state.pushedPC = in.End()
		return true
	case op == 0xe8:
		in.Flow, in.Target = Call, x.wrap(in.End()+uint64(x.imm))
		x.call()
		return true
	case op == 0xff && x.digit >= 2 && x.digit <= 5, op == 0x9a, op == 0xea:
		x.indirect(op)
		return true
	case op == 0xc2, op == 0xc3, op == 0xca, op == 0xcb, op == 0xcf:
		in.Flow = Return
		return true
	case op == 0xcc, op == 0xf4, op == twoByte|0x0b, op == twoByte|0xb9, op == twoByte|0xff, op == 0xcd && x.imm == 0x29:
		in.Flow, in.Filler = Halt, op == 0xcc
		return true
	default:
		return false
	}
	in.Target = x.wrap(in.End() + uint64(x.imm))
	return true
}

func (x *x86Step) indirect(op int) {
	x.in.Flow = Jump
	if op == 0x9a || op == 0xff && x.digit < 4 {
		x.in.Flow = Call
	}
	var destination value
	if op == 0xff && x.digit&1 == 0 {
		destination = x.source(x.pointerSize(), false)
	}
	x.state.transfer(x.in, destination, x.pointerSize())
	x.in.Carried = x.in.Via <= Slot && (!x.inMemory || x.base != noRegister)
	if x.in.Flow == Call {
		x.call()
	}
}

func (x *x86Step) call() {
	x.state.compared.active = false
	if x.long {
		x.state.clobber(1<<rax | 1<<rcx | 1<<rdx | 1<<rsi | 1<<rdi | 0xf<<8)
		return
	}
	// Position-independent code learns its address from "mov reg, [esp]; ret".
	if x.in.Via == Direct {
		if b := x.decoder.Memory(x.in.Target); len(b) >= 4 && b[0] == 0x8b && b[1]&0xc7 == 4 && b[2] == 0x24 && b[3] == 0xc3 {
			x.state.set(b[1]>>3, value{address, x.in.End()})
			return
		}
	}
	x.state.clobber(1<<rax | 1<<rcx | 1<<rdx)
}
