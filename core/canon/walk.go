package canon

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
)

// Members yields the members of an object in canonical order, without copying.
// Any other value has none.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i := 1; v.IsObject() && i < len(v)-1; {
			colon := stringEnd(v, i)
			end := valueEnd(v, colon+1)
			if !yield(v[i:colon].Text(), v[colon+1:end:end]) {
				return
			}
			i = end + 1
		}
	}
}

// Elements returns the elements of an array, without copying them. Any other value has none.
func (v Value) Elements() []Value {
	var elements []Value
	for i := 1; v.IsArray() && i < len(v)-1; {
		end := valueEnd(v, i)
		elements = append(elements, v[i:end:end])
		i = end + 1
	}
	return elements
}

// Get follows member names through nested objects. It returns nil if one is missing.
func (v Value) Get(path ...string) Value {
	if len(path) == 0 {
		return v
	}
	for name, member := range v.Members() {
		if name == path[0] {
			return member.Get(path[1:]...)
		}
	}
	return nil
}

// Field names a member of an object, and says where Split stores it.
type Field struct {
	Name string
	// Into is a *Value, which shares the object's memory, a *string, or a
	// pointer to anything else that Decode can fill.
	Into any
}

// F returns a Field.
func F(name string, into any) Field { return Field{name, into} }

// Split takes apart an object that must have exactly the given members. It
// refuses a member that its Go type would not write back the same.
func (v Value) Split(fields ...Field) error {
	if !v.IsObject() {
		return errors.New("must be an object")
	}
	found := make([]bool, len(fields))
	for name, member := range v.Members() {
		i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name })
		if i < 0 {
			return fmt.Errorf("has the unknown member %.80q", name)
		}
		if err := member.store(fields[i].Into); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		found[i] = true
	}
	if i := slices.Index(found, false); i >= 0 {
		return fmt.Errorf("lacks the member %q", fields[i].Name)
	}
	return nil
}

func (v Value) store(into any) error {
	switch into := into.(type) {
	case *Value:
		*into = v
	case *string:
		if !v.IsString() {
			return errors.New("must be a string")
		}
		*into = v.Text()
	default:
		if v.Decode(into) != nil || !MustMarshal(into).Equal(v) {
			return errors.New("has a missing, unknown or mistyped member")
		}
	}
	return nil
}

// Indent returns v laid out over several lines, for people to read. Canonical
// text needs no parser for that, and a parser's checks would triple the time.
func (v Value) Indent() []byte {
	v = v.OrNull()
	out, newline := make([]byte, 0, 2*len(v)), []byte("\n")
	for i := 0; i < len(v); i++ {
		switch c := v[i]; c {
		case '"':
			end := stringEnd(v, i)
			out, i = append(out, v[i:end]...), end-1
		case '{', '[':
			if next := v[i+1]; next == '}' || next == ']' {
				out, i = append(out, c, next), i+1
				continue
			}
			newline = append(newline, "  "...)
			out = append(append(out, c), newline...)
		case '}', ']':
			newline = newline[:len(newline)-len("  ")]
			out = append(append(out, newline...), c)
		case ',':
			out = append(append(out, c), newline...)
		case ':':
			out = append(out, ": "...)
		default:
			out = append(out, c)
		}
	}
	return out
}

// The end functions trust that text is canonical.

func valueEnd(text []byte, i int) int {
	switch text[i] {
	case '"':
		return stringEnd(text, i)
	case '{', '[':
		for depth := 0; ; i++ {
			switch text[i] {
			case '"':
				i = stringEnd(text, i) - 1
			case '{', '[':
				depth++
			case '}', ']':
				if depth--; depth == 0 {
					return i + 1
				}
			}
		}
	}
	return scalarEnd(text, i)
}

func stringEnd(text []byte, i int) int {
	for {
		i += 1 + bytes.IndexByte(text[i+1:], '"')
		escapes := 0
		for text[i-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return i + 1
		}
	}
}

func scalarEnd(text []byte, i int) int {
	for i < len(text) && text[i] != ',' && text[i] != '}' && text[i] != ']' {
		i++
	}
	return i
}
