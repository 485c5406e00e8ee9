package canon

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Node is canonical JSON that can be written piece by piece, so that a large
// document is hashed or saved without ever being joined in memory.
//
// Write errors are not returned: use a writer that keeps them, as bufio's does.
type Node interface {
	Emit(w io.Writer)
}

// Emit writes v; an absent value is null.
func (v Value) Emit(w io.Writer) { _, _ = w.Write(v.OrNull()) }

// Quote returns s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func Quote(s string) Value {
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(s)+2), s)
	return quoted
}

// Object is an object whose members are canonical already.
type Object map[string]Node

// Emit writes the members in canonical order.
func (o Object) Emit(w io.Writer) {
	separator := "{"
	for _, name := range slices.SortedFunc(maps.Keys(o), compareKeys) {
		_, _ = io.WriteString(w, separator+Quote(name).String()+":")
		o[name].Emit(w)
		separator = ","
	}
	if len(o) == 0 {
		_, _ = io.WriteString(w, "{")
	}
	_, _ = io.WriteString(w, "}")
}

// Array is an array whose elements are canonical already.
type Array[T Node] []T

// Emit writes the elements.
func (a Array[T]) Emit(w io.Writer) {
	_, _ = io.WriteString(w, "[")
	for i, element := range a {
		if i > 0 {
			_, _ = io.WriteString(w, ",")
		}
		element.Emit(w)
	}
	_, _ = io.WriteString(w, "]")
}

// Join returns n as one value.
func Join(n Node) Value {
	var text bytes.Buffer
	n.Emit(&text)
	return text.Bytes()
}

// Digest returns the SHA-256 of n in lowercase hex.
func Digest(n Node) string {
	sum := sha256.New()
	n.Emit(sum)
	return hex.EncodeToString(sum.Sum(nil))
}

// With returns the object v with one member set, or removed if member is nil.
func (v Value) With(name string, member Value) Value {
	object := Object{name: member}
	for other, value := range v.Members() {
		if other != name {
			object[other] = value
		}
	}
	if member == nil {
		delete(object, name)
	}
	return Join(object)
}
