package disasm

import (
	"strconv"
	"strings"
)

// Text is an instruction in assembly language.
type Text struct {
	Mnemonic string
	Operands []string
}

// Text spells in, whose bytes start code. An instruction that has no known name
// is spelled as its bytes, after the mnemonic .byte or .inst.
func (d *Decoder) Text(in *Inst, code []byte) Text {
	if d.Arch == ARM64 {
		return textARM64(in, code)
	}
	return d.textX86(in, code[:in.Len])
}

// String joins the mnemonic and the operands.
func (t Text) String() string {
	if len(t.Operands) == 0 {
		return t.Mnemonic
	}
	return t.Mnemonic + " " + strings.Join(t.Operands, ", ")
}

// splitOperands cuts at the commas that are outside brackets and braces.
func splitOperands(text string) []string {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	var operands []string
	depth, start := 0, 0
	for i := range len(text) {
		switch text[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case ',':
			if depth == 0 {
				operands = append(operands, strings.TrimSpace(text[start:i]))
				start = i + 1
			}
		}
	}
	return append(operands, strings.TrimSpace(text[start:]))
}

func formatHex(value uint64) string { return "0x" + strconv.FormatUint(value, 16) }
