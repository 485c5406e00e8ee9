package disasm

import "encoding/binary"

// The bytes that follow each opcode, sixteen opcodes to a row:
//
//	.  nothing     m  ModRM           B  ModRM, imm8   Z  ModRM, imm16/32
//	b  imm8        z  imm16/32        w  imm16         v  imm16/32/64
//	o  an address  e  imm16, imm8     f  far pointer   g  ModRM, and an immediate for test
//	r  rel32       c  ModRM naming registers only      p  a prefix      x  invalid
const (
	oneByteForms = "" +
		"mmmmbz..mmmmbz.." + "mmmmbz..mmmmbz.." + "mmmmbzp.mmmmbzp." + "mmmmbzp.mmmmbzp." +
		"................" + "................" + "..mmppppzZbB...." + "bbbbbbbbbbbbbbbb" +
		"BZBBmmmmmmmmmmmm" + "..........f....." + "oooo....bz......" + "bbbbbbbbvvvvvvvv" +
		"BBw.mmBZe.w..b.." + "mmmmbbx.mmmmmmmm" + "bbbbbbbbrrfb...." + "p.pp..gg......mm"
	twoByteForms = "" +
		"mmmmx.....x.xm.B" + "mmmmmmmmmmmmmmmm" + "ccccxxxxmmmmmmmm" + "......x.xxxxxxxx" +
		"mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "BBBBmmm.mmxxmmmm" +
		"rrrrrrrrrrrrrrrr" + "mmmmmmmmmmmmmmmm" + "...mBmmm...mBmmm" + "mmmmmmmmmmBmmmmm" +
		"mmBmBBBm........" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm"
)

// legacyOnly marks the one-byte opcodes that 64-bit mode dropped.
var legacyOnly = [256]bool{
	0x06: true, 0x07: true, 0x0e: true, 0x16: true, 0x17: true, 0x1e: true, 0x1f: true, 0x27: true, 0x2f: true,
	0x37: true, 0x3f: true, 0x60: true, 0x61: true, 0x82: true, 0x9a: true, 0xce: true, 0xd4: true, 0xd5: true, 0xea: true,
}

// The opcode maps.
const (
	mapOneByte = iota
	map0F
	map0F38
	map0F3A
)

const (
	maxX86Len  = 15
	noRegister = 0xff
	rexW       = 8
)

// x86Encoding is an instruction taken apart.
type x86Encoding struct {
	disp, imm int64
	length    uint8
	opcodeAt  uint8 // the index of the opcode's last byte
	opcodeMap uint8
	opcode    uint8
	rex       uint8
	repeat    uint8 // the f2 or f3 prefix
	// reg and rm are the fields of ModRM, extended by REX. digit is reg unextended.
	reg, rm, digit      uint8
	base, index, scale  uint8
	inMemory, wideDisp  bool
	ripRelative         bool
	operand16, narrowed bool // the 66 and 67 prefixes
	threadLocal         bool // an fs or gs prefix
	vector              bool // VEX, EVEX or XOP
}

// parse reports whether code starts with a whole, valid instruction.
func (e *x86Encoding) parse(code []byte, long bool) bool {
	// Reading from a padded window needs one length check, at the end.
	var padded [32]byte
	b := &padded
	if len(code) >= len(padded) {
		b = (*[32]byte)(code)
	} else {
		copy(padded[:], code)
	}
	at := e.parsePrefixes(b, long)
	form, at := e.parseOpcode(b, at, long)
	e.opcodeAt = uint8(at - 1)

	operandSize := 4
	if e.operand16 && e.rex&rexW == 0 {
		operandSize = 2
	}
	immSize := 0
	switch form {
	case 'x', 'p':
		return false
	case 'm':
		at = e.parseModRM(b, at, long)
	case 'B':
		at, immSize = e.parseModRM(b, at, long), 1
	case 'Z':
		at, immSize = e.parseModRM(b, at, long), operandSize
	case 'g':
		if at = e.parseModRM(b, at, long); e.digit < 2 {
			immSize = max(1, operandSize*int(e.opcode&1))
		}
	case 'c':
		e.rm = b[at&31]&7 | e.rex&1<<3
		at++
	case 'b':
		immSize = 1
	case 'w':
		immSize = 2
	case 'e':
		immSize = 3
	case 'z':
		immSize = operandSize
	case 'r':
		if immSize = operandSize; long {
			immSize = 4
		}
	case 'f':
		immSize = operandSize + 2
	case 'v':
		if immSize = operandSize; e.rex&rexW != 0 {
			immSize = 8
		}
	case 'o':
		size := 4
		if long {
			size = 8
		}
		if e.narrowed {
			size /= 2
		}
		e.inMemory, e.base, e.index = true, noRegister, noRegister
		e.disp = signed(b[at:], size)
		at += size
	}
	if at+immSize > min(len(code), maxX86Len) {
		return false
	}
	e.imm = signed(b[at:], immSize)
	e.length = uint8(at + immSize)
	return true
}

