package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rea-conform/rea/core/canon"
)

// How much the forms that people read show. JSON and HTML hold everything.
const (
	maxValueBytes   = 200
	maxExampleLines = 25
	maxNamedCases   = 4
	maxFindings     = 40
)

// linesOf shows a difference in the manner of a diff. They are not yet escaped.
func linesOf(d Difference) []string {
	lines := []string{"at " + d.Path}
	if d.Moved {
		lines[0] += " (order: its old and new index)"
	}
	lines = append(lines, splitLines(d.Lines)...)
	if d.Old != nil {
		lines = append(lines, "-"+brief(d.Old))
	}
	if d.New != nil {
		lines = append(lines, "+"+brief(d.New))
	}
	if d.More > 0 {
		lines = append(lines, fmt.Sprintf("and %d more in this field", d.More))
	}
	return lines
}

// cut keeps the first lines, and counts the others.
func cut(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most-1:most-1], fmt.Sprintf("and %d more lines", len(lines)-most+1))
}

// example shows what a case has to say about one of its differences, which may be zero.
func (c Case) example(d Difference) []string {
	lines := splitLines(c.Reason)
	if c.Known != "" {
		return append(lines, "known: "+c.Known)
	}
	if d.Path != "" {
		lines = cut(append(lines, linesOf(d)...), maxExampleLines)
	}
	if c.Fails() {
		lines = append(lines, splitLines(c.Output)...)
	}
	return lines
}

func (c Case) inPseudocode() bool {
	return slices.ContainsFunc(c.Differences, func(d Difference) bool { return isPseudocode(c, d) })
}

// details shows all that a case holds.
func (c Case) details() []string {
	lines := splitLines(c.Reason)
	if c.Known != "" {
		lines = append(lines, "known: "+c.Known)
	}
	return append(lines, c.log()...)
}

// log shows a case's differences, those of its pseudocode first, and its output.
func (c Case) log() (lines []string) {
	for _, first := range []bool{true, false} {
		for _, d := range c.Differences {
			if isPseudocode(c, d) == first {
				lines = append(lines, linesOf(d)...)
			}
		}
	}
	return append(lines, splitLines(c.Output)...)
}

// others names a few of a finding's cases after the first.
func (f Finding) others() []string {
	var lines []string
	for i, label := range f.labels[1:] {
		if i == maxNamedCases-1 && len(f.Cases) > maxNamedCases+1 {
			return append(lines, fmt.Sprintf("and %d more", len(f.Cases)-maxNamedCases))
		}
		lines = append(lines, "also "+label)
	}
	return lines
}

// shownFindings returns the findings to print, and a line about the rest.
func (r *Report) shownFindings() (shown []Finding, rest string) {
	findings := r.Findings()
	if len(findings) <= maxFindings {
		return findings, ""
	}
	return findings[:maxFindings], fmt.Sprintf("%d more findings are in the JSON and HTML reports.", len(findings)-maxFindings)
}

// shownProfiles returns the pairs to print. Those in which the same parameters moved are
// added up. Those in which nothing moved are only counted.
func (r *Report) shownProfiles() (shown []ProfileMove, rest string) {
	quiet := 0
	for _, p := range r.Profiles {
		at := slices.IndexFunc(shown, func(other ProfileMove) bool {
			return p.Old != p.New && other.Old != other.New && canon.MustMarshal(p.Moved).Equal(canon.MustMarshal(other.Moved))
		})
		switch {
		case p.Old == p.New && p.AnswersChanged == 0:
			quiet++
		case at < 0:
			shown = append(shown, p)
		default:
			shown[at].Add(p)
			shown[at].alike++
		}
	}
	if quiet > 0 {
		rest = fmt.Sprintf("Profiles whose digest and answers are unchanged: %d of %d.", quiet, len(r.Profiles))
	}
	return shown, rest
}

func splitLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}

func brief(v canon.Value) string {
	if v == nil {
		return "(absent)"
	}
	return shorten(v.String(), maxValueBytes)
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

func someOf(names []string) string {
	if len(names) <= maxNamedCases {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamedCases-1], ", "), len(names)-maxNamedCases+1)
}
