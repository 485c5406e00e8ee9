package ghidra

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// properties holds the non-empty values of each key in a file of KEY=VALUE lines.
type properties map[string][]string

func readProperties(path string) (properties, error) {
	text, err := userfile.ReadText(path)
	if err != nil {
		return nil, err
	}
	p := properties{}
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(line, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if value != "" && !strings.HasPrefix(key, "#") {
			p[key] = append(p[key], value)
		}
	}
	return p, nil
}

func (p properties) first(key string) string { return cmp.Or(p[key]...) }

// versionNumbers returns the numbers in a version such as "12.1.4" or "21-ea", and at least one.
func versionNumbers(version string) []int {
	var numbers []int
	for _, digits := range strings.FieldsFunc(version, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(digits)
		numbers = append(numbers, n)
	}
	return append(numbers, 0)
}