func (e *x86Encoding) parsePrefixes(b *[32]byte, long bool) int {
	for at := range maxX86Len {
		switch prefix := b[at]; {
		case long && prefix&0xf0 == 0x40:
			e.rex = prefix
			continue
		case oneByteForms[prefix] != 'p':
			return at
		case prefix == 0x66:
			e.operand16 = true
		case prefix == 0x67:
			e.narrowed = true
		case prefix == 0x64 || prefix == 0x65:
			e.threadLocal = true
		case prefix == 0xf2 || prefix == 0xf3:
			e.repeat = prefix
		}
		e.rex = 0 // REX counts only straight before the opcode
	}
	return maxX86Len
}

func (e *x86Encoding) parseOpcode(b *[32]byte, at int, long bool) (form byte, next int) {
	first, second := b[at], b[at+1]
	switch {
	case first == 0x0f && second == 0x38:
		e.opcodeMap, e.opcode = map0F38, b[at+2]
		return 'm', at + 3
	case first == 0x0f && second == 0x3a:
		e.opcodeMap, e.opcode = map0F3A, b[at+2]
		return 'B', at + 3
	case first == 0x0f:
		e.opcodeMap, e.opcode = map0F, second
		return twoByteForms[second], at + 2
	case (first == 0xc4 || first == 0xc5 || first == 0x62) && (long || second >= 0xc0), first == 0x8f && second&0x1f >= 8:
		return e.parseVectorOpcode(b, at, long)
	case long && legacyOnly[first]:
		return 'x', at + 1
	}
	e.opcode = first
	return oneByteForms[first], at + 1
}

func (e *x86Encoding) parseVectorOpcode(b *[32]byte, at int, long bool) (form byte, next int) {
	escape, extension, payload := b[at], ^b[at+1]>>5, b[at+2]
	e.vector = true
	switch escape {
	case 0xc5:
		e.opcodeMap, extension, payload, next = map0F, extension&4, b[at+1]&0x7f, at+2
	case 0x62:
		e.opcodeMap, next = b[at+1]&7, at+4
	default:
		e.opcodeMap, next = b[at+1]&0x1f, at+3
	}
	if long {
		e.rex = 0x40 | payload>>7<<3 | extension
	}
	e.repeat = [4]uint8{0, 0, 0xf3, 0xf2}[payload&3]
	e.opcode = b[next]
	switch m := e.opcodeMap; {
	case escape == 0x8f && m <= 10:
		form = "BmZ"[m-8]
	case m == map0F && e.opcode == 0x77:
		form = '.'
	case m == map0F && twoByteForms[e.opcode] == 'B', m == map0F3A:
		form = 'B'
	case m == map0F, m == map0F38, escape == 0x62 && (m == 5 || m == 6):
		form = 'm'
	default:
		form = 'x'
	}
	return form, next + 1
}

func (e *x86Encoding) parseModRM(b *[32]byte, at int, long bool) int {
	modrm := b[at&31]
	at++
	mod, rm := modrm>>6, modrm&7
	e.digit = modrm >> 3 & 7
	e.reg, e.rm = e.digit|e.rex&4<<1, rm|e.rex&1<<3
	if mod == 3 {
		return at
	}
	e.inMemory, e.base, e.index = true, e.rm, noRegister
	if e.narrowed && !long {
		if mod == 0 && rm == 6 {
			mod = 2
		}
		return at + int(mod)
	}
	if rm == 4 {
		sib := b[at&31]
		at++
		e.base, e.scale = sib&7|e.rex&1<<3, sib>>6
		if index := sib>>3&7 | e.rex&2<<2; index != rsp {
			e.index = index
		}
	}
	if mod == 0 && e.base&7 == 5 {
		e.base, e.ripRelative, mod = noRegister, long && rm == 5, 2
	}
	switch mod {
	case 1:
		e.disp = int64(int8(b[at&31]))
		return at + 1
	case 2:
		e.disp, e.wideDisp = signed(b[at:], 4), true
		return at + 4
	}
	return at
}

// signed reads a little-endian integer of 1, 2, 4 or 8 bytes; other sizes give 0.
func signed(b []byte, size int) int64 {
	switch size {
	case 1:
		return int64(int8(b[0]))
	case 2:
		return int64(int16(binary.LittleEndian.Uint16(b)))
	case 4:
		return int64(int32(binary.LittleEndian.Uint32(b)))
	case 8:
		return int64(binary.LittleEndian.Uint64(b))
	}
	return 0
}
