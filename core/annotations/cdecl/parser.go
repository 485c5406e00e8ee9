package cdecl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxDepth bounds nesting, well within what the engine's JSON reader takes.
const maxDepth = 48

// parser reads tokens one at a time. After its first error it sees only the end of the text, so every loop ends.
type parser struct {
	text  string
	now   token
	end   int // of the last token taken
	depth int
	tags  []*Type

	err   error
	errAt int
}

func newParser(text string) *parser { return &parser{text: text, now: nextToken(text, 0)} }

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err, p.errAt, p.now = fmt.Errorf(format, args...), p.now.start, token{start: len(p.text)}
	}
}

func (p *parser) unexpected(wanted string) {
	if p.now.text == "" {
		p.now.start = p.end
		p.fail("the text ends where %s should come", wanted)
	}
	p.fail("%.40q stands where %s should", p.now.text, wanted)
}

func (p *parser) take() string {
	taken := p.now
	if taken.text != "" {
		p.end, p.now = taken.end(), nextToken(p.text, taken.end())
	}
	return taken.text
}

func (p *parser) peek() string { return nextToken(p.text, p.now.end()).text }

func (p *parser) accept(text string) bool {
	return p.now.text == text && p.take() != ""
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(`"` + text + `"`)
	}
}

// before reports whether a list goes on, and takes its closer if not.
func (p *parser) before(closer string) bool {
	if p.now.text == "" || p.now.text == closer {
		p.expect(closer)
		return false
	}
	return true
}

// nest counts a level, and returns the depth to go back to.
func (p *parser) nest() int {
	if p.depth++; p.depth > maxDepth {
		p.fail("it is nested more deeply than the limit of %d levels", maxDepth)
	}
	return p.depth - 1
}

func (p *parser) restore(depth int) { p.depth = depth }

// StartsDeclaration reports whether text begins with struct, union, enum or typedef.
func StartsDeclaration(text string) bool {
	word := nextToken(text, 0).text
	return word == "typedef" || isTagWord(word)
}

// ReadDeclaration reads the declaration that text begins with, at the given line, and any comment after it on its last line.
func ReadDeclaration(text string, line int) (Declaration, *LineError) {
	p, d := newParser(text), Declaration{Line: line}
	if !StartsDeclaration(text) {
		p.fail("%.60q declares no type: begin with struct, union, enum or typedef", text[:lineLength(text)])
	}
	isTypedef := p.accept("typedef")
	base, marks := p.specifiers()
	for more := isTypedef; more; more = p.accept(",") {
		typedef := p.declarator(base, marks)
		if d.Typedefs = append(d.Typedefs, typedef); typedef.Name == "" {
			p.unexpected("the typedef's name")
		}
	}
	if !isTypedef && !base.Body && len(p.tags) == 0 && p.now.text != ";" {
		p.fail("this declares a variable or a function, and not a type; annotate its address instead")
	}
	p.expect(";")
	if d.Tags = p.tags; !isTypedef && len(d.Tags) == 0 {
		d.Tags = []*Type{base}
	}
	if !isTypedef && base.Name == "" && base.Form != Enum || len(d.Names()) == 0 {
		p.now.start = 0
		p.fail("the declaration gives its type no name")
	}
	if p.err != nil {
		return d, &LineError{line + strings.Count(text[:p.errAt], "\n"), p.err}
	}
	if rest := text[p.end:][:lineLength(text[p.end:])]; nextToken(rest, 0).text == "" {
		p.end += len(strings.TrimRight(rest, " \t"))
	}
	d.Text = text[:p.end]
	return d, nil
}

// ParseType reads a type without a name, such as "char *[4]".
func ParseType(text string) (*Type, error) {
	whole, err := parseWhole(text)
	if err == nil && whole.Name != "" {
		err = fmt.Errorf("give the type without the name %.40q", whole.Name)
	}
	return whole.Type, err
}

// ParsePrototype reads a function's prototype.
func ParsePrototype(text string) (*Type, error) {
	before, _, after, named := SplitPrototype(text)
	whole, err := parseWhole(before + " function " + after)
	if !named || err == nil && whole.Type.Form != Function {
		err = errors.New("a prototype looks like int check(char *key)")
	}
	return whole.Type, err
}

func parseWhole(text string) (Member, error) {
	p := newParser(text)
	whole := p.declarator(p.specifiers())
	if p.accept(";"); p.now.text != "" {
		p.unexpected("nothing more")
	}
	if len(p.tags) > 0 || strings.Contains(Normalized(text), "{") {
		p.fail("a new type must be declared by itself first")
	}
	return whole, p.err
}

// declarator reads what follows the specifiers. The name is empty in an abstract one.
func (p *parser) declarator(base *Type, marks marks) Member {
	defer p.restore(p.depth)
	name, build := p.derivation(&marks)
	p.readMarks(&marks)
	t := build(base)
	for inner := t; inner != nil && inner != base; inner = inner.Of {
		if inner.Form == Function {
			inner.Convention, inner.NoReturn = marks.convention, marks.noReturn
			break
		}
	}
	if marks.packed {
		p.fail("packed must come straight after the word struct, or after its closing brace")
	}
	return Member{Name: name, Type: t}
}

// derivation returns a declarator's name, and how it makes its type from the one to its left.
func (p *parser) derivation(marks *marks) (name string, build func(*Type) *Type) {
	var layers []*Type // from the specifiers outwards
	for p.readMarks(marks); p.accept("*"); p.readMarks(marks) {
		p.nest()
		layers = append(layers, &Type{Form: Pointer})
	}
	inner := func(t *Type) *Type { return t }
	if next := p.peek(); p.now.text == "(" && (next == "*" || next == "(" || conventions[next] != "") {
		p.take()
		p.nest()
		name, inner = p.derivation(marks)
		p.expect(")")
	} else if isIdentifier(p.now.text) {
		name = p.take()
	}
	for pointers := len(layers); p.now.text == "[" || p.now.text == "("; {
		p.nest()
		suffix := &Type{Form: Array}
		if p.take() == "(" {
			suffix = p.parameters()
		} else if p.before("]") {
			suffix.Count = new(p.expression(0))
			p.expect("]")
		}
		layers = slices.Insert(layers, pointers, suffix)
	}
	return name, func(t *Type) *Type {
		for _, layer := range layers {
			layer.Of, t = t, layer
		}
		return inner(t)
	}
}

func (p *parser) parameters() *Type {
	function := &Type{Form: Function}
	if p.now.text == "void" && p.peek() == ")" {
		p.take()
	}
	for p.before(")") {
		if function.Variadic = p.accept("..."); function.Variadic {
			p.expect(")")
			break
		}
		parameter := p.declarator(p.specifiers())
		switch parameter.Type.Form {
		case Array:
			parameter.Type = &Type{Form: Pointer, Of: parameter.Type.Of}
		case Function:
			parameter.Type = &Type{Form: Pointer, Of: parameter.Type}
		}
		if function.Members = append(function.Members, parameter); p.now.text != ")" {
			p.expect(",")
		}
	}
	return function
}
