package cdecl

import (
	"cmp"
	"slices"
	"strings"
)

// marks are the qualifiers and attributes that matter to an engine.
type marks struct {
	packed, noReturn bool
	convention       string
}

var (
	attributeWords = []string{"__attribute__", "__declspec"}
	qualifiers     = []string{"const", "volatile", "restrict", "__restrict", "__restrict__", "static", "extern", "inline", "register", "__extension__"}
	// harmless attributes change neither a layout nor a call.
	harmless = []string{"unused", "used", "deprecated", "noinline", "nothrow", "leaf", "pure", "const", "malloc", "nonnull", "format", "warn_unused_result", "visibility", "dllimport", "dllexport"}

	conventions = map[string]string{
		"__cdecl": "__cdecl", "__stdcall": "__stdcall", "__fastcall": "__fastcall", "__thiscall": "__thiscall", "__vectorcall": "__vectorcall", "__rustcall": "__rustcall",
		"WINAPI": "__stdcall", "CALLBACK": "__stdcall",
	}
	primitiveWords = []string{"signed", "unsigned", "short", "long", "char", "int", "float", "double", "void", "_Bool", "__int8", "__int16", "__int32", "__int64", "__int128"}
)

func isTagWord(text string) bool { return text == "struct" || text == "union" || text == "enum" }

func (p *parser) readMarks(m *marks) {
	for {
		switch word := p.now.text; {
		case slices.Contains(attributeWords, word):
			p.take()
			p.attributes(m)
			continue
		case word == "_Noreturn", word == "noreturn", word == "__noreturn":
			m.noReturn = true
		case word == "__packed":
			m.packed = true
		case conventions[word] != "":
			m.convention = conventions[word]
		case !slices.Contains(qualifiers, word):
			return
		}
		p.take()
	}
}

// attributes reads a bracketed list. One that might change a layout is refused, never passed over.
func (p *parser) attributes(m *marks) {
	p.expect("(")
	level := 1
	if p.accept("(") {
		level = 2
	}
	for depth := level; depth > 0 && p.err == nil; p.take() {
		switch word := strings.Trim(p.now.text, "_"); {
		case p.now.text == "":
			p.unexpected(`")"`)
		case word == "(":
			depth++
		case word == ")":
			depth--
		case depth > level, word == ",", slices.Contains(harmless, word):
		case word == "packed":
			m.packed = true
		case word == "noreturn":
			m.noReturn = true
		case conventions["__"+word] != "":
			m.convention = "__" + word
		default:
			p.fail("the attribute %.40s is not supported; write any padding as a field", word)
		}
	}
}

// specifiers reads the type that a declaration begins with.
func (p *parser) specifiers() (base *Type, m marks) {
	var words []string
	for {
		switch p.readMarks(&m); {
		case base == nil && slices.Contains(primitiveWords, p.now.text):
			words = append(words, p.take())
		case base == nil && words != nil:
			return p.primitive(words), m
		case base != nil:
			return base, m
		case isTagWord(p.now.text):
			base = p.tagged()
		case isIdentifier(p.now.text):
			base = &Type{Form: Named, Name: p.take()}
		default:
			p.unexpected("a type")
			base = &Type{}
		}
	}
}

func (p *parser) primitive(words []string) *Type {
	spelled := strings.Join(words, " ")
	slices.SortStableFunc(words, func(a, b string) int { return slices.Index(primitiveWords, a) - slices.Index(primitiveWords, b) })
	sign := ""
	if words[0] == "signed" || words[0] == "unsigned" {
		sign, words = words[0]+" ", words[1:]
	}
	name := cmp.Or(strings.TrimSuffix(strings.Join(words, " "), " int"), "int")
	name = cmp.Or(map[string]string{"__int8": "char", "__int16": "short", "__int32": "int", "__int64": "long long"}[name], name)
	switch name {
	case "char":
	case "short", "int", "long", "long long", "__int128":
		sign = strings.TrimPrefix(sign, "signed ")
	default:
		if sign != "" || !slices.Contains([]string{"float", "double", "long double", "void", "_Bool"}, name) {
			p.fail("%.60q is not a type", spelled)
		}
	}
	return &Type{Form: Primitive, Name: sign + name}
}

// tagged reads a struct, a union or an enum.
func (p *parser) tagged() *Type {
	defer p.restore(p.nest())
	t, m := &Type{Form: Form(p.take())}, marks{}
	if p.readMarks(&m); isIdentifier(p.now.text) {
		t.Name = p.take()
	}
	if t.Form == Enum && p.now.text == ":" && isIdentifier(p.peek()) {
		p.take()
		t.Of, _ = p.specifiers()
	}
	if t.Body = p.accept("{"); !t.Body {
		if t.Name == "" {
			p.unexpected(`a name or "{"`)
		}
		return t
	}
	if t.Name != "" || t.Form == Enum {
		p.tags = append(p.tags, t)
	}
	for p.before("}") {
		if t.Form == Enum {
			t.Members = append(t.Members, p.constant())
		} else {
			t.Members = append(t.Members, p.fields()...)
		}
	}
	p.readMarks(&m)
	t.Packed = m.packed
	seen := map[string]bool{}
	for _, member := range t.Members {
		if seen[member.Name] {
			p.fail("%.60s is in the %s twice", member.Name, t.Form)
		}
		seen[member.Name] = member.Name != ""
	}
	if t.Name == "" {
		return t
	}
	return &Type{Form: t.Form, Name: t.Name}
}

func (p *parser) constant() (constant Member) {
	if !isIdentifier(p.now.text) {
		p.unexpected("the name of a constant")
	}
	if constant.Name = p.take(); p.accept("=") {
		constant.Value = new(p.expression(0))
	}
	if p.now.text != "}" {
		p.expect(",")
	}
	return constant
}

func (p *parser) fields() (fields []Member) {
	base, m := p.specifiers()
	for more := true; more; more = p.accept(",") {
		field := p.declarator(base, m)
		if p.accept(":") {
			field.Value = new(p.expression(0))
		} else if field.Name == "" && (!field.Type.Body || base.Form == Enum) {
			p.unexpected("the field's name")
		}
		fields = append(fields, field)
	}
	p.expect(";")
	return fields
}
