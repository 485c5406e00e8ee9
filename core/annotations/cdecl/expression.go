package cdecl

import (
	"slices"
	"strconv"
	"strings"
)

// precedence lists the binary operators, the loosest first.
var precedence = [][]string{{"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}}

func (p *parser) expression(level int) Expression {
	if level == len(precedence) {
		return p.operand()
	}
	defer p.restore(p.depth)
	left := p.expression(level + 1)
	for slices.Contains(precedence[level], p.now.text) {
		p.nest()
		left = Expression{Operator: p.take(), Operands: []Expression{left, p.expression(level + 1)}}
	}
	return left
}

func (p *parser) operand() (e Expression) {
	defer p.restore(p.nest())
	switch text := p.now.text; {
	case text == "-", text == "~", text == "+":
		return Expression{Operator: p.take(), Operands: []Expression{p.operand()}}
	case p.accept("("):
		e = p.expression(0)
		p.expect(")")
	case p.accept("sizeof"):
		p.expect("(")
		e.SizeOf = p.declarator(p.specifiers()).Type
		p.expect(")")
	case isIdentifier(text):
		e.Constant = p.take()
	default:
		number, err := strconv.ParseUint(strings.TrimRight(text, "uUlL"), 0, 64)
		if character, notQuoted := strconv.Unquote(strings.Replace(text, `'\0'`, `'\000'`, 1)); notQuoted == nil && text[0] == '\'' && len(character) == 1 {
			number, err = uint64(character[0]), nil
		}
		if err != nil {
			p.unexpected("a whole number")
		}
		p.take()
		e.Number = strconv.FormatUint(number, 10)
	}
	return e
}
