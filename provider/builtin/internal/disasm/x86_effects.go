package disasm

// The general registers that have a fixed role.
const (
	rax = iota
	rcx
	rdx
	rbx
	rsp
	_
	rsi
	rdi
)

// What each opcode changes, sixteen opcodes to a row:
//
//	.  no general register; memory is read    r  the reg operand
//	W  the r/m operand, unread                M  the r/m operand, after reading it
//	X  both operands                          S  memory, from a vector or x87 register
//	a  rax     d  rax and rdx     c  rcx      o  the register in the opcode, and rax if it is exchanged
//	s  the string registers                   *  any register
//	!  any register, and compilers do not emit it
//	?  it depends on the digit or the prefix, and may then also be
//	C  the r/m operand and rax, as cmpxchg   x  invalid
const (
	oneByteEffects = "" +
		"MMrraa!!MMrraa!." + "MMrraa!!MMrraa!!" + "MMrraa.!MMrraa.!" + "MMrraa.!.......!" +
		"oooooooooooooooo" + "........oooooooo" + ".*!r.....r.r!!!!" + "................" +
		"??!?..XXWWrrWr!W" + ".oooooooad!....a" + "aaSSssss..ssssss" + "oooooooooooooooo" +
		"MM..!!WW!*!!.*!!" + "MMMM!!!a.?.?.?.?" + "!!c.!!!!..!.!!!!" + ".!...!??..!!..??"
	twoByteEffects = "" +
		"!*!!.*!!!!......" + ".S.S...S......W." + "!!!!.....S.Srr.." + "!d!!*!!!........" +
		"rrrrrrrrrrrrrrrr" + "r..............." + "................" + "........!!....?S" +
		"................" + "WWWWWWWWWWWWWWWW" + "!!*.MM!!!!!MMM?r" + "??!M!!rrr.?Mrrrr" +
		"XX.S.r.*oooooooo" + "......Sr........" + ".......S........" + "...............!"
)

// effect gives the letter of the tables above, with ? resolved.
func (e *x86Encoding) effect() byte {
	switch op := e.opcode; {
	case e.opcodeMap == mapOneByte:
		if effect := oneByteEffects[op]; effect != '?' {
			return effect
		}
		return groupEffects[op][e.digit]
	case e.opcodeMap == map0F && e.vector && op&0xf0 == 0x90: // kmov
		return ".S.r............"[op&15]
	case e.opcodeMap == map0F && e.vector && (op&0xf0 == 0x40 || op&0xf0 == 0x70 && op < 0x7e):
		return '.'
	case e.opcodeMap == map0F:
		return e.twoByteEffect()
	case e.opcodeMap == map0F38 && op == 0xf1 && e.repeat == 0, e.opcodeMap == map0F38 && e.vector && (op == 0x2e || op == 0x2f || op == 0x8e):
		return 'S'
	case op >= 0xf0, e.opcodeMap == map0F3A && op&0xfc == 0x60: // bit manipulation, string comparison
		return '*'
	case e.opcodeMap == map0F3A && op&0xfc == 0x14: // extraction of an element
		return 'W'
	case e.opcodeMap == map0F3A && (op&0xdd == 0x19 || op == 0x1d): // extraction of a lane
		return 'S'
	}
	return '.'
}

// groupEffects holds a letter for each digit.
var groupEffects = [256]string{
	0x80: "MMMMMMM.", 0x81: "MMMMMMM.", 0x83: "MMMMMMM.",
	0xd9: "..SS..SS", 0xdb: ".SSS...S", 0xdd: ".SSS..SS", 0xdf: ".SSSa.SS",
	0xf6: ".!MMdddd", 0xf7: ".!MMdddd", 0xfe: "MMxxxxxx", 0xff: "MM.!.!.x",
}

func (e *x86Encoding) twoByteEffect() byte {
	switch effect := twoByteEffects[e.opcode]; {
	case effect != '?':
		return effect
	case e.opcode == 0x7e && e.repeat == 0xf3:
		return '.'
	case e.opcode == 0x7e:
		return 'W'
	case e.opcode == 0xba:
		return "xxxx.MMM"[e.digit]
	case e.opcode == 0xae && e.inMemory:
		return "S..SS.S."[e.digit]
	case e.opcode == 0xae:
		return "WW......"[e.digit]
	}
	return 'C'
}

// changes gives the registers that an effect changes and its access to memory.
func (e *x86Encoding) changes(effect byte) (registers uint32, access Access) {
	var rm uint32
	if !e.inMemory {
		rm = e.registerMask(e.rm)
	}
	switch effect {
	case 'r':
		return e.registerMask(e.reg), Read
	case 'W':
		return rm, Write
	case 'M':
		return rm, ReadWrite
	case 'X':
		return rm | e.registerMask(e.reg), ReadWrite
	case 'C':
		return rm | 1<<rax, ReadWrite
	case 'S':
		return 0, Write
	case 'a':
		return 1 << rax, Read
	case 'c':
		return 1 << rcx, Read
	case 'd':
		return 1<<rax | 1<<rdx, Read
	case 'o':
		registers = e.registerMask(e.opcodeRegister())
		if e.opcode&0xf8 == 0x90 {
			registers |= 1 << rax
		}
		return registers, Read
	case 's':
		return 1<<rax | 1<<rcx | 1<<rsi | 1<<rdi, Read
	case '*', '!':
		return ^uint32(0), Read
	}
	return 0, Read
}

func (e *x86Encoding) opcodeRegister() uint8 { return e.opcode&7 | e.rex&1<<3 }

// registerMask allows for a number from 4 to 7 naming the second byte of one of
// the first four registers.
func (e *x86Encoding) registerMask(register uint8) uint32 {
	if e.rex == 0 && register >= 4 && e.hasByteOperand() {
		register -= 4
	}
	return 1 << register
}

func (e *x86Encoding) hasByteOperand() bool {
	op := e.opcode
	if e.opcodeMap != mapOneByte {
		return e.opcodeMap == map0F && (op&0xf0 == 0x90 || op == 0xb0 || op == 0xc0)
	}
	return op&0xf8 == 0xb0 || op&1 == 0 && (op < 0x40 || op >= 0x80 && op <= 0x8a || op >= 0xc0)
}
