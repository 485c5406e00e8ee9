package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rea-conform/rea/conform/diff"
	"github.com/rea-conform/rea/core/canon"
)

// How much the forms that people read show. JSON and HTML hold everything.
const (
	maxValueBytes   = 200
	maxExampleLines = 24
	maxNamedCases   = 4
	maxFindings     = 40
)

// linesOf shows a difference in the manner of a diff. They are not yet escaped.
func linesOf(d diff.Difference) []string {
	lines := []string{"at " + d.Path}
	if d.Moved {
		lines[0] += " (order: its old and new index)"
	}
	if d.Lines != "" {
		lines = append(lines, splitLines(d.Lines)...)
	}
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

// example shows what a finding's first case has to say about it.
func (r *Report) example(f Finding) []string {
	c := r.Cases[f.Cases[0]]
	var lines []string
	if c.Reason != "" {
		lines = splitLines(c.Reason)
	}
	if c.Known != "" {
		return append(lines, "known: "+c.Known)
	}
	for _, d := range c.Differences {
		if causeOf(d) == f.Field && d.Kind == f.Kind {
			lines = append(lines, linesOf(d)...)
			if extra := len(lines) - maxExampleLines; extra > 1 {
				lines = append(lines[:maxExampleLines], fmt.Sprintf("and %d more lines", extra))
			}
			break
		}
	}
	if c.Output != "" && c.Fails() {
		lines = append(lines, splitLines(c.Output)...)
	}
	return lines
}

// others names a few of a finding's cases after the first.
func (r *Report) others(f Finding) []string {
	var lines []string
	for i, index := range f.Cases[1:] {
		if i == maxNamedCases-1 && len(f.Cases) > maxNamedCases+1 {
			return append(lines, fmt.Sprintf("and %d more", len(f.Cases)-maxNamedCases))
		}
		lines = append(lines, "also "+r.Cases[index].label())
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

// shownProfiles returns the pairs to print. Those in which nothing moved are only counted.
func (r *Report) shownProfiles() (shown []ProfileMove, rest string) {
	shown = slices.DeleteFunc(slices.Clone(r.Profiles), func(p ProfileMove) bool { return p.Old == p.New && p.AnswersChanged == 0 })
	if quiet := len(r.Profiles) - len(shown); quiet > 0 {
		rest = fmt.Sprintf("Profiles whose digest and answers are unchanged: %d of %d.", quiet, len(r.Profiles))
	}
	return shown, rest
}

func splitLines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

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
