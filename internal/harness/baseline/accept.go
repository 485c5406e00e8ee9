package baseline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// AcceptOptions select among the last check's changes. The zero value takes all, and refuses drift.
type AcceptOptions struct {
	Verdicts   []report.Verdict
	Operations []string
	Binary     *regexp.Regexp
	Function   *regexp.Regexp
	// Force also takes answers that changed or went away under the same digest.
	Force bool
}

// Accepted says what Accept did.
type Accepted struct {
	Taken map[report.Verdict]int `json:"taken"` // same counts the answers that only moved to the new profile
	Left  map[report.Verdict]int `json:"left"`
	Files []string               `json:"files"`
	// Drift counts the answers taken that differ under the same digest.
	Drift int `json:"drift"`
}

// DriftError is the refusal to take answers that differ under the same digest. Nothing was changed.
type DriftError struct {
	Count   int
	Example string
}

func (e *DriftError) Error() string {
	return fmt.Sprintf("nothing was accepted, because answers drifted under the same profile digest (%d, such as %s). %s Take the rest with --verdict, or these too with --force.",
		e.Count, e.Example, NeedsNewParameter)
}

// Accept takes answers of the last Check into the baseline, all at once or not at all.
func Accept(ctx context.Context, path string, options AcceptOptions) (Accepted, error) {
	a := acceptance{AcceptOptions: options, Accepted: Accepted{Taken: map[report.Verdict]int{}, Left: map[report.Verdict]int{}}}
	f, err := openFolder(path)
	if err != nil {
		return a.Accepted, err
	}
	if !f.canAccept() {
		return a.Accepted, fmt.Errorf("%s: %w", path, errNotTranscripts)
	}
	var refusal error
	err = f.locked(func() error {
		last, err := a.load(ctx, f)
		for i := 0; err == nil && i < len(last.Targets); i++ {
			err = a.take(last.Targets[i])
		}
		if err != nil {
			return err
		}
		if refusal = a.refusal(); refusal == nil && len(a.Files) > 0 {
			err = a.save(ctx, f, last)
		}
		return err
	})
	return a.Accepted, errors.Join(err, refusal)
}

// acceptance is an Accept in progress.
type acceptance struct {
	AcceptOptions
	Accepted
	held, fresh  answersByTarget
	driftExample string
}

func (a *acceptance) load(ctx context.Context, f folder) (last lastCheck, err error) {
	if last, err = f.readVerdicts(); err != nil {
		return last, err
	}
	for _, label := range last.Damaged {
		if a.Binary == nil || a.Binary.MatchString(label) {
			return last, fault.New(fault.InvalidRequest, "Nothing was accepted: the last check could not run on %s, because its answers were damaged.", label).
				Remedy("Run `rea-conform check` again, or select the other binaries with --binary.")
		}
	}
	if a.held, err = f.read(ctx); err != nil {
		return last, err
	}
	digests, err := f.digests()
	if err != nil {
		return last, err
	}
	if !slices.ContainsFunc(last.States, func(state map[string]string) bool { return maps.Equal(state, digests) }) {
		return last, checkAgain("%s has changed since the last check.", f.path())
	}
	a.fresh = answersByTarget{}
	if last.Broken > 0 {
		a.Left[report.Broken] = last.Broken
	}
	_, err = a.fresh.read(ctx, f.checkedAnswers(), nil)
	return last, err
}

func (a *acceptance) narrowed() bool {
	return a.Verdicts != nil || a.Operations != nil || a.Binary != nil || a.Function != nil
}

func (a *acceptance) selects(label string, c checkedCase) bool {
	return (a.Verdicts == nil || slices.Contains(a.Verdicts, c.Verdict)) &&
		(a.Operations == nil || slices.Contains(a.Operations, c.Operation)) &&
		(a.Binary == nil || a.Binary.MatchString(label)) &&
		Selection{Function: a.Function}.takes(result.Row{Address: c.Address, Value: c.Function})
}

// take applies the selected changes to one target, in memory.
func (a *acceptance) take(checked checkedTarget) error {
	held, fresh := a.held[checked.Target], a.fresh[checked.Target]
	if held == nil { // an earlier accept dropped all of it
		return nil
	} else if fresh == nil {
		fresh = &targetAnswers{}
	}
	home := held.sorted()[0].files[:1] // of new questions
	var unchanged []checkedCase
	tookAny := false
	for _, c := range checked.Cases {
		old, now := held.find(c.question()), fresh.find(c.question())
		switch {
		case now == nil && c.Verdict != report.Missing && c.Verdict != report.Unstable && c.Verdict != report.Skipped:
			return checkAgain("The last check's answer to %s is lost.", c.question())
		case old == nil && now == nil, old != nil && now != nil && old.holds(now): // taken before
		case c.Verdict == report.Same, c.Verdict == report.Unstable && c.Known && c.Moved:
			unchanged = append(unchanged, c)
		case c.Verdict == report.Unstable, !a.selects(checked.Label, c), c.Verdict == report.Skipped && a.Verdicts == nil:
			a.Left[c.Verdict]++
		default:
			if c.Verdict.Fails() && !c.Moved {
				a.Drift++
				if a.driftExample == "" {
					a.driftExample = fmt.Sprintf("%s of %s", c.question(), checked.Label)
				}
			}
			tookAny = true
			a.replace(held, c, now, home)
		}
	}
	// What did not change goes along to the new profile.
	for _, c := range unchanged {
		if tookAny || a.selects(checked.Label, c) {
			a.replace(held, c, fresh.find(c.question()), home)
		}
	}
	return nil
}

// replace puts now in place of the old answer, or drops the question if now is nil.
func (a *acceptance) replace(held *targetAnswers, c checkedCase, now *entry, files []string) {
	if old := held.find(c.question()); old != nil {
		files = old.files
	}
	delete(held.entries, c.question().Key())
	if now != nil {
		now.files = files
		held.put(now)
	}
	a.Taken[c.Verdict]++
	for _, file := range files {
		if !slices.Contains(a.Files, file) {
			a.Files = append(a.Files, file)
		}
	}
}

func (a *acceptance) refusal() error {
	switch {
	case a.Drift > 0 && !a.Force:
		return &DriftError{a.Drift, a.driftExample}
	case len(a.Files) == 0 && a.narrowed():
		return errors.New("the selection matches no change that can be accepted")
	}
	return nil
}

func (a *acceptance) save(ctx context.Context, f folder, last lastCheck) error {
	slices.Sort(a.Files)
	for _, file := range a.Files {
		if !strings.HasSuffix(file, compressedSuffix) {
			if err := transcript.CheckWritable(file); err != nil { // a capture has the same suffix
				return err
			}
		}
	}
	state, err := f.digests()
	if err == nil {
		err = f.stage(ctx, a.held, a.Files)
	}
	if err != nil {
		return err
	}
	for _, file := range a.Files {
		name := filepath.Base(file)
		state[name] = digestOf(f.work(stagedName, name))
		if len(a.held.in(file)) == 0 {
			delete(state, name)
		}
	}
	last.States = append(last.States, state)
	if err := f.saveVerdicts(last); err != nil {
		return err
	}
	return f.decide()
}
