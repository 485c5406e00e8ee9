// Package report holds the outcome of a rea-conform command, and writes it as
// terminal text, JSON, JUnit, Markdown or a self-contained HTML page.
//
// Every string in a Report is plain text, and may come from a binary. Each
// writer escapes it for its own form.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rea-conform/rea/conform/diff"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/profile"
)

// Verdict is the outcome of one case.
type Verdict string

// The verdicts.
const (
	Broken   Verdict = "error" // the case could not run
	Drifted  Verdict = "drifted"
	Unstable Verdict = "unstable"
	Failed   Verdict = "failed"
	Missing  Verdict = "missing"
	Changed  Verdict = "changed"
	Added    Verdict = "added"
	Reworded Verdict = "reworded"
	Skipped  Verdict = "skipped"
	Same     Verdict = "same"
	Passed   Verdict = "passed" // a script ran to its end
)

// Verdicts lists every verdict, the most serious first.
var Verdicts = []Verdict{Broken, Drifted, Unstable, Failed, Missing, Changed, Added, Reworded, Skipped, Same, Passed}

// Fails reports whether the verdict fails a run, unless the case is known.
func (v Verdict) Fails() bool { return v.rank() <= Changed.rank() }

func (v Verdict) rank() int { return slices.Index(Verdicts, v) }

func (v Verdict) uneventful() bool { return v == Same || v == Passed }

// The exit statuses of rea-conform.
const (
	StatusPassed      = 0
	StatusDiffers     = 1
	StatusCouldNotRun = 2
)

// Report is the outcome of one command.
type Report struct {
	Command  string // run, replay, check or diff
	Subject  string // what was judged, in a few words
	Profiles []ProfileMove
	Cases    []Case
	Notes    []string // sentences for the end of the report, such as what to do next
}

// Case is one script or question.
type Case struct {
	Group      string      `json:"group"` // the binary, transcript or suite that it belongs to
	Name       string      `json:"name"`
	Target     string      `json:"target,omitzero"` // SHA-256
	Operation  string      `json:"operation,omitzero"`
	Parameters canon.Value `json:"parameters,omitzero"`
	Verdict    Verdict     `json:"verdict"`
	// Reason says in a line why the case failed or was skipped.
	Reason string `json:"reason,omitzero"`
	// Known, if not empty, says why a failing verdict is tolerated. Broken never is.
	Known       string            `json:"known,omitzero"`
	Differences []diff.Difference `json:"differences,omitempty"`
	// Output is a log of several lines, such as a failed script's.
	Output  string  `json:"output,omitzero"`
	Seconds float64 `json:"seconds,omitzero"`
}

// Fails reports whether the case fails the run.
func (c Case) Fails() bool { return c.Verdict == Broken || c.Verdict.Fails() && c.Known == "" }

// ProfileMove is a pair of profiles whose answers were compared.
type ProfileMove struct {
	Old    string           `json:"old"` // digest
	New    string           `json:"new"`
	Moved  []profile.Change `json:"moved"`
	Groups []string         `json:"groups"`
	// Invalidated counts the old entries that stop matching.
	Invalidated int `json:"invalidated"`
	// AnswersChanged counts the questions whose observations differ.
	AnswersChanged int `json:"answers_changed"`
	// Compared counts the questions that both sides answered.
	Compared int `json:"compared"`
}

// Summary counts the cases of each verdict.
func (r *Report) Summary() map[Verdict]int {
	counts := map[Verdict]int{}
	for _, verdict := range Verdicts {
		counts[verdict] = 0
	}
	for _, c := range r.Cases {
		counts[c.Verdict]++
	}
	return counts
}

// Status returns the exit status. A run that judged nothing did not pass.
func (r *Report) Status() int {
	counts := r.Summary()
	switch {
	case counts[Broken] > 0, counts[Skipped] == len(r.Cases):
		return StatusCouldNotRun
	case slices.ContainsFunc(r.Cases, Case.Fails):
		return StatusDiffers
	}
	return StatusPassed
}

// headline gives the outcome and the counts in one line.
func (r *Report) headline() string {
	counts, known := r.Summary(), 0
	for _, c := range r.Cases {
		if c.Verdict.Fails() && !c.Fails() {
			known++
		}
	}
	line := [...]string{"PASS", "FAIL", "COULD NOT RUN"}[r.Status()] + ": " + Counts(counts)
	switch {
	case len(r.Cases) == 0:
		line += "there are no cases"
	case known > 0:
		line += fmt.Sprintf(" (%d known)", known)
	}
	return line
}

// Counts words counts of verdicts, as in "2 changed, 40 same".
func Counts(counts map[Verdict]int) string {
	var parts []string
	for _, verdict := range Verdicts {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprint(counts[verdict], " ", verdict))
		}
	}
	return strings.Join(parts, ", ")
}

func (r *Report) title() string {
	return strings.TrimSpace("rea-conform " + r.Command + " " + r.Subject)
}

func (c Case) label() string {
	if c.Group == "" {
		return c.Name
	}
	return c.Group + ": " + c.Name
}

// digests names the pair.
func (p ProfileMove) digests() string {
	if p.Old == p.New {
		return fmt.Sprintf("%.8s…, unchanged", p.Old)
	}
	return fmt.Sprintf("%.8s… → %.8s…", p.Old, p.New)
}

// consequence says what the pair means for stored answers.
func (p ProfileMove) consequence() string {
	switch {
	case p.Old == p.New && p.AnswersChanged == 0:
		return "Snapshots stay valid."
	case p.Old == p.New:
		return "The digest did not move although " + count(p.AnswersChanged, "answer") + " did, so old snapshots would replay stale answers as exact."
	}
	text := fmt.Sprintf("Entries that stop matching: %d. ", p.Invalidated)
	switch {
	case p.Compared == 0:
		return text + "No question was answered on both sides."
	case p.AnswersChanged == 0:
		return text + "The digest moved although no answer did."
	}
	return text + fmt.Sprintf("Answers that differ: %d of %d.", p.AnswersChanged, p.Compared)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
