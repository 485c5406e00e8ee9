package report

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/rea-conform/rea/internal/plumbing/display"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds float64       `xml:"time,attr"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes one test suite for each group. A known failure counts as skipped.
func (r *Report) WriteJUnit(w io.Writer) error {
	all := junitReport{Name: display.Escape(r.title())}
	cases := r.Cases
	if r.Summary()[Skipped] == len(cases) { // CI servers would show this as a pass
		cases = append([]Case{{Name: "rea-conform " + r.Command, Verdict: Broken, Reason: "no case was judged"}}, cases...)
	}
	suites := map[string]*junitSuite{}
	for _, c := range cases {
		suite := suites[c.Group]
		if suite == nil {
			suite = &junitSuite{Name: display.Escape(c.Group)}
			suites[c.Group] = suite
			all.Suites = append(all.Suites, suite)
		}
		entry := c.junit()
		suite.Cases = append(suite.Cases, entry)
		suite.add(entry)
		all.add(entry)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(all); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func (c Case) junit() junitCase {
	// The schema has no exponents, and three decimals at most.
	entry := junitCase{Class: display.Escape(c.Group), Name: display.Escape(c.Name), Seconds: float64(int64(c.Seconds*1000)) / 1000}
	message := strings.TrimSuffix(string(c.Verdict)+": "+c.Reason, ": ")
	switch {
	case c.Verdict == Broken:
		entry.Error = &junitOutcome{display.Escape(message), c.log()}
	case c.Fails():
		entry.Failure = &junitOutcome{display.Escape(message), c.log()}
	case c.Verdict == Skipped:
		entry.Skipped = &junitOutcome{Message: display.Escape(c.Reason)}
	case c.Verdict.Fails():
		entry.Skipped = &junitOutcome{Message: display.Escape(message + " (known: " + c.Known + ")")}
	}
	return entry
}

func (c Case) log() string {
	var lines []string
	for _, d := range c.Differences {
		lines = append(lines, linesOf(d)...)
	}
	if c.Output != "" {
		lines = append(lines, splitLines(c.Output)...)
	}
	return escapeLines(lines)
}

func escapeLines(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(display.Escape(line) + "\n")
	}
	return text.String()
}

func (n *junitCounts) add(c junitCase) {
	n.Tests++
	switch {
	case c.Error != nil:
		n.Errors++
	case c.Failure != nil:
		n.Failures++
	case c.Skipped != nil:
		n.Skipped++
	}
}
