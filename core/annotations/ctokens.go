package annotations

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// token is a piece of C text other than space and comments.
type token struct {
	text  string
	start int
}

func (t token) end() int { return t.start + len(t.text) }

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= utf8.RuneSelf || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func isIdentifier(text string) bool {
	return text != "" && isWordByte(text[0]) && (text[0] < '0' || text[0] > '9')
}

var operators = []string{"...", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "::"}

// nextToken returns the first token at or after an offset. Its text is empty at the end.
// A line for the preprocessor is one token.
func nextToken(text string, at int) token {
	for at < len(text) {
		rest, length := text[at:], 1
		switch c := rest[0]; {
		case c <= ' ':
			at++
			continue
		case strings.HasPrefix(rest, "//"):
			at += lineLength(rest)
			continue
		case strings.HasPrefix(rest, "/*"):
			if end := strings.Index(rest[2:], "*/"); end >= 0 {
				at += end + len("/**/")
				continue
			}
			length = len(rest)
		case c == '#':
			length = lineLength(rest)
		case isWordByte(c):
			for length < len(rest) && isWordByte(rest[length]) {
				length++
			}
		case c == '"' || c == '\'':
			for length < len(rest) && rest[length] != c && rest[length] != '\n' {
				if rest[length] == '\\' {
					length++
				}
				length++
			}
			length = min(length+1, len(rest))
		default:
			if i := slices.IndexFunc(operators, func(op string) bool { return strings.HasPrefix(rest, op) }); i >= 0 {
				length = len(operators[i])
			}
		}
		return token{rest[:length], at}
	}
	return token{"", len(text)}
}

func lineLength(text string) int {
	if end := strings.IndexByte(text, '\n'); end >= 0 {
		return end
	}
	return len(text)
}

func tokenize(text string) (tokens []token) {
	for t := nextToken(text, 0); t.text != ""; t = nextToken(text, t.end()) {
		tokens = append(tokens, t)
	}
	return tokens
}

// textAt returns the text of a token, or "" past either end.
func textAt(tokens []token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].text
}

func spaced(tokens []token) string {
	var b strings.Builder
	for i, t := range tokens {
		if i > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(t.text)
	}
	return b.String()
}

// normalized spells a type or a prototype in one way.
func normalized(text string) string { return strings.TrimSuffix(spaced(tokenize(text)), " ;") }

// checkFragment refuses a type or a prototype that is empty, or that would declare something more.
func checkFragment(text string) error {
	plain := normalized(text)
	switch {
	case plain == "":
		return errors.New("the type is missing")
	case strings.ContainsAny(plain, "{};#"):
		return fmt.Errorf("%.80q is more than one type or prototype; declare a new type by itself first", text)
	}
	return nil
}

var attributeWords = []string{"__attribute__", "__declspec", "_Alignas", "alignas"}

// closerOf returns the index of the token that closes the bracket at i, or the number of tokens.
func closerOf(tokens []token, i int) int {
	for depth := 0; i < len(tokens); i++ {
		if depth += nesting(tokens[i].text); depth == 0 {
			break
		}
	}
	return i
}

func nesting(text string) int {
	switch text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// splitPrototype finds the function's name, which may be qualified, as in Lock::open or main.check.
func splitPrototype(text string) (before, name, after string, ok bool) {
	tokens := tokenize(text)
	for i := 0; i < len(tokens); i++ {
		switch {
		case textAt(tokens, i+1) != "(" || !isIdentifier(tokens[i].text):
		case slices.Contains(attributeWords, tokens[i].text):
			i = closerOf(tokens, i+1)
		case textAt(tokens, i+2) != "*": // which would begin a declarator, after a return type
			first := i
			for first > 0 && tokens[first-1].end() == tokens[first].start && !strings.ContainsAny(tokens[first-1].text, "*&()") {
				first--
			}
			start, end := tokens[first].start, tokens[i].end()
			return text[:start], text[start:end], text[end:], first > 0
		}
	}
	return text, "", "", false
}
