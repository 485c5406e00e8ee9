package annotations

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Declaration is one C declaration of a struct, a union, an enum or a typedef.
type Declaration struct {
	Name string // "struct node", or the first name of a typedef
	Text string // as it was written
	Origin

	tokens  []token
	names   []string // all that it declares: tags with their keyword, typedefs and constants
	types   []string // the tags and typedefs among them, without keywords
	forward bool     // as in "struct node;"
}

// TypeNames returns the name of each type that it declares, without struct, union or enum.
func (d Declaration) TypeNames() []string { return d.types }

func byName(a, b Declaration) int { return cmp.Compare(a.Name, b.Name) }

func isTagWord(text string) bool { return text == "struct" || text == "union" || text == "enum" }

func startsDeclaration(text string) bool { return text == "typedef" || isTagWord(text) }

// readDeclaration reads the declaration that text begins with, and a comment on its last line.
func readDeclaration(text string) (d Declaration, length int, err error) {
	t := nextToken(text, 0)
	if !startsDeclaration(t.text) {
		return d, 0, fmt.Errorf("%.60q declares no type: begin with struct, union, enum or typedef", text[:lineLength(text)])
	}
	for depth := 0; depth != 0 || textAt(d.tokens, len(d.tokens)-1) != ";"; t = nextToken(text, t.end()) {
		switch depth += nesting(t.text); {
		case t.text == "" || depth < 0:
			return d, 0, errors.New("the declaration does not end: a bracket or the last semicolon is missing")
		case t.text[0] == '#':
			return d, 0, fmt.Errorf("%.60q stands inside the declaration, where a comment begins with //", t.text)
		}
		d.tokens, length = append(d.tokens, t), t.end()
	}
	if rest := text[length:][:lineLength(text[length:])]; nextToken(rest, 0).text == "" {
		length += len(strings.TrimRight(rest, " \t"))
	}
	d.Text = text[:length]
	return d, length, d.findNames()
}

func (d *Declaration) findNames() error {
	var tokens []token
	for i := 0; i < len(d.tokens); i++ {
		if slices.Contains(attributeWords, d.tokens[i].text) {
			i = closerOf(d.tokens, i+1)
		} else {
			tokens = append(tokens, d.tokens[i])
		}
	}
	var tags, constants, aliases []string
	d.forward = len(tokens) == 3 && isTagWord(tokens[0].text)
	for i, t := range tokens {
		if !isTagWord(t.text) {
			continue
		}
		body := i + 1
		if tag := textAt(tokens, body); isIdentifier(tag) {
			if body++; textAt(tokens, body) == "{" || d.forward {
				tags, d.types = append(tags, t.text+" "+tag), append(d.types, tag)
			}
		}
		if t.text == "enum" && textAt(tokens, body) == "{" {
			for j, end := body, closerOf(tokens, body); j < end; j++ {
				if (j == body || tokens[j].text == ",") && isIdentifier(textAt(tokens, j+1)) {
					constants = append(constants, tokens[j+1].text)
				}
			}
		}
	}
	if textAt(tokens, 0) == "typedef" {
		aliases = declarators(tokens[1:])
	} else if last := textAt(tokens, len(tokens)-2); last != "}" && !d.forward {
		return errors.New("this declares a variable or a function, and not a type; annotate its address instead")
	}
	d.names, d.types = slices.Concat(aliases, tags, constants), slices.Concat(aliases, d.types)
	if len(d.names) == 0 {
		return errors.New("the declaration gives its type no name")
	}
	d.Name = d.names[0]
	return nil
}

// declarators returns the names that a typedef gives: in each part, the last identifier that is not in a body, an array's size or a list of parameters.
func declarators(tokens []token) (names []string) {
	name := ""
	for i := 0; i < len(tokens); i++ {
		switch text := tokens[i].text; {
		case text == "{":
			i, name = closerOf(tokens, i), ""
		case text == "[", text == "(" && !opensDeclarator(tokens, i):
			i = closerOf(tokens, i)
		case (text == "," || text == ";") && name != "":
			names, name = append(names, name), ""
		case isIdentifier(text):
			name = text
		}
	}
	return names
}

// opensDeclarator tells the first bracket of "(*f)(int)" or "(__cdecl *f)(int)" from the second.
func opensDeclarator(tokens []token, i int) bool {
	after := textAt(tokens, closerOf(tokens, i)+1)
	return after == "(" || after == "[" || textAt(tokens, i+1) == "*"
}

// inOrderOfNeed sorts declarations so that a C parser can take them one at a time.
func inOrderOfNeed(declarations []Declaration) []Declaration {
	owner := map[string]int{}
	for i, d := range declarations {
		for _, name := range d.names {
			owner[name] = i
		}
	}
	ordered := make([]Declaration, 0, len(declarations))
	type step struct {
		index int
		whole bool
	}
	begun := map[step]bool{}
	// A name is enough for a pointer or a typedef. A member needs the whole type, through any typedefs.
	var place func(step)
	place = func(now step) {
		if begun[now] {
			return
		}
		if begun[now] = true; now.whole {
			place(step{now.index, false})
		}
		tokens, depth := declarations[now.index].tokens, 0
		for j, t := range tokens {
			if t.text != "(" && t.text != ")" { // a function's parameters need only names
				depth += nesting(t.text)
			}
			name, keyword, next := t.text, textAt(tokens, j-1), textAt(tokens, j+1)
			if isTagWord(keyword) {
				name = keyword + " " + name
			}
			needed, declared := owner[name]
			if !declared || needed == now.index || depth > 0 && (next == ";" || next == ":") {
				continue
			}
			byValue := next != "*" && (now.whole || depth > 0 || textAt(tokens, j+2) == "[")
			if byValue || name == t.text || keyword == "enum" {
				place(step{needed, byValue})
			}
		}
		if !now.whole {
			ordered = append(ordered, declarations[now.index])
		}
	}
	// Typedefs go first: one that names a tag needs nothing, and the struct's members may need it.
	for _, typedefs := range []bool{true, false} {
		for i, d := range declarations {
			if (d.tokens[0].text == "typedef") == typedefs {
				place(step{i, false})
			}
		}
	}
	return ordered
}
