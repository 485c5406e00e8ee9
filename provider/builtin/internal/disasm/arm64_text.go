package disasm

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/arch/arm64/arm64asm"
)

// bareARM64 names the instructions without operands that arm64asm lacks or calls hints.
var bareARM64 = map[word]string{
	0xd503231f: "paciaz", 0xd503233f: "paciasp", 0xd503235f: "pacibz", 0xd503237f: "pacibsp",
	0xd503239f: "autiaz", 0xd50323bf: "autiasp", 0xd50323df: "autibz", 0xd50323ff: "autibsp",
	0xd503211f: "pacia1716", 0xd503215f: "pacib1716", 0xd503219f: "autia1716", 0xd50321df: "autib1716",
	0xd50320ff: "xpaclri", 0xd65f0bff: "retaa", 0xd65f0fff: "retab", 0xd503229f: "csdb", 0xd50330ff: "sb",
	0xd503241f: "bti", 0xd503245f: "bti c", 0xd503249f: "bti j", 0xd50324df: "bti jc",
}

// arm64asmMutex guards arm64asm.Decode, which writes to a table of its package.
var arm64asmMutex sync.Mutex

func textARM64(in *Inst, code []byte) Text {
	w := word(binary.LittleEndian.Uint32(code))
	line := newerARM64(w)
	if line == "" {
		arm64asmMutex.Lock()
		inst, err := arm64asm.Decode(code)
		arm64asmMutex.Unlock()
		if err != nil {
			return Text{".inst", []string{fmt.Sprintf("0x%08x", uint32(w))}}
		}
		line = arm64asm.GNUSyntax(inst)
	}
	mnemonic, rest, _ := strings.Cut(line, " ")
	text := Text{mnemonic, splitOperands(rest)}
	for i, operand := range text.Operands {
		switch {
		case !strings.HasPrefix(operand, ".+"):
			text.Operands[i] = strings.ReplaceAll(strings.ReplaceAll(operand, ", ", ","), ",", ", ")
		case in.Flow == Next:
			text.Operands[i] = formatHex(w.pcRelative(in.Addr))
		default:
			text.Operands[i] = formatHex(in.Target)
		}
	}
	return text
}

// newerARM64 spells the common instructions that are newer than arm64asm's
// tables: pointer authentication, branch targets and atomics.
func newerARM64(w word) string {
	if name, ok := bareARM64[w]; ok {
		return name
	}
	wide := w.bits(30, 2) == 3
	width := [4]string{"b", "h"}[w.bits(30, 2)]
	rt, rs, base := register(w.rd(), wide, "zr"), register(w.rm(), wide, "zr"), register(w.rn(), true, "sp")
	switch {
	case w>>16 == 0:
		return fmt.Sprintf("udf #%d", w)
	case w.is(0xfedff800, 0xd61f0800):
		name := [2]string{"bra", "blra"}[w.bits(21, 1)] + string("ab"[w.bits(10, 1)])
		if !w.bit(24) {
			return name + "z " + base
		}
		return name + " " + base + ", " + register(w.rd(), true, "sp")
	case w.is(0xffffc000, 0xdac10000):
		name, key := [2]string{"pac", "aut"}[w.bits(12, 1)]+string("id"[w.bits(11, 1)]), string("ab"[w.bits(10, 1)])
		if w.bit(13) {
			return name + "z" + key + " " + rt
		}
		return name + key + " " + rt + ", " + base
	case w.is(0xfffffbe0, 0xdac143e0):
		return "xpac" + string("id"[w.bits(10, 1)]) + " " + rt
	case w.is(0x3ffffc00, 0x38bfc000):
		return fmt.Sprintf("ldapr%s %s, [%s]", width, rt, base)
	case w.is(0x3fa07c00, 0x08a07c00):
		return fmt.Sprintf("cas%s%s %s, %s, [%s]", ordering(w.bit(22), w.bit(15)), width, rs, rt, base)
	case w.is(0x3f200c00, 0x38200000) && w.bits(12, 4) <= 8:
		name := [...]string{"ldadd", "ldclr", "ldeor", "ldset", "ldsmax", "ldsmin", "ldumax", "ldumin", "swp"}[w.bits(12, 4)]
		return fmt.Sprintf("%s%s%s %s, %s, [%s]", name, ordering(w.bit(23), w.bit(22)), width, rs, rt, base)
	}
	return ""
}

// register names a general register; last is what number 31 stands for.
func register(number uint8, wide bool, last string) string {
	prefix := "w"
	if wide {
		prefix = "x"
	}
	switch {
	case number != zeroRegister:
		return prefix + strconv.Itoa(int(number))
	case last == "sp":
		return last
	}
	return prefix + last
}

func ordering(acquire, release bool) (suffix string) {
	if acquire {
		suffix = "a"
	}
	if release {
		suffix += "l"
	}
	return suffix
}
