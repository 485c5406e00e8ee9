package disasm

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// bareX86 names the instructions without operands that x86asm misreads.
var bareX86 = map[string]string{
	"\xf3\x0f\x1e\xfa": "endbr64", "\xf3\x0f\x1e\xfb": "endbr32",
	"\xc5\xf8\x77": "vzeroupper", "\xc5\xfc\x77": "vzeroall",
	"\xc4\xe1\x78\x77": "vzeroupper", "\xc4\xe1\x7c\x77": "vzeroall",
	"\x0f\x01\xee": "rdpkru", "\x0f\x01\xef": "wrpkru", "\x0f\x01\xe8": "serialize",
	"\x0f\x01\xca": "clac", "\x0f\x01\xcb": "stac", "\xf3\x0f\x01\xea": "saveprevssp",
}

// lookalike is an instruction that x86asm lacks, with the opcode of one that it
// has and that takes the same operands.
type lookalike struct {
	name   string
	prefix string
	opcode string
}

type opcodeKey struct {
	prefix, opcodeMap, opcode uint8
	digit                     int8 // -1 if ModRM names a register there
}

const (
	likeIMUL    = "\x0f\xaf"     // r, r/m
	likePSHUFB  = "\x0f\x38\x00" // xmm, xmm/m128
	likePALIGNR = "\x0f\x3a\x0f" // xmm, xmm/m128, imm8
	likeGroup3  = "\xf7"         // r/m, for digits from 2
	likeGroup5  = "\xff"         // r/m, for digits 0 and 1
	likeGroup3b = "\xf6"         // r/m8, for digits from 2
)

var lookalikes = map[opcodeKey]lookalike{
	{0x66, map0F38, 0xf6, -1}: {"adcx", "", likeIMUL},
	{0xf3, map0F38, 0xf6, -1}: {"adox", "", likeIMUL},
	{0, map0F38, 0xc8, -1}:    {"sha1nexte", "\x66", likePSHUFB},
	{0, map0F38, 0xc9, -1}:    {"sha1msg1", "\x66", likePSHUFB},
	{0, map0F38, 0xca, -1}:    {"sha1msg2", "\x66", likePSHUFB},
	{0, map0F38, 0xcb, -1}:    {"sha256rnds2", "\x66", likePSHUFB},
	{0, map0F38, 0xcc, -1}:    {"sha256msg1", "\x66", likePSHUFB},
	{0, map0F38, 0xcd, -1}:    {"sha256msg2", "\x66", likePSHUFB},
	{0, map0F3A, 0xcc, -1}:    {"sha1rnds4", "\x66", likePALIGNR},
	{0x66, map0F38, 0xcf, -1}: {"gf2p8mulb", "\x66", likePSHUFB},
	{0x66, map0F3A, 0xce, -1}: {"gf2p8affineqb", "\x66", likePALIGNR},
	{0x66, map0F3A, 0xcf, -1}: {"gf2p8affineinvqb", "\x66", likePALIGNR},
	{0xf3, map0F, 0x1e, 1}:    {"rdssp", "", likeGroup5},
	{0xf3, map0F, 0xae, 5}:    {"incssp", "", likeGroup3},
	{0, map0F, 0xc7, 7}:       {"rdseed", "", likeGroup3},
	{0x66, map0F, 0xae, 6}:    {"clwb", "", likeGroup3b},
	{0x66, map0F, 0xae, 7}:    {"clflushopt", "", likeGroup3b},
}

// plainConditions replaces the double negatives that x86asm prefers.
var plainConditions = map[string]string{"nbe": "a", "nb": "ae", "nle": "g", "nl": "ge"}

var x86Prefixes = []string{"lock", "rep", "repne", "bnd", "xacquire", "xrelease"}

// idleX86Prefixes change nothing, or only what the operands already show.
var idleX86Prefixes = []string{"data16", "data32", "addr16", "addr32", "hint-taken", "hint-not-taken", "cs", "ds", "es", "ss", "fs", "gs"}

