package canon

import (
	"bytes"
	"iter"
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
