package baseline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// RecordOptions say what Record sweeps, and how.
type RecordOptions struct {
	// Provider must keep nothing between analyses.
	Provider session.Provider
	Targets  []target.Target
	Selection
	// Jobs is how many binaries are analysed at once; at least one is.
	Jobs int
	// Overwrite lets the sweep replace answers that differ, which only Accept does otherwise.
	Overwrite bool
	Progress  Progress
}

// Recorded says what a sweep of one target gave.
type Recorded struct {
	Binary    string `json:"binary"`
	File      string `json:"file"`
	Profile   string `json:"profile"`
	Functions int    `json:"functions"`
	Answers   int    `json:"answers"`
	// Failures counts the answers that are failures of the engine, such as a decompiler error.
	Failures int `json:"failures"`
	// Resumed counts the answers that came from an interrupted sweep.
	Resumed int `json:"resumed"`
}

// Record sweeps each target into a transcript in dir, which it creates if need be.
// If it is interrupted, the same call goes on from where it stopped.
func Record(ctx context.Context, dir string, options RecordOptions) ([]Recorded, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil { // first, so that every ".." in it leads somewhere
		return nil, fault.File("write to the baseline's folder", dir, err)
	}
	f := folder{dir: userfile.Clean(dir), headers: &headerCache{}}
	if err := f.locked(func() error { return nil }); err != nil {
		return nil, err
	}
	var targets []target.Target
	plan, seen := planRecord(options), map[target.Identity]bool{}
	for _, t := range options.Targets {
		if plan.has(t.Identity) && !seen[t.Identity] {
			targets, seen[t.Identity] = append(targets, t), true
		}
	}
	recorded, errs := make([]Recorded, len(targets)), make([]error, len(targets))
	var group errgroup.Group
	group.SetLimit(max(1, options.Jobs))
	for i, t := range targets {
		group.Go(func() error {
			options := options
			if options.Selection, errs[i] = plan.parts[t.Identity], ctx.Err(); errs[i] == nil {
				recorded[i], errs[i] = f.record(ctx, t, options)
			}
			if errs[i] != nil {
				errs[i] = fmt.Errorf("%s: %w", cmp.Or(recorded[i].Binary, t.Name()), errs[i])
			}
			return nil
		})
	}
	_ = group.Wait()
	recorded = slices.DeleteFunc(recorded, func(r Recorded) bool { return r.File == "" })
	if err := errors.Join(errs...); err != nil {
		return recorded, err
	}
	for _, t := range targets {
		errs = append(errs, os.RemoveAll(f.journalFolder(t, plan.parts[t.Identity])))
	}
	if len(recorded) == 0 && (options.Function != nil || options.Shards < 2) {
		return nil, errNothingSelected
	}
	return recorded, errors.Join(errs...)
}

func (f folder) record(ctx context.Context, t target.Target, options RecordOptions) (r Recorded, err error) {
	a, err := newAsker(options.Provider, t, nil)
	if err != nil {
		return r, err
	}
	defer a.answers.close()
	r.Binary, r.Profile = labelOf(a.answers.header), a.answers.header.Profile.Digest
	a.say = options.Progress.about(r.Binary)
	defer a.say("")
	functions, err := f.sweep(ctx, a, options, &r)
	if err = cmp.Or(err, a.close(), a.answers.err()); err != nil || len(functions) == 0 && !options.takes(result.Row{}) {
		return r, err
	}
	r.Functions, r.Answers, r.Failures = len(functions), a.heard, a.failures
	a.say("saving")
	err = f.locked(func() (err error) {
		r.File, err = f.save(ctx, a.answers, options)
		return err
	})
	return r, err
}

func (f folder) sweep(ctx context.Context, a *asker, options RecordOptions, r *Recorded) (functions []result.Row, err error) {
	h := a.answers.header
	if !options.Overwrite { // before the analysis, which may be long
		if _, err := f.holding(ctx, scopeOf(h), h.Profile.Digest); err != nil {
			return nil, err
		}
	}
	stop, err := a.keepJournal(ctx, f.journalFolder(a.target, options.Selection), options.Function)
	if err != nil {
		return nil, fault.File("keep the sweep's journal in", f.work(), err)
	}
	defer func() { err = cmp.Or(err, stop()) }()
	r.Resumed = a.heard
	if err := a.begin(ctx); err != nil {
		return nil, err
	}
	if reason := a.skipped[listFunctions.Key()]; reason != "" {
		return nil, fmt.Errorf("the functions cannot be listed: %s", reason)
	}
	if options.takes(result.Row{}) {
		if err := a.sweepBinary(ctx); err != nil {
			return nil, err
		}
	}
	functions = options.among(a.answers.inventory().rows)
	if err := a.sweepFunctions(ctx, functions); err != nil || !options.takes(result.Row{}) {
		return functions, err
	}
	return functions, a.sweepUses(ctx)
}
