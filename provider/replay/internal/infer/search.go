package infer

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

func (f *Facts) search(l *list, parameters canon.Value) (canon.Value, *transcript.Exchange) {
	p, err := ops.SearchStringsOp.Decode(parameters)
	if l == nil || err != nil {
		return nil, nil
	}
	regex := p.Mode == "regex"
	matches, err := lookup.TextMatcher(p.Pattern, regex, p.CaseSensitive)
	inJava := regex && f.ghidra
	if err != nil || strings.ContainsFunc(p.Pattern, mayFoldOtherwise) || inJava && !sharedSyntax().MatchString(p.Pattern) {
		return nil, nil
	}
	if inJava {
		matches = asInJava(p)
	}
	var rows []result.Row
	for _, row := range l.rows() {
		if inJava && strings.ContainsFunc(row.Value, func(r rune) bool { return dividesDialects(p, r) }) {
			return nil, nil
		}
		if matches(row.Value) {
			rows = append(rows, row)
		}
	}
	return canon.MustMarshal(rows), l.Exchange
}

// mayFoldOtherwise is false for the letters whose cases are the same in every version of Unicode that a provider may have.
func mayFoldOtherwise(r rune) bool {
	return r >= 0x180 && (r < 0x386 || r > 0x45f) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// sharedSyntax accepts the regular expressions that Java and RE2 both take, and that asInJava can match as Java does.
// A group is not nested, and not repeated, since Java may then run out of stack.
var sharedSyntax = sync.OnceValue(func() *regexp.Regexp {
	const (
		escape   = `\\[dwnrt!-/:-@\[-^\x60{-~]`
		class    = `\[\^?(?:[a-z]-[a-z]|[A-Z]-[A-Z]|[0-9]-[0-9]|[\w !-%'-,./:-@{-~]|` + escape + `)+-?\]`
		atom     = `(?:[\w\t\n\x60 !"#%&',/:-=>@~.-]|\\[sSDW]|` + escape + `|` + class + `)`
		count    = `(?:0|[1-9][0-9]?)`
		repeat   = `(?:(?:[*+?]|\{` + count + `(?:,` + count + `?)?\})\??)?`
		piece    = `(?:` + atom + repeat + `|\\b|\^)`
		group    = `\((?:\?:)?` + piece + `*(?:\|` + piece + `*)*\)\??`
		sequence = `(?:` + piece + `|` + group + `)*\$?`
	)
	return regexp.MustCompile(`^(?:\(\?i\))?` + sequence + `(?:\|` + sequence + `)*$`)
})

const javaLineEnds = "\n\r\u0085\u2028\u2029"

// asInJava matches a pattern of sharedSyntax. Java knows more line ends than RE2, its \s has
// the vertical tab, and its $ also matches before a line end that closes the value.
func asInJava(p ops.SearchParams) func(string) bool {
	var pattern strings.Builder
	for i, inClass := 0, false; i < len(p.Pattern); i++ {
		token := p.Pattern[i : i+1]
		if token == `\` {
			token, i = p.Pattern[i:i+2], i+1
		}
		switch inClass = token == "[" || inClass && token != "]"; {
		case token == "." && !inClass:
			token = "[^" + javaLineEnds + "]"
		case token == `\s`:
			token = `[\t-\r ]`
		case token == `\S`:
			token = `[^\t-\r ]`
		}
		pattern.WriteString(token)
	}
	matches, _ := lookup.TextMatcher(pattern.String(), true, p.CaseSensitive) // the pattern compiled before these changes
	return func(value string) bool {
		for _, end := range append([]string{"\r\n"}, strings.Split(javaLineEnds, "")...) {
			if line, closed := strings.CutSuffix(value, end); closed {
				return matches(value) || matches(line)
			}
		}
		return matches(value)
	}
}

// dividesDialects reports whether Java and RE2 may see a character differently under a pattern:
// the letters that fold to ASCII ones in only one of them, and the marks that Java counts as part of a word.
func dividesDialects(p ops.SearchParams, r rune) bool {
	folds := !p.CaseSensitive || strings.HasPrefix(p.Pattern, "(?i)")
	return r > unicode.MaxASCII && (folds && strings.ContainsRune("\u0130\u0131\u017f\u212a", r) || strings.Contains(p.Pattern, `\b`) && unicode.Is(unicode.Mn, r))
}