func (d *Decoder) textX86(in *Inst, code []byte) Text {
	if name, ok := bareX86[string(code)]; ok {
		return Text{Mnemonic: name}
	}
	var e x86Encoding
	if e.parse(code, d.Arch == AMD64) {
		spelled, name := e.respell(code)
		if text, ok := d.intelText(in, &e, spelled); ok {
			if name != "" {
				text.Mnemonic = name
			}
			return text
		}
	}
	text := Text{Mnemonic: ".byte"}
	for _, b := range code {
		text.Operands = append(text.Operands, formatHex(uint64(b)))
	}
	return text
}

// respell gives bytes that x86asm can read in place of code, and the real
// mnemonic if they encode a lookalike.
func (e *x86Encoding) respell(code []byte) (spelled []byte, name string) {
	if e.vector || e.opcodeMap == mapOneByte {
		return code, ""
	}
	key := opcodeKey{e.repeat, e.opcodeMap, e.opcode, -1}
	if key.prefix == 0 && e.operand16 {
		key.prefix = 0x66
	}
	if e.opcodeMap == map0F {
		key.digit = int8(e.digit)
	}
	like, ok := lookalikes[key]
	if !ok || like.opcode == likeGroup3b && !e.inMemory {
		return code, ""
	}
	spelled = []byte(like.prefix)
	for _, b := range code[:e.opcodeAt] {
		if b == 0x64 || b == 0x65 || b == 0x67 {
			spelled = append(spelled, b)
		}
	}
	if e.rex != 0 {
		spelled = append(spelled, e.rex)
	}
	if name = like.name; strings.HasSuffix(name, "ssp") {
		name += string("dq"[e.rex&rexW>>3])
	}
	return append(append(spelled, like.opcode...), code[e.opcodeAt+1:]...), name
}

func (d *Decoder) intelText(in *Inst, e *x86Encoding, code []byte) (Text, bool) {
	mode := 32
	if d.Arch == AMD64 {
		mode = 64
	}
	inst, err := x86asm.Decode(code, mode)
	if err != nil || inst.Op == 0 || inst.Len != len(code) {
		return Text{}, false
	}
	var text Text
	rest := x86asm.IntelSyntax(inst, in.Addr, nil)
	for {
		var word string
		word, rest, _ = strings.Cut(rest, " ")
		if rest != "" && (slices.Contains(idleX86Prefixes, word) || strings.HasPrefix(word, "rex")) {
			continue
		}
		text.Mnemonic += word
		if rest == "" || !slices.Contains(x86Prefixes, word) {
			break
		}
		text.Mnemonic += " "
	}
	for _, family := range []string{"j", "set", "cmov"} {
		if condition, ok := strings.CutPrefix(text.Mnemonic, family); ok && plainConditions[condition] != "" {
			text.Mnemonic = family + plainConditions[condition]
		}
	}
	text.Operands = splitOperands(rest)
	if e.inMemory {
		text.Operands = slices.DeleteFunc(text.Operands, func(operand string) bool { return operand == "st0" }) // it is implied
	}
	if inst.Op == x86asm.NOP && len(text.Operands) == 2 {
		text.Operands = text.Operands[:1]
	}
	for i, operand := range text.Operands {
		operand = strings.TrimPrefix(operand, "ptr ")
		// x86asm drops rip from the operands of vector instructions, so the address is ours.
		if open, end := strings.IndexByte(operand, '['), strings.IndexByte(operand, ']'); e.ripRelative && open >= 0 {
			operand = operand[:open+1] + formatHex(in.End()+uint64(e.disp)) + operand[end:]
		}
		if _, relative := inst.Args[0].(x86asm.Rel); relative {
			operand = formatHex((in.End() + uint64(e.imm)) & (math.MaxUint64 >> (64 - mode)))
		}
		text.Operands[i] = operand
	}
	return text, true
}
