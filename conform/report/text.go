package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rea-conform/rea/internal/plumbing/display"
)

// ANSI styles.
const (
	plain  = ""
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
)

// Examples fill the text up to screenLines, but always get leastExampleLines.
const (
	screenLines       = 60
	leastExampleLines = 24
)

// terminal writes escaped lines, and counts them.
type terminal struct {
	out    *bufio.Writer
	colour bool
	lines  int
}

func (t *terminal) line(indent int, style, text string) {
	text = display.Escape(text)
	if t.colour && style != plain {
		text = "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	fmt.Fprintf(t.out, "%*s%s\n", indent, "", text)
	t.lines++
}

func (t *terminal) gap() { t.line(0, plain, "") }

func (t *terminal) heading(fails bool, text string) {
	if fails {
		t.line(0, bold+";"+red, text)
	} else {
		t.line(0, bold+";"+yellow, text)
	}
}

func (t *terminal) diff(indent int, lines []string) {
	for _, text := range lines {
		t.line(indent, diffStyle(text), text)
	}
}

// WriteText writes the report for a terminal, with the outcome in its last line.
// For check and diff it says which functions changed, and shows the first few.
func (r *Report) WriteText(w io.Writer, colour bool) error {
	if r.Binaries == nil {
		return r.WriteFields(w, colour)
	}
	t, o := &terminal{out: bufio.NewWriter(w), colour: colour}, r.overview()
	for _, s := range o.summaries {
		t.summary(s)
	}
	quiet, more := t.profiles(r), ""
	const closingLines = 4 // the three sentences before the notes, and the outcome
	room := max(screenLines-t.lines-len(r.shownNotes())-closingLines, leastExampleLines)
	for ; len(o.examples) > 0; o.examples = o.examples[1:] {
		e := o.examples[0]
		const frame, fewest = 2, 8 // a heading and a gap; fewer lines of a diff say nothing
		if room -= frame; room < min(len(e.lines), fewest) {
			break
		}
		lines := cut(e.lines, min(room, maxExampleLines))
		t.heading(e.fails, string(e.verdict)+" "+e.title)
		t.diff(4, lines)
		t.gap()
		room -= len(lines)
	}
	if o.differs {
		more = "--all shows every difference, by function, and --fields groups them by field."
	}
	return t.close(r, more, o.rest, quiet)
}

func (t *terminal) summary(s summary) {
	t.line(0, bold, s.Binary+": "+s.Title)
	labelWidth, countWidth := 0, 0
	for _, row := range s.Rows {
		labelWidth, countWidth = max(labelWidth, len(row.Label)), max(countWidth, len(fmt.Sprint(row.Count)))
	}
	for _, row := range s.Rows {
		t.line(2, plain, fmt.Sprintf("%-*s  %*d  %s", labelWidth, row.Label, countWidth, row.Count, row.Text))
	}
	t.gap()
}

// WriteFields is WriteText with the findings by field, in place of the functions.
func (r *Report) WriteFields(w io.Writer, colour bool) error {
	t := &terminal{out: bufio.NewWriter(w), colour: colour}
	quiet := t.profiles(r)
	findings, rest := r.shownFindings()
	for _, f := range findings {
		t.heading(f.fails(), strings.TrimSpace(string(f.Verdict)+" "+f.subject())+" ("+f.extent()+")")
		t.line(2, plain, f.labels[0])
		t.diff(4, f.example)
		for _, text := range f.others() {
			t.line(2, faint, text)
		}
		t.gap()
	}
	return t.close(r, rest, quiet)
}

// WriteAll is WriteText with every function and every difference.
func (r *Report) WriteAll(w io.Writer, colour bool) error {
	t := &terminal{out: bufio.NewWriter(w), colour: colour}
	quiet := t.profiles(r)
	for _, c := range r.Cases {
		if !c.Verdict.uneventful() {
			t.heading(c.Fails(), string(c.Verdict)+" "+c.label())
			t.diff(4, c.details())
			t.gap()
		}
	}
	for _, a := range r.accounts() {
		if s := a.summary(); len(s.Rows) > 0 {
			t.summary(s)
			t.everyCase(a)
		}
	}
	return t.close(r, quiet)
}

func (t *terminal) everyCase(a *account) {
	byFunction := map[*subject][]Case{} // nil has the questions about the whole binary, and the asides
	for _, c := range a.cases.walk(0, true) {
		s := a.byKey[c.Function]
		if a.isAside(c) {
			s = nil
		}
		byFunction[s] = append(byFunction[s], c)
	}
	for _, s := range append(a.ranked(), nil) {
		cases := byFunction[s]
		if cases == nil {
			continue
		}
		if s == nil {
			t.line(0, bold, a.Name+": the whole binary, and what was not compared")
		} else {
			t.heading(s.fails, string(s.Verdict)+" "+a.Name+": "+s.title())
		}
		slices.SortStableFunc(cases, func(x, y Case) int { return trueFirst(x.inPseudocode(), y.inPseudocode()) })
		for _, c := range cases {
			t.line(2, plain, string(c.Verdict)+" "+c.Name)
			if s == nil || s.Fate == "" || c.Differences != nil || c.Verdict == Unstable { // or the heading gave the reason
				t.diff(4, c.details())
			}
		}
		t.gap()
	}
}

// profiles returns a sentence about those that it leaves out.
func (t *terminal) profiles(r *Report) (rest string) {
	profiles, rest := r.shownProfiles()
	for _, p := range profiles {
		t.line(0, bold, fmt.Sprintf("profile %s (%s)", p.digests(), someOf(p.Groups)))
		for _, change := range p.Moved {
			t.line(2, plain, fmt.Sprintf("%s: %s → %s", change.Field, brief(change.Old), brief(change.New)))
		}
		t.line(2, plain, p.consequence())
		t.gap()
	}
	return rest
}

func (t *terminal) close(r *Report, sentences ...string) error {
	for _, note := range append(sentences, r.shownNotes()...) {
		if note != "" {
			t.line(0, plain, note)
		}
	}
	style := red
	if r.Status() == StatusPassed {
		style = green
	}
	t.line(0, bold+";"+style, r.headline())
	return t.out.Flush()
}

func diffStyle(line string) string {
	switch {
	case strings.HasPrefix(line, "-"):
		return red
	case strings.HasPrefix(line, "+"):
		return green
	case strings.HasPrefix(line, "@@"):
		return faint
	}
	return plain
}
