package cdecl

import (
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

// Normalized spells C text in one way: without comments or a last semicolon, and with one space between tokens.
func Normalized(text string) string { return strings.TrimSuffix(spaced(tokenize(text)), " ;") }

// SplitPrototype finds the function's name, which may be qualified, as in Lock::open or main.check.
func SplitPrototype(text string) (before, name, after string, ok bool) {
	tokens, depth := tokenize(text), 0
	for i, t := range tokens {
		switch {
		case slices.Contains(attributeWords, t.text):
			depth = -1
		case depth != 0 && t.text == "(":
			depth = max(depth, 0) + 1
		case depth != 0 && t.text == ")":
			depth--
		case depth == 0 && isIdentifier(t.text) && textAt(tokens, i+1) == "(" && textAt(tokens, i+2) != "*": // that would follow a return type
			first := i
			for first > 0 && tokens[first-1].end() == tokens[first].start && !strings.ContainsAny(tokens[first-1].text, "*&()") {
				first--
			}
			start := tokens[first].start
			return text[:start], text[start:t.end()], text[t.end():], first > 0
		}
	}
	return text, "", "", false
}
