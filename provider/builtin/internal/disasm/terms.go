package disasm

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Term is a register or a number in an operand.
type Term struct {
	Text     string
	IsNumber bool
	Number   uint64 // a negative one in two's complement
	Bits     int    // of a register, or 0 if its width varies
}

type registerFamily struct {
	names *regexp.Regexp
	bits  int
}

func families(widths map[string]int) func() []registerFamily {
	return sync.OnceValue(func() (all []registerFamily) {
		for names, bits := range widths {
			all = append(all, registerFamily{regexp.MustCompile(`^(` + names + `)$`), bits})
		}
		return all
	})
}

var (
	x86Registers = families(map[string]int{
		`[a-d][lh]|[sb]pl|[sd]il|r\d+b`: 8, `[a-d]x|[sb]p|[sd]i|r\d+w|[c-gs]s`: 16, `e([a-d]x|[sb]p|[sd]i)|r\d+d`: 32,
		`r([a-d]x|[sb]p|[sd]i|\d+)|mmx?\d|k\d`: 64, `st\d?`: 80, `xmm\d+`: 128, `ymm\d+`: 256, `zmm\d+`: 512, `[cd]r\d+`: 0,
	})
	arm64Registers = families(map[string]int{
		`b\d+`: 8, `h\d+`: 16, `[ws]\d+|wzr|wsp`: 32, `[xd]\d+|xzr|sp`: 64, `[qv]\d+`: 128, `[zp]\d+`: 0,
	})
	termPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-?\d[\w.]*|\.?[a-z]\w*|\.\w+`) })
)

// Terms picks the registers and whole numbers out of an operand of a [Text].
func (d *Decoder) Terms(operand string) []Term {
	registers := x86Registers
	if d.Arch == ARM64 {
		registers = arm64Registers
	}
	var terms []Term
	for _, text := range termPattern().FindAllString(operand, -1) {
		digits, negative := strings.CutPrefix(text, "-")
		if number, err := strconv.ParseUint(digits, 0, 64); err == nil {
			if negative {
				number = -number
			}
			terms = append(terms, Term{Text: text, IsNumber: true, Number: number})
			continue
		}
		for _, family := range registers() {
			if family.names.MatchString(text) {
				terms = append(terms, Term{Text: text, Bits: family.bits})
			}
		}
	}
	return terms
}
