package report

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/internal/plumbing/display"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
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
// The tests of a binary are its functions, and the questions about all of it.
func (r *Report) WriteJUnit(w io.Writer) error {
	// The counts come first, so the suites are made twice and never held together.
	var counts junitCounts
	for suite := range r.suites() {
		for _, entry := range suite.Cases {
			counts.add(entry)
		}
	}
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(xml.Header)
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	err := encoder.Encode(struct {
		XMLName xml.Name `xml:"testsuites"`
		Name    string   `xml:"name,attr"`
		junitCounts
		Suites junitSuites `xml:"testsuite"`
	}{Name: display.Escape(r.title()), junitCounts: counts, Suites: r.suites()})
	_ = out.WriteByte('\n')
	return errors.Join(err, out.Flush())
}

type junitSuites iter.Seq[*junitSuite]

func (suites junitSuites) MarshalXML(out *xml.Encoder, start xml.StartElement) error {
	for suite := range suites {
		for _, entry := range suite.Cases {
			suite.add(entry)
		}
		if err := out.EncodeElement(suite, start); err != nil {
			return err
		}
	}
	return nil
}

func (r *Report) suites() junitSuites {
	cases := slices.Clip(r.Cases)
	if r.judgedNothing() { // CI servers would show this as a pass
		cases = append([]Case{{Name: "rea-conform " + r.Command, Verdict: Broken, Reason: "no case was judged"}}, cases...)
	}
	for _, name := range r.Unrecorded {
		cases = append(cases, Case{Group: "not checked", Name: name, Verdict: Skipped, Reason: "the baseline has no answers about this binary"})
	}
	return func(yield func(*junitSuite) bool) {
		var groups []*junitSuite
		byName := map[string]*junitSuite{}
		for _, c := range cases {
			if byName[c.Group] == nil {
				byName[c.Group] = &junitSuite{Name: display.Escape(c.Group)}
				groups = append(groups, byName[c.Group])
			}
			byName[c.Group].Cases = append(byName[c.Group].Cases, c.junit())
		}
		for _, suite := range groups {
			if !yield(suite) {
				return
			}
		}
		for _, a := range r.accounts() {
			if !yield(a.suite()) {
				return
			}
		}
	}
}

// maxJUnitLines bounds the text of one function's failure, which CI servers load whole.
const maxJUnitLines = 400

// suite makes one test of each function. A failure stands where its cause is, and its consequences count as skipped.
func (a *account) suite() *junitSuite {
	var tests []Case
	place := map[string]int{}
	for _, c := range a.cases.walk(0, false) {
		if c.Function == "" {
			tests = append(tests, c)
			continue
		}
		if _, seen := place[c.Function]; !seen {
			place[c.Function] = len(tests)
			tests = append(tests, Case{Group: c.Group, Name: functionOf(c).label(), Function: c.Function, Verdict: Skipped, Reason: c.Reason})
		}
		if test := &tests[place[c.Function]]; !test.Fails() && (c.Fails() && a.isAside(c) || test.Verdict == Skipped && c.Verdict != Skipped) {
			if test.Verdict, test.Reason = Same, ""; a.isAside(c) {
				test.Verdict, test.Reason, test.Known = c.Verdict, c.Reason, c.Known
			}
		}
	}
	differsInItself := map[string]bool{}
	for _, q := range a.Questions {
		differsInItself[q.Name] = true
	}
	suite := &junitSuite{Name: display.Escape(a.Name)}
	for _, test := range tests {
		s := a.byKey[test.Function]
		switch {
		case test.Function == "":
			if test.Fails() && !a.isAside(test) && !differsInItself[test.Name] {
				test = Case{Group: test.Group, Name: test.Name, Verdict: Skipped, Reason: "it differs only as a consequence of functions that changed"}
			}
		case s == nil || s.Verdict == Same || test.Fails() && !s.fails:
		case s.has(Consequence):
			test.Verdict, test.Reason = Skipped, "it differs "+s.Story
		default:
			test.Verdict, test.Reason, test.Known = s.Verdict, s.Story, s.Known
			test.Output = strings.Join(cut(s.exampleLines(), maxJUnitLines), "\n")
			if n := len(s.Consequences); n > 0 {
				test.Output += "\nOther answers that repeat this change: " + strconv.Itoa(n)
			}
			if s.consequenceFails && !test.Fails() {
				test.Verdict, test.Known, test.Reason = Changed, "", test.Reason+", which changes other answers"
			}
		}
		suite.Cases = append(suite.Cases, test.junit())
	}
	return suite
}

func functionOf(c Case) Function {
	if c.Function == c.FunctionName {
		return Function{Name: c.FunctionName}
	}
	return Function{Address: c.Function, Name: c.FunctionName}
}

func (c Case) junit() junitCase {
	// The schema has no exponents, and three decimals at most.
	entry := junitCase{Class: display.Escape(c.Group), Name: display.Escape(c.Name), Seconds: float64(int64(c.Seconds*1000)) / 1000}
	message := strings.TrimSuffix(string(c.Verdict)+": "+c.Reason, ": ")
	switch {
	case c.Verdict == Broken:
		entry.Error = &junitOutcome{display.Escape(message), escapeLines(c.log())}
	case c.Fails():
		entry.Failure = &junitOutcome{display.Escape(message), escapeLines(c.log())}
	case c.Verdict == Skipped:
		entry.Skipped = &junitOutcome{Message: display.Escape(c.Reason)}
	case c.Verdict.Fails():
		entry.Skipped = &junitOutcome{Message: display.Escape(message + " (known: " + c.Known + ")")}
	}
	return entry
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
