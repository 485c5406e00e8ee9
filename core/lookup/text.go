package lookup

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// TextMatcher returns the test of the searches for text. A regular expression is in RE2 syntax.
func TextMatcher(pattern string, regex, caseSensitive bool) (func(value string) bool, error) {
	switch {
	case !regex && caseSensitive:
		return func(value string) bool { return strings.Contains(value, pattern) }, nil
	case !regex:
		folded := fold(pattern)
		return func(value string) bool { return strings.Contains(fold(value), folded) }, nil
	case !caseSensitive:
		pattern = "(?i)" + pattern
	}
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	return expression.MatchString, nil
}

// fold goes through upper case so that letters with two lower forms, such as sigma, meet.
func fold(text string) string {
	if utf8.RuneCountInString(text) != len(text) {
		text = strings.ToUpper(text)
	}
	return strings.ToLower(text)
}
