package disasm

import (
	"math"
	"slices"
)

// source is the value of the r/m operand, read as size bytes.
func (x *x86Step) source(size uint8, signed bool) value {
	state := x.state
	if !x.inMemory {
		v := state.get(x.rm)
		if v.kind == index || v.kind == tableEntry || size == x.pointerSize() {
			return v
		}
		return value{}
	}
	if c := &state.compared; c.active && c.bounded && c.memory == x.memoryKey() {
		return value{index, c.limit}
	}
	switch at := state.get(x.index); {
	case !x.located:
	case x.index == noRegister && size == x.pointerSize():
		return value{loaded, x.addr}
	case size == 1 && x.scale == 0 && at.kind == index:
		// A table of bytes picks the entry of a second table.
		if picks := x.decoder.Memory(x.addr); at.n > 0 && at.n <= 1024 && uint64(len(picks)) >= at.n {
			return value{index, uint64(slices.Max(picks[:at.n])) + 1}
		}
	case size == 4 && x.scale == 0 && at.kind == offsetBy4:
		return state.loadEntry(x.addr, value{index, at.n}, size, signed)
	case size >= 4 && size == 1<<x.scale:
		return state.loadEntry(x.addr, at, size, signed)
	}
	return value{}
}

func (x *x86Step) memoryKey() uint64 {
	if x.ripRelative {
		return x.addr
	}
	return uint64(x.base)<<56 | uint64(x.index)<<48 | uint64(x.scale)<<40 | uint64(uint32(x.disp))
}

// move applies an instruction that does not transfer control.
func (x *x86Step) move(op int, changed uint32) {
	in, state := x.in, x.state
	size := uint8(4)
	if x.rex&rexW != 0 {
		size = 8
	}
	pushedPC := state.pushedPC
	state.pushedPC = 0
	var result value
	destination, keepsFlags := x.reg, true
	switch op {
	case 0x90, twoByte | 0x1f:
		in.Filler = x.repeat == 0 && (op != 0x90 || x.rex&1 == 0)
	case twoByte | 0x1e:
		in.Glue = x.digit == 7 // endbr
	case 0x00:
		in.Odd, keepsFlags = x.inMemory && x.length == 2 && x.reg == rax && x.rm == rax, false // two zero bytes
	case 0x8d:
		in.Filler = !x.long && x.disp == 0 && x.base == x.reg && x.index == noRegister
		switch {
		case x.located && x.index == noRegister:
			result = value{address, x.addr}
		case x.disp == 0 && x.scale == 0:
			result = state.addEntry(in, state.get(x.base), state.get(x.index), 0)
		case x.disp == 0 && x.scale == 2 && x.base == noRegister:
			result = timesFour(state.get(x.index))
		}
	case 0xc1:
		destination, keepsFlags = x.rm, false
		if !x.inMemory && x.digit == 4 && x.imm == 2 { // shl
			result = timesFour(state.get(x.rm))
		}
	case 0x98: // cdqe
		if destination, result = rax, state.get(rax); result.kind == tableEntry {
			state.table.Signed = true
		} else if result.kind != index {
			result = value{}
		}
	case 0x8b:
		result = x.source(size, false)
	case 0xa1:
		destination, result = rax, x.source(size, false)
	case 0x63:
		result = x.source(4, true)
	case twoByte | 0xb6:
		result = x.source(1, false)
	case twoByte | 0xb7:
		result = x.source(2, false)
	case 0x89:
		if !x.inMemory {
			in.Filler = !x.long && x.reg == x.rm
			destination, x.rm = x.rm, x.reg
			result = x.source(size, false)
		}
	case 0x01, 0x03:
		keepsFlags = false
		if op == 0x01 && x.inMemory {
			break
		}
		result = state.addEntry(in, state.get(x.reg), x.source(size, !x.long), 0)
		if op == 0x01 {
			destination = x.rm
		}
	case 0x58, 0x59, 0x5a, 0x5b, 0x5d, 0x5e, 0x5f:
		if pushedPC == in.Addr && pushedPC != 0 {
			destination, result = x.opcodeRegister(), value{address, pushedPC}
		}
	case 0x68, 0xc7, 0xb8, 0xb9, 0xba, 0xbb, 0xbc, 0xbd, 0xbe, 0xbf:
		if !x.operand16 {
			in.Literal, in.LiteralAccess = x.wrap(uint64(x.imm)), Address
			if size == 4 && op != 0x68 { // only push widens a constant without REX.W
				in.Literal &= math.MaxUint32
			}
		}
	case 0x05, 0x25, 0x3c, 0x3d, 0x80, 0x81, 0x83:
		if op < 0x80 {
			x.digit, x.rm = uint8(op>>3), rax
		}
		if x.digit == 7 {
			x.compare()
			return
		}
		destination, result, keepsFlags = x.rm, x.arithmetic(op), false
		if x.digit == 0 && (op == 0x05 || op == 0x81) && !x.inMemory && !x.operand16 && result.kind == unknown {
			in.Literal, in.LiteralAccess, in.Indexed = x.wrap(uint64(x.imm)), Address, true // perhaps a table, added to an index
		}
	default:
		keepsFlags = op == 0x88 || op&^7 == 0x50 || x.vector && x.opcode < 0x17 || op&^1 == twoByte|0x10 || op&^1 == twoByte|0x28
	}
	if !keepsFlags {
		state.compared.active = false
	}
	state.clobber(changed)
	if result.kind != unknown && !x.operand16 {
		state.set(destination, result)
	}
}

func timesFour(v value) value {
	if v.kind != index {
		return value{}
	}
	return value{offsetBy4, v.n}
}

func (x *x86Step) compare() {
	limit := uint64(x.imm)
	if x.opcode == 0x3c || x.opcode == 0x80 {
		limit &= 0xff
	}
	x.state.compared = comparison{active: limit < maxCases, inMemory: x.inMemory, register: x.rm, limit: limit}
	if x.inMemory {
		x.state.compared.memory = x.memoryKey()
	}
}

// arithmetic is the result of adding a constant to a register, or masking it.
func (x *x86Step) arithmetic(op int) value {
	switch v := x.state.get(x.rm); {
	case x.inMemory || op == 0x80:
	case x.digit == 0 && v.kind == address && !x.long:
		return value{address, x.wrap(v.n + uint64(x.imm))}
	case x.digit == 4 && x.imm > 0 && x.imm < 256:
		return value{index, uint64(x.imm) + 1}
	}
	return value{}
}
