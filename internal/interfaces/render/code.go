package render

import (
	"regexp"
	"strings"
	"sync"
)

// cToken has one group for each of cStyles. A highlighting library would cost
// more at start-up than a whole cached answer does.
var cToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(/\*(?s:.*?)\*/)|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+')` +
		`|\b(if|else|for|while|do|switch|case|default|break|continue|return|goto|sizeof)\b` +
		`|\b(void|bool|u?char|s?byte|u?short|u?int\d*|u?long(?:long)?|float|double|size_t|code|undefined\d*|struct|union|enum)\b` +
		`|\b(0x[0-9a-fA-F]+|\d+(?:\.\d+)?)[UL]*\b|(\w+)\(`)
})

var cStyles = []style{dim, green, magenta, blue, yellow, bold}

// pseudocode writes C text, without the blank lines around it.
func (p *Page) pseudocode(code string) {
	code = strings.Trim(strings.ReplaceAll(code, "\r\n", "\n"), "\n")
	var line []span
	emit := func(s style, part string) {
		for i, piece := range strings.Split(part, "\n") {
			if i > 0 {
				p.line(line...)
				line = nil
			}
			line = append(line, span{s, piece})
		}
	}
	done := 0
	if p.colour {
		for _, match := range cToken().FindAllStringSubmatchIndex(code, -1) {
			for group, s := range cStyles {
				if start, end := match[2*group+2], match[2*group+3]; start >= 0 {
					emit(plain, code[done:start])
					emit(s, code[start:end])
					done = end
				}
			}
		}
	}
	emit(plain, code[done:]+"\n")
}

// assembly writes lines of the form "address: mnemonic operands".
func (p *Page) assembly(lines []string) {
	p.list(rowsOf(lines, func(line string) []span {
		at, instruction, _ := strings.Cut(line, ": ")
		mnemonic, operands, _ := strings.Cut(instruction, " ")
		return []span{address(at), {bold, mnemonic}, text(operands)}
	}))
}

// hunks writes those of a unified diff.
func (p *Page) hunks(diff string) {
	for line := range strings.Lines(diff) {
		p.line(span{map[byte]style{'-': red, '+': green, '@': dim}[line[0]], strings.TrimSuffix(line, "\n")})
	}
}
