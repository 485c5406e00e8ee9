package annotations

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// Format returns the text of a file that holds the set.
//
// The layout is for git. Each fact repeats its address, so no merge can move it to another. A blank
// line and a heading keep a change to one address apart from a new block beside it.
func (s *Set) Format(subject Subject) []byte {
	s = s.clone()
	var out bytes.Buffer
	lines := func(lines ...string) {
		for _, line := range lines {
			out.WriteString(line + "\n")
		}
	}
	lines(s.opening...)
	fmt.Fprintf(&out, "%s %d\n%s %s\n\n", formatWord, Version, targetWord, subject)
	for _, d := range s.declarations {
		lines(d.remarks...)
		if strings.HasSuffix(d.Text, "\n};") { // git would take the two sides' "};" for one line
			d.Text += " // " + d.Name
		}
		lines(d.Text, "")
	}
	for i, fact := range s.facts {
		if i == 0 || s.facts[i-1].Address != fact.Address {
			lines("# " + fact.Address.String())
		}
		lines(fact.remarks...)
		lines(fact.String() + " " + quoteIfNeeded(fact.Value))
		if i+1 == len(s.facts) || s.facts[i+1].Address != fact.Address {
			lines("")
		}
	}
	lines(s.closing...)
	return out.Bytes()
}

func quoteIfNeeded(value string) string {
	if value[0] == '"' || value != strings.TrimSpace(value) || strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(value)
	}
	return value
}
