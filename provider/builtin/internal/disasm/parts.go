package disasm

import (
	"encoding/binary"
	"strings"
)

// Parts are an instruction taken apart, so that it can be compared with one of another build.
type Parts struct {
	// Operation says what the instruction does, and Registers with what. Neither holds the two numbers below.
	Operation, Registers uint64
	Offset, Constant     int64

	// HasOffset and HasConstant are false for a number that the instruction lacks.
	HasOffset, HasConstant bool
	// Placed means that Offset only serves to reach [Inst.Data], wherever that is.
	Placed bool
	// Wide means that Offset has room for an address, OnStack that it is from the stack or frame pointer,
	// and InThread that it is from the thread's own memory.
	Wide, OnStack, InThread bool
	// Rebases means that Constant is added to a known address, which is how 32-bit code gets from itself to its data.
	Rebases bool
	// Conditional marks a branch, move or set that depends on a condition.
	Conditional bool
}

// Parts takes apart in, whose bytes start code. The destination of a direct call or jump is in no part,
// and the long and short forms of a jump are alike.
func (d *Decoder) Parts(in *Inst, code []byte) Parts {
	if d.Arch == ARM64 {
		return partsARM64(in, word(binary.LittleEndian.Uint32(code)))
	}
	if op := code[0]; op&0xf0 == 0x70 || op == 0xe8 && in.Flow == Call || op == 0xe9 || op == 0xeb { // spares most jumps the parsing
		return directX86(in, op)
	}
	var e x86Encoding
	e.parse(code, d.Arch == AMD64)
	if in.Flow.HasDestination() && in.Via == Direct {
		return directX86(in, e.opcode)
	}
	op := int(e.opcodeMap)<<8 | int(e.opcode)
	p := Parts{
		Operation: uint64(op) | uint64(e.repeat)<<16, Offset: e.disp, Constant: e.imm,
		HasOffset: e.inMemory, HasConstant: e.imm != 0, Placed: e.ripRelative, InThread: e.threadLocal,
		Wide: e.wideDisp || op&^3 == 0xa0, OnStack: e.base == rsp || e.base == rsp+1 && !e.wideDisp,
		Conditional: !e.vector && (op&^15 == twoByte|0x40 || op&^15 == twoByte|0x90),
	}
	for _, b := range code[:e.opcodeAt+1] {
		p.Registers = p.Registers*0x101 + uint64(b)
	}
	p.Registers = p.Registers*0x100000001b3 ^ (uint64(e.reg) | uint64(e.rm)<<8 | uint64(e.base)<<16 | uint64(e.index)<<24 | uint64(e.scale)<<32)
	switch {
	case e.vector:
	case op&^15 == 0x40, op&^15 == 0x50, op&^15 == 0xb0: // the opcode holds a register
		p.Operation &^= 7
	case op&^3 == 0x80, op&^1 == 0xc0, op&^3 == 0xd0, op&^1 == 0xf6, op&^1 == 0xfe: // the digit is part of the opcode
		p.Operation |= uint64(e.digit) << 24
		if op&^3 == 0x80 && !e.inMemory && e.rm == rsp {
			p.OnStack = true
		}
	}
	p.Rebases = d.Arch == X86 && (op == 0x05 || op == 0x81 && e.digit == 0) && !e.inMemory && !e.operand16 && in.LiteralAccess == NoAccess
	if e.inMemory {
		p.Operation |= 1 << 28
	}
	return p
}

func directX86(in *Inst, opcode uint8) Parts {
	p := Parts{Operation: uint64(in.Flow) << 32, Conditional: in.Flow == Branch}
	if p.Conditional {
		p.Operation |= uint64(opcode&15 | opcode&0x40&(opcode>>1)) // loop and jrcxz differ from the conditions
	}
	return p
}

