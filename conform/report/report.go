package report

import (
	"fmt"
	"iter"
	"slices"
	"strings"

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
	Shard    *Shard // nil unless this is one part of a run
	Profiles []ProfileMove
	// Cases are those of run and replay. Those of check and diff are in Binaries, and All yields both.
	Cases    []Case
	Binaries []*Binary
	Notes    []string // sentences for the end of the report, such as what to do next
	// Unrecorded names the binaries that check was pointed at, and that its baseline lacks. They fail nothing.
	Unrecorded []string
}

// shownNotes ends with the binaries that were not checked, so that they stand next to the outcome.
func (r *Report) shownNotes() []string {
	if len(r.Unrecorded) == 0 {
		return r.Notes
	}
	return append(slices.Clip(r.Notes), fmt.Sprintf("NOT CHECKED: the baseline has no answers about %s. Add them with `rea-conform record`.", someOf(r.Unrecorded)))
}

// Shard says which part of a run a report is about.
type Shard struct {
	Index int `json:"index"` // from 1
	Count int `json:"count"`
	// Plan is equal for shards that divide the same work in the same way.
	Plan string `json:"plan,omitzero"`
}

// All yields every case with its index, which is its place in the JSON report.
func (r *Report) All() iter.Seq2[int, Case] { return r.walk(false) }

// walk yields every case, or may pass over those that are same or passed.
func (r *Report) walk(onlyEventful bool) iter.Seq2[int, Case] {
	return func(yield func(int, Case) bool) {
		for i, c := range r.Cases {
			if !yield(i, c) {
				return
			}
		}
		for first, b := range r.placed() {
			for i, c := range b.cases.walk(first, onlyEventful) {
				if !yield(i, c) {
					return
				}
			}
		}
	}
}

// placed yields each binary with the index of its first case.
func (r *Report) placed() iter.Seq2[int, *Binary] {
	return func(yield func(int, *Binary) bool) {
		first := len(r.Cases)
		for _, b := range r.Binaries {
			if !yield(first, b) {
				return
			}
			first += b.cases.total
		}
	}
}

// Case is one script or question.
type Case struct {
	Group      string      `json:"group"` // the binary, transcript or suite that it belongs to
	Name       string      `json:"name"`
	Target     string      `json:"target,omitzero"` // SHA-256
	Operation  string      `json:"operation,omitzero"`
	Parameters canon.Value `json:"parameters,omitzero"`
	// After names the edits that came before the question, as a transcript does.
	After string `json:"after,omitzero"`
	// Function is the entry address of the function that the question is about, or its name if no address is known.
	Function     string  `json:"function,omitzero"`
	FunctionName string  `json:"function_name,omitzero"`
	Verdict      Verdict `json:"verdict"`
	// Reason says in a line why the case failed or was skipped.
	Reason string `json:"reason,omitzero"`
	// Known, if not empty, says why a failing verdict is tolerated. Broken never is.
	Known       string       `json:"known,omitzero"`
	Differences []Difference `json:"differences,omitempty"`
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

	alike int // other pairs that were added to it for showing
}

// Add counts another pair's binaries and answers too.
func (p *ProfileMove) Add(other ProfileMove) {
	p.Groups = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Groups, other.Groups))))
	p.Invalidated += other.Invalidated
	p.AnswersChanged += other.AnswersChanged
	p.Compared += other.Compared
}

// tally counts cases.
type tally struct {
	verdicts              map[Verdict]int
	total, failing, known int
}

func (t *tally) count(c Case) {
	if t.verdicts == nil {
		t.verdicts = map[Verdict]int{}
	}
	t.verdicts[c.Verdict]++
	t.total++
	if c.Fails() {
		t.failing++
	} else if c.Verdict.Fails() {
		t.known++
	}
}

func (r *Report) tally() tally {
	all := tally{verdicts: map[Verdict]int{}}
	for _, verdict := range Verdicts {
		all.verdicts[verdict] = 0
	}
	for _, c := range r.Cases {
		all.count(c)
	}
	for _, b := range r.Binaries {
		for verdict, n := range b.cases.verdicts {
			all.verdicts[verdict] += n
		}
		all.total, all.failing, all.known = all.total+b.cases.total, all.failing+b.cases.failing, all.known+b.cases.known
	}
	return all
}

// Len returns the number of cases.
func (r *Report) Len() int { return r.tally().total }

// Summary counts the cases of each verdict.
func (r *Report) Summary() map[Verdict]int { return r.tally().verdicts }

// judgedNothing is false for a shard that had nothing to do, since the others did the work.
func (r *Report) judgedNothing() bool {
	t := r.tally()
	return t.verdicts[Skipped] == t.total && (r.Shard == nil || t.total > 0)
}

// Status returns the exit status. A run that judged nothing did not pass.
func (r *Report) Status() int {
	switch t := r.tally(); {
	case t.verdicts[Broken] > 0, r.judgedNothing():
		return StatusCouldNotRun
	case t.failing > 0:
		return StatusDiffers
	}
	return StatusPassed
}

// headline gives the outcome and the counts in one line.
func (r *Report) headline() string {
	t := r.tally()
	line := [...]string{"PASS", "FAIL", "COULD NOT RUN"}[r.Status()] + ": " + Counts(t.verdicts)
	switch {
	case t.total == 0:
		line += "there are no cases"
	case t.known > 0:
		line += fmt.Sprintf(" (%d known)", t.known)
	}
	if r.Shard != nil {
		line += fmt.Sprintf(", in shard %d of %d", r.Shard.Index, r.Shard.Count)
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
	if p.alike > 0 {
		return fmt.Sprintf("%.8s… → %.8s…, and %d more alike", p.Old, p.New, p.alike)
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
