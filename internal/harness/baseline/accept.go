package baseline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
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
	// UncheckedShards are those of a sharded check, as I/N, that have left nothing in the baseline's folder.
	UncheckedShards []string `json:"unchecked_shards,omitempty"`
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
		state, err := f.digests()
		if err == nil {
			err = a.load(ctx, f, state)
		}
		if err == nil {
			err = a.stage(ctx, f)
		}
		if err == nil {
			if refusal = a.refusal(); refusal == nil && len(a.Files) > 0 {
				return a.save(f, state)
			}
		}
		return errors.Join(err, f.unstage())
	})
	return a.Accepted, errors.Join(err, refusal)
}

// acceptance is an Accept in progress.
type acceptance struct {
	AcceptOptions
	Accepted
	checks       []lastCheck // one for each shard
	held         catalog
	driftExample string
}

func (a *acceptance) load(ctx context.Context, f folder, state map[string]string) (err error) {
	for _, dir := range f.checks() {
		last, err := f.readCheck(dir)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		a.checks = append(a.checks, last)
	}
	if a.checks == nil {
		return checkAgain("No check of %s has finished, so there is nothing to accept.", f.path())
	}
	shards, versions, broken := a.checks[0].Shards, map[string]string{}, map[string]bool{}
	for _, last := range a.checks {
		for _, label := range last.Damaged {
			if a.Binary == nil || a.Binary.MatchString(label) {
				return fault.New(fault.InvalidRequest, "Nothing was accepted: the last check could not run on %s, because its answers were damaged.", label).
					Remedy("Run `rea-conform check` again, or select the other binaries with --binary.")
			}
		}
		if !last.saw(state) {
			return checkAgain("%s has changed since the last check.", f.path())
		} else if last.Shards != shards {
			return checkAgain("%s holds checks in %d and in %d shards.", f.work(), shards, last.Shards)
		}
		for id, version := range last.Providers {
			if other, seen := versions[id]; seen && other != version {
				return checkAgain("The shards of the last check asked different releases of %s: %s and %s.", id, other, version)
			}
			versions[id] = version
		}
		for _, label := range last.Broken {
			broken[label] = true
			a.Left[report.Broken] = len(broken)
		}
	}
	for shard := 1; shard <= shards; shard++ {
		if !slices.ContainsFunc(a.checks, func(last lastCheck) bool { return last.Shard == shard }) {
			a.UncheckedShards = append(a.UncheckedShards, fmt.Sprint(shard, "/", shards))
		}
	}
	a.held, err = f.catalog(ctx)
	return err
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

func (a *acceptance) refusal() error {
	switch {
	case a.Drift > 0 && !a.Force:
		return &DriftError{a.Drift, a.driftExample}
	case len(a.Files) == 0 && a.narrowed():
		return errors.New("the selection matches no change that can be accepted")
	}
	return nil
}

func (a *acceptance) save(f folder, before map[string]string) error {
	state := maps.Clone(before)
	for _, file := range a.Files {
		name := filepath.Base(file)
		state[name] = digestOf(f.work(stagedName, name))
		if state[name] == canon.SHA256("") {
			delete(state, name)
		}
	}
	for _, last := range a.checks {
		last.States = append(last.States, state)
		if err := last.save(); err != nil {
			return err
		}
	}
	return f.decide()
}
