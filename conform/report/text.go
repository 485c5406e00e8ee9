package report

import (
	"bufio"
	"fmt"
	"io"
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

// WriteText writes the report for a terminal, with the outcome in its last line.
func (r *Report) WriteText(w io.Writer, colour bool) error {
	out := bufio.NewWriter(w)
	line := func(indent int, style, text string) {
		text = display.Escape(text)
		if colour && style != plain {
			text = "\x1b[" + style + "m" + text + "\x1b[0m"
		}
		fmt.Fprintf(out, "%*s%s\n", indent, "", text)
	}
	profiles, quiet := r.shownProfiles()
	for _, p := range profiles {
		line(0, bold, fmt.Sprintf("profile %s (%s)", p.digests(), someOf(p.Groups)))
		for _, change := range p.Moved {
			line(2, plain, fmt.Sprintf("%s: %s → %s", change.Field, brief(change.Old), brief(change.New)))
		}
		line(2, plain, p.consequence())
		line(0, plain, "")
	}
	findings, rest := r.shownFindings()
	for _, f := range findings {
		style := yellow
		if f.fails() {
			style = red
		}
		line(0, bold+";"+style, strings.TrimSpace(string(f.Verdict)+" "+f.subject())+" ("+f.extent()+")")
		line(2, plain, r.Cases[f.Cases[0]].label())
		for _, text := range r.example(f) {
			line(4, diffStyle(text), text)
		}
		for _, text := range r.others(f) {
			line(2, faint, text)
		}
		line(0, plain, "")
	}
	for _, note := range append([]string{rest, quiet}, r.Notes...) {
		if note != "" {
			line(0, plain, note)
		}
	}
	style := red
	if r.Status() == StatusPassed {
		style = green
	}
	line(0, bold+";"+style, r.headline())
	return out.Flush()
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
