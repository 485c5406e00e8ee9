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
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/harness/compare"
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
	b, err := f.read(ctx)
	if err != nil {
		return nil, err
	}
	unsaved := errNotTranscripts
	if f.canAccept() { // a check that does not finish must not leave an earlier one to be accepted
		unsaved = f.locked(f.forgetCheck)
	}
	say("finding the binaries")
	binaries, err := findBinaries(ctx, b, options.Targets)
	say("")
	if err != nil {
		return nil, err
	}
	targets, labels := b.sorted(), b.labels()
	comparisons := make([]*comparison, len(targets))
	var group errgroup.Group
	group.SetLimit(max(1, options.Jobs))
	for i, s := range targets {
		group.Go(func() error {
			id := s.header.Target
			c := checker{CheckOptions: options, old: s, label: labels[id], edits: editsOf(s)}
			var err error
			if comparisons[i], err = c.run(ctx, binaries[id.SHA256]); err != nil {
				broken := report.Case{Group: c.label, Name: "analysis", Target: id.SHA256, Verdict: report.Broken, Reason: Explain(err)}
				if path := binaries[id.SHA256]; path != "" { // reports are passed around
					broken.Reason = strings.ReplaceAll(broken.Reason, userfile.Absolute(path), filepath.Base(path))
				}
				comparisons[i] = &comparison{label: c.label, pairs: []*pair{{Case: broken}}, damaged: errors.Is(err, evidence.ErrDamaged)}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	r := summarise("check", path, comparisons, options.Rules)
	if len(r.Cases) == 0 {
		return nil, errNothingSelected
	}
	if unsaved == nil {
		unsaved = f.locked(func() error { return f.saveCheck(ctx, comparisons, digests) })
	}
	counts := r.Summary()
	switch {
	case unsaved != nil && len(r.Findings()) > 0:
		r.Notes = append(r.Notes, "These answers cannot be accepted: "+unsaved.Error())
	case unsaved == nil && counts[report.Changed]+counts[report.Added]+counts[report.Reworded]+counts[report.Missing] > 0:
		r.Notes = append(r.Notes, "If the changes are right, take them with `rea-conform accept`.")
	}
	return r, ctx.Err()
}

// Explain words an error with its remedy.
func Explain(err error) string {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return strings.TrimSpace(err.Error() + " " + known.Remediation.Action)
	}
	return err.Error()
}

// checker checks one target.
type checker struct {
	CheckOptions
	old   *targetAnswers
	label string
	edits edits
}

func (c checker) run(ctx context.Context, binary string) (*comparison, error) {
	oldList := c.old.inventory()
	selected := newTargetAnswers(c.old.header)
	for _, e := range c.old.entries {
		if c.takes(oldList.function(e)) {
			selected.put(e)
		}
	}
	// Without a list of functions, none can be seen to appear.
	if err := ctx.Err(); err != nil || len(selected.entries) == 0 && oldList.rows == nil {
		return &comparison{}, err
	}
	provider, err := c.Provider(c.old.header.Profile.Provider.ID)
	if err != nil {
		return nil, err
	}
	t, err := openTarget(c.old.header.Target, binary, provider, c.Targets)
	if err != nil {
		return nil, err
	}
	say := c.Progress.about(c.label)
	defer say("")
	first, err := newAsker(provider, t, say)
	if err != nil {
		return nil, err
	}
	first.answers.header.Binary = c.old.header.Binary // the file may have another name here
	if err := cmp.Or(c.askAgain(ctx, first, selected), first.close()); err != nil {
		return nil, err
	}
	outcome := c.compare(first)
	if !slices.ContainsFunc(outcome.pairs, (*pair).differs) {
		return outcome, nil
	}
	second, err := newAsker(provider, t, func(text string) { say("second session, " + text) })
	if err != nil {
		return nil, err
	}
	return outcome, cmp.Or(c.confirm(ctx, outcome, first, second), second.close())
}

func (c checker) askAgain(ctx context.Context, a *asker, selected *targetAnswers) error {
	if err := a.begin(ctx); err != nil {
		return err
	}
	oldList, newList := c.old.inventory(), a.answers.inventory()
	if err := a.sweepFunctions(ctx, c.among(newList.without(oldList))); err != nil {
		return err
	}
	var asked []*entry
	for _, e := range selected.sorted() {
		switch {
		case vanished(oldList.function(e), oldList, newList): // its address may now lie in another function, which would answer
		case e.header.Derived != "":
			a.skip(e.Question, errors.New("the recording was altered: "+e.header.Derived))
		case e.Parameters.Get("cursor") != nil && e.profile.Digest != a.answers.header.Profile.Digest:
			a.skip(e.Question, errors.New("the question holds a cursor of the old profile"))
		default:
			asked = append(asked, e)
		}
	}
	return a.askAll(ctx, asked, c.edits)
}

func vanished(function result.Row, oldList, newList inventory) bool {
	return oldList.has(function.Address) && newList.rows != nil && !newList.has(function.Address)
}

func (c checker) compare(a *asker) *comparison {
	oldList, newList := c.old.inventory(), a.answers.inventory()
	outcome := pairUp(c.label, c.old, a.answers)
	outcome.appeared, outcome.vanished = c.among(outcome.appeared), c.among(outcome.vanished)
	outcome.pairs = slices.DeleteFunc(outcome.pairs, func(p *pair) bool {
		return !c.takes(p.function()) || p.before == nil && p.function() == result.Row{}
	})
	for _, p := range outcome.pairs {
		if reason := a.skipped[p.question.Key()]; reason != "" {
			p.Verdict, p.Reason = report.Skipped, reason
		} else if p.after == nil && vanished(p.function(), oldList, newList) {
			p.Verdict, p.Reason = report.Missing, "the function has vanished"
		}
	}
	outcome.each(func(p *pair) {
		if p.Verdict == "" {
			p.judge(c.Rules)
		}
	})
	return outcome
}

func (p *pair) differs() bool { return p.Verdict.Fails() || p.Verdict == report.Added }

// confirm asks what differs in a second session, and calls it unstable where the two disagree.
func (c checker) confirm(ctx context.Context, outcome *comparison, first, second *asker) error {
	var asked []*entry
	for _, p := range outcome.pairs {
		if p.Verdict.Fails() && p.after != nil {
			asked = append(asked, p.after)
		}
	}
	if err := second.begin(ctx); err != nil {
		return err
	}
	if err := second.askAll(ctx, asked, c.edits); err != nil {
		return err
	}
	firstList, secondList := first.answers.inventory(), second.answers.inventory()
	for _, p := range outcome.pairs {
		again := second.answers.find(p.question)
		switch address := p.subject.Address; {
		case !p.differs():
		case firstList.has(address) != secondList.has(address):
			p.Verdict, p.Reason, p.Differences = report.Unstable, "only one of two fresh sessions found the function", nil
		case p.after != nil && again != nil:
			if between := differences(p.after, again, c.Rules.Ignored(p.subject)); compare.Observed(between) {
				p.Verdict, p.Reason, p.Differences = report.Unstable, "two fresh sessions gave these different answers", between
			}
		}
	}
	return nil
}
