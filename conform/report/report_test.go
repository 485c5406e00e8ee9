package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/sebdah/goldie/v2"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/internal/plumbing/linediff"
)

const hostile = "\x1b]0;title\a\x1b[31m\x00\xff\u009b\u202e\r\n# heading\n```\n</script><img src=x onerror=\"window.owned=1\">]]><!-- ``@everyone [link](x) | &amp;"

var writers = map[string]func(*Report, io.Writer) error{
	"text":     func(r *Report, w io.Writer) error { return r.WriteText(w, false) },
	"fields":   func(r *Report, w io.Writer) error { return r.WriteFields(w, false) },
	"all":      func(r *Report, w io.Writer) error { return r.WriteAll(w, false) },
	"json":     (*Report).WriteJSON,
	"junit":    (*Report).WriteJUnit,
	"markdown": (*Report).WriteMarkdown,
	"html":     (*Report).WriteHTML,
}

func written(t *testing.T, r *Report, form string) string {
	t.Helper()
	var out bytes.Buffer
	if err := writers[form](r, &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// crowded returns a report of n cases, with text in every place that takes any.
func crowded(n int, text string) *Report {
	r := &Report{Command: "check", Subject: text, Notes: []string{text}, Profiles: []ProfileMove{{
		Old: strings.Repeat("a", 64), New: strings.Repeat("b", 64), Groups: []string{text}, Invalidated: n, AnswersChanged: n / 2, Compared: n,
		Moved: []profile.Change{{Field: "parameters." + text, Old: canon.Quote(text)}},
	}}}
	for i := range n {
		c := Case{Group: fmt.Sprint(text, i%3), Name: fmt.Sprint("function_", i, " ", text), Operation: "analyze_function", Verdict: Changed}
		switch i % 5 {
		case 0, 1:
			before := fmt.Sprintf("int function_%d(void)\n{\n  puts(%s);\n  return 1;\n}", i, text)
			c.Differences = []Difference{{Path: "$.result.pseudocode", Field: "result.pseudocode", Kind: Observation, Lines: linediff.Hunks(before, strings.Replace(before, "return 1", "return 2", 1))}}
		case 2:
			c.Differences = []Difference{{Path: "$." + text, Field: text, Kind: Renumbering, Old: canon.Quote(text), New: canon.Null, More: 2}}
		case 3:
			c.Verdict, c.Reason, c.Operation = Failed, text, text
			if i == 3 {
				c.Output = text
			}
		case 4:
			c.Verdict = Same
		}
		r.Cases = append(r.Cases, c)
	}
	return r
}

func TestForms(t *testing.T) {
	r := crowded(20, "text")
	r.Cases = append(r.Cases,
		Case{Group: "scripts", Name: "flaky", Verdict: Unstable, Known: "reported upstream"},
		Case{Group: "scripts", Name: "edits", Verdict: Skipped, Reason: "the provider cannot edit"},
		Case{Group: "scripts", Name: "opens", Verdict: Passed, Seconds: 0.25})
	for _, form := range []string{"text", "junit", "markdown"} {
		goldie.New(t).Assert(t, "report-"+form, []byte(written(t, r, form)))
	}
}

func TestStatus(t *testing.T) {
	for want, reports := range map[int][][]Case{
		StatusPassed:      {{{Verdict: Same}, {Verdict: Skipped}, {Verdict: Added}, {Verdict: Reworded}, {Verdict: Unstable, Known: "yes"}}},
		StatusDiffers:     {{{Verdict: Changed}}, {{Verdict: Drifted}}, {{Verdict: Unstable}}, {{Verdict: Missing}}, {{Verdict: Failed}}, {{}}},
		StatusCouldNotRun: {nil, {{Verdict: Skipped}}, {{Verdict: Drifted}, {Verdict: Broken, Known: "yes"}}},
	} {
		for _, cases := range reports {
			r := &Report{Cases: cases}
			junit := written(t, r, "junit")
			if r.Status() != want || (want == StatusPassed) == (strings.Contains(junit, "<failure") || strings.Contains(junit, "<error")) {
				t.Errorf("%+v has the status %d, want %d, and\n%s", cases, r.Status(), want, junit)
			}
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	for _, r := range []*Report{crowded(10, hostile), upgraded(hostile)} {
		expectInert(t, r)
	}
	r := crowded(10, hostile)
	var document struct{ Cases []struct{ Reason string } }
	if err := json.Unmarshal([]byte(written(t, r, "json")), &document); err != nil || document.Cases[3].Reason != strings.ToValidUTF8(hostile, "\ufffd") {
		t.Errorf("JSON: %v, %q", err, document)
	}
	var suites struct {
		Name string `xml:"name,attr"`
		junitCounts
	}
	if err := xml.Unmarshal([]byte(written(t, r, "junit")), &suites); err != nil || suites.Tests != 10 || suites.Failures != 8 || !strings.Contains(suites.Name, "<img") {
		t.Errorf("JUnit: %v, %+v", err, suites)
	}
}

func expectInert(t *testing.T, r *Report) {
	t.Helper()
	for _, form := range []string{"text", "fields", "all", "json", "junit", "markdown"} {
		if text := written(t, r, form); !utf8.ValidString(text) || strings.ContainsFunc(text, func(c rune) bool { return c != '\n' && !unicode.IsPrint(c) }) {
			t.Errorf("%s holds a character that a terminal would act on: %q", form, text)
		}
	}
	if outside := outsideCode(written(t, r, "markdown")); regexp.MustCompile(`<img|@everyone|\[link|heading`).MatchString(outside) {
		t.Errorf("Markdown has this outside code:\n%s", outside)
	}
	if page := written(t, r, "html"); strings.Count(page, "</script>") != 2 || strings.Contains(page, "<img") || strings.Contains(page, "<!--") {
		t.Error("the page holds markup from the report")
	}
}

// outsideCode drops code spans and fenced blocks. Both end at the next run of as many backticks, or more.
func outsideCode(markdown string) (outside string) {
	for {
		start := strings.IndexByte(markdown, '`')
		if start < 0 {
			return outside + markdown
		}
		rest := strings.TrimLeft(markdown[start:], "`")
		outside += markdown[:start]
		_, markdown, _ = strings.Cut(rest, markdown[start:len(markdown)-len(rest)])
	}
}

func TestThousandsOfCasesWithOneCauseReadAsOneFinding(t *testing.T) {
	r := crowded(5000, "text")
	if findings := r.Findings(); len(findings) != 4 || len(findings[2].Cases) != 2000 || strings.Count(written(t, r, "text"), "\n") > 60 {
		t.Errorf("%d findings:\n%s", len(findings), written(t, r, "text"))
	}
	for i := range r.Cases {
		r.Cases[i] = Case{Verdict: Failed, Output: strings.Repeat("log\n", 2000)}
	}
	if markdown := written(t, r, "markdown"); len(markdown) > 65_536 || !strings.Contains(markdown, "More is in") {
		t.Errorf("the Markdown has %d bytes", len(markdown))
	}
}
