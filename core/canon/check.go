package canon

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// isCanonical reports whether text is already valid, canonical JSON. Files that
// rea wrote are, so loading one takes a single pass and no second copy.
func isCanonical(text []byte) bool {
	return checkValue(text, 0, MaxDepth) == len(text)
}

// The check functions return the offset after the value at text[i], or -1.

func checkValue(text []byte, i, depth int) int {
	if i >= len(text) {
		return -1
	}
	switch text[i] {
	case '"':
		return checkString(text, i)
	case '{', '[':
		return checkContainer(text, i, depth)
	}
	end := scalarEnd(text, i)
	if token := text[i:end]; string(token) == "null" || string(token) == "true" || string(token) == "false" || isCanonicalNumber(token) {
		return end
	}
	return -1
}

func checkContainer(text []byte, i, depth int) int {
	if depth == 0 {
		return -1
	}
	closer := byte(']')
	if text[i] == '{' {
		closer = '}'
	}
	if i++; i < len(text) && text[i] == closer {
		return i + 1
	}
	var previous Value
	for {
		if closer == '}' {
			end := checkString(text, i)
			if end < 0 || end == len(text) || text[end] != ':' || previous != nil && !keyBefore(previous, text[i:end]) {
				return -1
			}
			previous, i = text[i:end], end+1
		}
		if i = checkValue(text, i, depth-1); i < 0 || i == len(text) {
			return -1
		}
		if text[i] == closer {
			return i + 1
		}
		if text[i] != ',' {
			return -1
		}
		i++
	}
}

// plain marks the bytes that stand for themselves in a string.
var plain = func() (table [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

func checkString(text []byte, i int) int {
	if i >= len(text) || text[i] != '"' {
		return -1
	}
	for i++; i < len(text); {
		switch c := text[i]; {
		case plain[c]:
			i++
		case c == '"':
			return i + 1
		case c == '\\':
			size := escapeSize(text[i:])
			if size == 0 {
				return -1
			}
			i += size
		default:
			_, size := utf8.DecodeRune(text[i:])
			if size == 1 { // a control character, or invalid UTF-8
				return -1
			}
			i += size
		}
	}
	return -1
}

// escapeSize returns the length of the escape that text starts with, or 0 if
// the canonical form would spell that character another way.
func escapeSize(text []byte) int {
	const short, withoutShortForm = `"\bfnrt`, "01234567bef"
	switch {
	case len(text) >= 2 && bytes.IndexByte([]byte(short), text[1]) >= 0:
		return 2
	case len(text) < 6:
		return 0
	case string(text[:5]) == `\u000` && bytes.IndexByte([]byte(withoutShortForm), text[5]) >= 0,
		string(text[:5]) == `\u001` && bytes.IndexByte([]byte("0123456789abcdef"), text[5]) >= 0:
		return 6
	}
	return 0
}

func isCanonicalNumber(token []byte) bool {
	const exactDigits = 15 // any integer this short is a float64
	small := len(token) > 0 && len(token) <= exactDigits && (token[0] != '0' || len(token) == 1)
	for _, c := range token {
		small = small && '0' <= c && c <= '9'
	}
	if small {
		return true
	}
	if len(token) == 0 || token[0] != '-' && (token[0] < '0' || token[0] > '9') {
		return false
	}
	canonical := jsontext.Value(bytes.Clone(token))
	return canonical.Canonicalize() == nil && bytes.Equal(canonical, token)
}

// keyBefore reports whether the quoted key a sorts strictly before b.
func keyBefore(a, b Value) bool {
	for i := 1; ; i++ {
		x, y := a[i], b[i]
		switch {
		case x == '"' || y == '"':
			return y != '"'
		case !plain[x] || !plain[y]:
			return compareKeys(a.Text(), b.Text()) < 0
		case x != y:
			return x < y
		}
	}
}

// compareKeys orders member names by UTF-16 code unit.
func compareKeys(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] >= utf8.RuneSelf || b[i] >= utf8.RuneSelf {
			return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
		}
		if a[i] != b[i] {
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}