func partsARM64(in *Inst, w word) (p Parts) {
	const rd, rn, rm, framePointer = 0x1f, 0x1f << 5, 0x1f << 16, 29
	var number word // the bits that hold Offset or Constant
	registers := word(rd | rn)
	group := w.bits(25, 4)
	switch {
	case in.Flow.HasDestination() && in.Via == Direct:
		number, registers, p.Conditional = 0x7ffff<<5, rd, in.Flow == Branch
		switch {
		case w.is(0x7c000000, 0x14000000):
			number, registers = 1<<26-1, 0
		case w.is(0x7e000000, 0x36000000):
			number = 0x3fff << 5
		case w.is(0xff000000, 0x54000000):
			registers = 0
		}
	case in.Access == Address: // a linker may put adr for adrp and add
		return Parts{Operation: 0x10000000, Registers: uint64(w.rd()), HasOffset: true, Placed: true}
	case in.Access != NoAccess && (w.is(0x3b000000, 0x18000000) || w.is(0x3b000000, 0x39000000)): // and a literal load for adrp and ldr
		signed := !w.bit(26) && (w.is(0xff000000, 0x98000000) || w.is(0x3b800000, 0x39800000))
		p = Parts{Operation: 0x18000000 | uint64(in.Access)<<8 | uint64(w.accessSize()), Registers: uint64(w.rd()), HasOffset: true, Placed: true}
		if signed {
			p.Operation |= 1 << 16
		}
		return p
	case w.is(0x3b000000, 0x39000000):
		number, p.Offset, p.HasOffset = 0xfff<<10, int64(w.imm12())*int64(w.accessSize()), true
	case w.is(0x3b200000, 0x38000000):
		number, p.Offset, p.HasOffset = 0x1ff<<12, int64(w.offset(12, 9)), true
		p.Placed = in.Access != NoAccess && !w.bit(10)
	case w.is(0x3a000000, 0x28000000):
		number, registers, p.Offset, p.HasOffset = 0x7f<<15, rd|rn|0x1f<<10, int64(w.offset(15, 7))*int64(w.accessSize()/2), true
		p.Placed = in.Access != NoAccess && !w.bit(23)
	case w.is(0x1f800000, 0x12800000): // movz, movn, movk
		number, registers, p.Constant, p.HasConstant = 0xffff<<5, rd, int64(w>>5&0xffff)<<(16*w.bits(21, 2)), true
	case group&0xe == 0x8:
		number, p.Constant, p.HasConstant = 0xfff<<10, int64(w.imm12()), true
	case group&0xe != 0xa:
		registers |= rm
		p.Conditional = w.is(0x1fc00000, 0x1a400000) || w.is(0x1fe00000, 0x1a800000) // ccmp, csel
	}
	p.OnStack = (p.HasOffset || w.is(0x1f000000, 0x11000000)) && (w.rn() == zeroRegister || w.rn() == framePointer)
	p.Operation, p.Registers = uint64(w&^number&^registers), uint64(w&registers)
	return p
}

// accessSize is the number of bytes that a load or store moves.
func (w word) accessSize() int {
	size, vector := w.bits(30, 2), w.bit(26)
	switch {
	case w.is(0x3b000000, 0x18000000) && vector:
		return 4 << size
	case w.is(0x3b000000, 0x18000000):
		return 4 << (size & 1)
	case w.is(0x3a000000, 0x28000000) && vector:
		return 8 << size
	case w.is(0x3a000000, 0x28000000):
		return 8 << (size >> 1)
	case vector && w.bit(23):
		return 16
	}
	return 1 << size
}

// OnlyPrepares reports whether all that an arm64 instruction does is to put a page's address in a register.
// Linkers replace such an instruction, according to where the data lies.
func (d *Decoder) OnlyPrepares(in *Inst, code []byte) bool {
	if d.Arch != ARM64 {
		return false
	}
	w := word(binary.LittleEndian.Uint32(code))
	// At the end of a page, adr takes the place of adrp because of a Cortex-A53 erratum.
	return w.is(0x9f000000, 0x90000000) || w.is(0x9f000000, 0x10000000) && in.Addr&0xff8 == 0xff8 && in.Data&0xfff == 0
}

var x86Sizes = map[string]int{"byte": 1, "word": 2, "dword": 4, "qword": 8, "mmword": 8, "tbyte": 10, "xmmword": 16, "ymmword": 32, "zmmword": 64}

// ReadSize returns how many bytes an instruction reads at [Inst.Data], or 0 if it indexes them or the size is not known.
func (d *Decoder) ReadSize(in *Inst, code []byte) int {
	if d.Arch == ARM64 {
		if w := word(binary.LittleEndian.Uint32(code)); !in.Indexed && !w.is(0x3b200c00, 0x38200800) {
			return w.accessSize()
		}
		return 0
	}
	var e x86Encoding
	if e.parse(code, d.Arch == AMD64); in.Indexed || e.index != noRegister {
		return 0
	}
	switch op := e.opcode; { // the common cases, which need no spelling
	case e.vector:
	case e.opcodeMap == mapOneByte && (op == 0x8b && e.rex&rexW != 0 || op == 0xff && d.Arch == AMD64):
		return 8
	case e.opcodeMap == map0F && (op == 0x10 && e.repeat == 0 || op == 0x28 || op == 0x6f && e.operand16):
		return 16
	}
	for _, operand := range d.Text(in, code).Operands {
		if size, _, inMemory := strings.Cut(operand, " ptr "); inMemory {
			return x86Sizes[size]
		}
	}
	return 0
}
