package baseline

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/harness/rules"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// CheckOptions say whom Check asks, and what.
type CheckOptions struct {
	// Provider returns the provider to ask in place of the one with the recorded id.
	// It must keep nothing between analyses.
	Provider func(recordedID string) (session.Provider, error)
	// Targets are the files and folders in which to find the binaries.
	Targets []string
	Selection
	// Jobs is how many binaries are analysed at once; at least one is.
	Jobs     int
	Rules    rules.Rules
	Progress Progress
}

// Check asks the baseline's questions again, and keeps the answers for Accept.
// A binary that cannot be checked is a case with the verdict error.
func Check(ctx context.Context, path string, options CheckOptions) (*report.Report, error) {
	f, err := openFolder(path)
	if err != nil {
		return nil, err
	}
	digests, err := f.digests()
	if err != nil {
		return nil, err
	}
	say := options.Progress.about(path)
	say("reading")
	held, err := f.catalog(ctx)
	if err != nil {
		return nil, err
	}
	targets := held.sorted()
	plan, err := planCheck(ctx, targets, options.Selection)
	if err != nil {
		return nil, err
	}
	mine := slices.DeleteFunc(slices.Clone(targets), func(l *listing) bool { return !plan.has(l.Identity) })
	draft := f.draftCheck(options.Selection, digests)
	defer draft.discard()
	say("finding the binaries")
	binaries, err := findBinaries(ctx, targets, options.Targets) // those of other shards too, which are not unrecorded
	unrecorded := unrecordedBinaries(ctx, options.Targets, binaries)
	say("")
	if err != nil {
		return nil, err
	}
	outcomes := make([]*outcome, len(mine))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(max(1, options.Jobs))
	for i, l := range mine {
		group.Go(func() (err error) {
			c := checker{CheckOptions: options, listing: l, draft: draft, path: binaries[l.SHA256]}
			c.Selection = plan.parts[l.Identity]
			outcomes[i], err = c.check(groupCtx)
			return cmp.Or(ctx.Err(), err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	r := summarise("check", path, outcomes, options.Rules)
	if r.Shard = plan.shard(options); r.Len() == 0 && !options.leavesWorkToOthers(ctx, targets) {
		return nil, errNothingSelected
	}
	r.Unrecorded = unrecorded
	counts := r.Summary()
	switch unsaved := draft.finish(); {
	case unsaved != nil && counts[report.Same] < r.Len():
		r.Notes = append(r.Notes, "These answers cannot be accepted: "+unsaved.Error())
	case unsaved == nil && counts[report.Changed]+counts[report.Added]+counts[report.Reworded]+counts[report.Missing] > 0:
		r.Notes = append(r.Notes, adviceToAccept)
	}
	arrange(r)
	return r, ctx.Err()
}

// leavesWorkToOthers tells a shard that got nothing to do from a filter that matches nothing.
func (s Selection) leavesWorkToOthers(ctx context.Context, targets []*listing) bool {
	return s.Shards > 1 && (s.Function == nil || slices.ContainsFunc(targets, func(l *listing) bool {
		held, err := readAnswers(ctx, l.scope, l.files)
		if err != nil {
			return false
		}
		defer held.close()
		return Selection{Function: s.Function}.among(held.inventory().rows) != nil
	}))
}

// Explain words an error with its remedy.
func Explain(err error) string {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return strings.TrimSpace(err.Error() + " " + known.Remediation.Action)
	}
	return err.Error()
}

// broken is the outcome for a binary that could not be checked.
func (c *checker) broken(cause error) *outcome {
	digest := c.listing.SHA256
	reason := Explain(cause)
	if c.path != "" { // reports are passed around
		reason = strings.ReplaceAll(reason, userfile.Absolute(c.path), filepath.Base(c.path))
	}
	binary := &report.Binary{Name: c.listing.label, Target: digest}
	binary.Add(report.Case{Group: binary.Name, Name: "analysis", Target: digest, Verdict: report.Broken, Reason: reason})
	binary.Finish(nil)
	c.draft.noteBroken(binary.Name, errors.Is(cause, evidence.ErrDamaged))
	return &outcome{binary: binary}
}
