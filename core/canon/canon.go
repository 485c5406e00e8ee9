package canon

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gowebpki/jcs"
)

// MaxDepth is the deepest nesting that Parse accepts.
const MaxDepth = 200

// Value is one JSON value in canonical form; nil stands for an absent value.
// Get one from Parse or Marshal, and never modify it: values share memory.
type Value []byte

// Null is the JSON value null.
var Null = Value("null")

// Parse checks JSON text and returns its canonical form, which may share
// text's memory. Duplicate keys, invalid UTF-8, lone surrogates and numbers
// too large for a float64 are errors.
func Parse(text []byte) (Value, error) {
	text = bytes.Trim(text, " \t\r\n")
	if isCanonical(text) {
		return text, nil
	}
	// jsontext agrees with jcs (see TestAgreesWithJCS) and is several times faster.
	canonical, err := jsontext.AppendFormat(nil, text,
		jsontext.CanonicalizeRawInts(true), jsontext.CanonicalizeRawFloats(true), jsontext.ReorderRawObjects(true))
	if err != nil {
		return nil, syntaxError(text, err)
	}
	if !isCanonical(canonical) {
		return nil, fmt.Errorf("JSON is nested more than %d levels deep", MaxDepth)
	}
	// jsontext turns a number that is too large into the largest that there is.
	if bytes.Contains(canonical, []byte("1.7976931348623157e+308")) {
		if err := checkRange(text); err != nil {
			return nil, err
		}
	}
	return canonical, nil
}

// checkRange refuses valid JSON that holds a number which no float64 stands for.
func checkRange(text []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for token, end := decoder.ReadToken(); end == nil; token, end = decoder.ReadToken() {
		if token.Kind() != '0' {
			continue
		}
		if _, err := strconv.ParseFloat(token.String(), 64); err != nil {
			return fmt.Errorf("the number %.40s is too large for canonical JSON", token.String())
		}
	}
	return nil
}

// Marshal returns the canonical form of v. Nil slices and maps are empty, not
// null, and invalid UTF-8 in a string becomes U+FFFD.
func Marshal(v any) (Value, error) {
	text, err := json.Marshal(v, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// MustMarshal is Marshal for a value whose type always has a JSON form.
func MustMarshal(v any) Value {
	value, err := Marshal(v)
	if err != nil {
		panic(err)
	}
	return value
}

// Hash returns the SHA-256, in lowercase hex, of the canonical form of the
// struct v. It defines profile digests and query ids.
func Hash(v any) string {
	text, err := json.Marshal(v, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		text, err = jcs.Transform(text)
	}
	if err != nil {
		panic(err)
	}
	return SHA256(text)
}

// Digest returns the SHA-256 of v in lowercase hex.
func (v Value) Digest() string { return SHA256(v) }

// SHA256 returns the hash of any bytes, in lowercase hex.
func SHA256[T ~string | ~[]byte](content T) string {
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:])
}

// IsDigest reports whether s is a SHA-256 in lowercase hex.
func IsDigest(s string) bool {
	for _, c := range []byte(s) {
		if (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			return false
		}
	}
	return len(s) == 2*sha256.Size
}

// Equal reports whether two values are the same JSON.
func (v Value) Equal(other Value) bool { return bytes.Equal(v, other) }

// IsNull reports whether v is null or absent.
func (v Value) IsNull() bool { return len(v) == 0 || v[0] == 'n' }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return len(v) > 0 && v[0] == '{' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return len(v) > 0 && v[0] == '[' }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return len(v) > 0 && v[0] == '"' }

// OrNull returns v, or null in place of an absent value.
func (v Value) OrNull() Value {
	if len(v) == 0 {
		return Null
	}
	return v
}

// Text returns the string that v holds, or "" if it holds anything else.
func (v Value) Text() string {
	if !v.IsString() {
		return ""
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return string(v[1 : len(v)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, v)
	return string(text)
}

// String returns the JSON text of v.
func (v Value) String() string { return string(v) }

// Decode stores v in the Go value that into points to. Unknown members are ignored.
func (v Value) Decode(into any) error {
	return json.Unmarshal(v.OrNull(), into, jsontext.AllowDuplicateNames(true))
}

// MarshalJSON returns v; an absent value is null.
func (v Value) MarshalJSON() ([]byte, error) { return v.OrNull(), nil }

// UnmarshalJSON sets v to the canonical form of text.
func (v *Value) UnmarshalJSON(text []byte) (err error) {
	*v, err = Parse(bytes.Clone(text))
	return err
}

// syntaxError says where text stops being JSON, in lines and not in the parser's terms.
func syntaxError(text []byte, err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case len(text) == 0:
		return errors.New("there is no JSON, only empty text")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is cut short")
	case errors.As(err, &syntax):
		before := text[:min(int(syntax.ByteOffset), len(text))]
		line, column := 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n')
		return fmt.Errorf("invalid JSON at line %d, column %d: %w", line, column, syntax.Err)
	}
	return err
}
