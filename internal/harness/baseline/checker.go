package baseline

import (
	"cmp"
	"context"
	"errors"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/harness/compare"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// checker checks one target.
type checker struct {
	CheckOptions
	listing *listing
	path    string // of the binary, if it was found
	draft   *draft

	old   *side
	edits edits
}

// check returns an error only for a baseline that cannot be read. Any other is a case.
func (c *checker) check(ctx context.Context) (*outcome, error) {
	held, err := readAnswers(ctx, c.listing.scope, c.listing.files)
	if err != nil {
		return nil, err
	}
	defer held.close()
	if held.archive.Size() == 0 {
		return nil, nil
	}
	c.old, c.edits = newSide(held, nil), edits{}
	if c.listing.annotations != "" {
		return c.skipAnnotated(ctx)
	}
	var withCursor []*transcript.Line // these can be asked only under their own profile
	var asked agenda
	selected := false
	for l := range readAhead(held.lines()) {
		if l.Header.Traits.Mutates(l.Operation) {
			c.edits[l.Next()] = l.Question
		}
		about := held.about(l)
		if !c.takes(c.old.list.function(l.Question, about)) {
			continue
		}
		switch selected = true; {
		case l.Header.Derived != "": // it is skipped
		case l.Parameters.Get("cursor") != nil:
			withCursor = append(withCursor, l)
		default:
			asked.add(about, l)
		}
	}
	if err := cmp.Or(held.err(), ctx.Err()); err != nil {
		return nil, err
	}
	held.shrink()
	// Without a list of functions, none can be seen to appear.
	if !selected && c.old.list.rows == nil {
		return nil, nil
	}
	o, err := c.ask(ctx, &asked, withCursor)
	if unreadable := cmp.Or(held.err(), ctx.Err()); unreadable != nil {
		return nil, unreadable
	} else if err != nil {
		return c.broken(err), nil
	}
	return o, nil
}

// skipAnnotated leaves nothing for Accept. A transcript holds only the digest of its annotations, so no provider can be given them.
func (c *checker) skipAnnotated(ctx context.Context) (*outcome, error) {
	sides := &comparison{label: c.listing.label, before: c.old, after: newSide(&answers{archive: newArchive()}, nil)}
	return sides.run(ctx, func(p *pair) {
		if c.takes(p.function()) {
			p.Verdict, p.Reason = report.Skipped, "it was recorded under annotations, which the recording does not hold"
		}
	}, nil)
}

func (c *checker) ask(ctx context.Context, asked *agenda, withCursor []*transcript.Line) (*outcome, error) {
	h := c.listing.header
	provider, err := c.Provider(h.Profile.Provider.ID)
	if err != nil {
		return nil, err
	}
	t, err := openTarget(h.Target, c.path, provider, c.Targets)
	if err != nil {
		return nil, err
	}
	say := c.Progress.about(c.listing.label)
	defer say("")
	first, err := newAsker(provider, t, say)
	if err != nil {
		return nil, err
	}
	defer first.answers.close()
	first.answers.header.Binary = h.Binary // the file may have another name here
	fresh, err := c.askAgain(ctx, first, asked, withCursor)
	if err = cmp.Or(err, first.close()); err != nil {
		return nil, err
	}
	say("comparing")
	sides := &comparison{label: c.listing.label, before: c.old, after: fresh, rules: c.Rules}
	judge := func(p *pair) { c.judge(sides, first, p) }
	o, differing, err := c.compareFirst(ctx, sides, judge)
	if differing == nil {
		return o, err
	}

	second, err := newAsker(provider, t, func(text string) { say("second session, " + text) })
	if err != nil {
		return nil, err
	}
	defer second.answers.close()
	if err = second.begin(ctx); err == nil {
		err = second.askAll(ctx, differing, c.edits, nil)
	}
	if err = cmp.Or(err, second.close()); err != nil {
		return nil, err
	}
	say("comparing")
	secondList := second.answers.inventory()
	kept := newAcceptable(sides.label, fresh.header)
	defer kept.close()
	o, err = sides.run(ctx, func(p *pair) {
		if judge(p); p.Verdict != "" && p.differs() {
			confirm(sides, p, second.answers, secondList)
		}
	}, kept.add)
	if err = cmp.Or(err, second.answers.err()); err == nil {
		c.draft.save(ctx, kept)
	}
	return o, err
}

// compareFirst returns the outcome if nothing differs, and otherwise what to ask a second session.
func (c *checker) compareFirst(ctx context.Context, sides *comparison, judge func(*pair)) (o *outcome, differing *agenda, err error) {
	kept := newAcceptable(sides.label, sides.after.header)
	defer kept.close()
	o, err = sides.run(ctx, judge, func(p *pair) error {
		if differing == nil && !p.differs() {
			return kept.add(p)
		}
		if differing = cmp.Or(differing, &agenda{}); p.Verdict.Fails() && p.after != nil {
			differing.add(p.about, p.after)
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, nil, err
	case differing != nil:
		return nil, differing, nil
	}
	c.draft.save(ctx, kept)
	return o, nil, nil
}

// askAgain returns the new side.
func (c *checker) askAgain(ctx context.Context, a *asker, asked *agenda, withCursor []*transcript.Line) (*side, error) {
	if err := a.begin(ctx); err != nil {
		return nil, err
	}
	fresh := newSide(a.answers, func(q transcript.Question) (canon.Value, error) { return a.peek(ctx, q) })
	if err := a.sweepFunctions(ctx, c.among(fresh.list.without(c.old.list))); err != nil {
		return nil, err
	}
	for _, l := range withCursor {
		if c.old.profileOf(l).Digest == a.answers.header.Profile.Digest {
			asked.add(c.old.about(l), l)
		} else {
			a.skip(l.Question, errors.New("it asks for a later page of a search, and that page's cursor works only under the old profile"))
		}
	}
	// The address of a function that is gone may now lie in another, which would answer.
	gone := func(q transcript.Question, about string) bool {
		return c.old.list.lost(c.old.list.function(q, about).Address, fresh.list)
	}
	// Bodies are asked for while the analysis is unedited, and after the reads that hold most of them.
	if err := a.askReads(ctx, asked.reads[transcript.Unedited], gone); err != nil {
		return nil, err
	}
	delete(asked.reads, transcript.Unedited)
	if c.among(c.old.list.without(fresh.list)) != nil {
		a.say("finding where the code of vanished functions is")
		fresh.holders()
	}
	return fresh, cmp.Or(a.answers.err(), a.askAll(ctx, asked, c.edits, gone))
}

func (c *checker) judge(sides *comparison, first *asker, p *pair) {
	if !c.takes(p.function()) || p.before == nil && p.function() == (result.Row{}) {
		return
	}
	reason := first.skipped[p.question.Key()]
	if p.before != nil && p.before.Header.Derived != "" {
		reason = "the recording was altered: " + p.before.Header.Derived
	}
	if reason != "" && !c.old.list.lost(p.subject.Address, sides.after.list) {
		p.Verdict, p.Reason = report.Skipped, reason
		return
	}
	sides.judge(p)
}

// confirm calls a pair unstable if a second session disagrees with the first.
func confirm(sides *comparison, p *pair, second *answers, secondList inventory) {
	if address := p.subject.Address; sides.after.list.has(address) != secondList.has(address) {
		p.Verdict, p.Reason, p.Differences = report.Unstable, "only one of two fresh sessions found the function", nil
	} else if again := second.find(p.question); p.after != nil && again != nil {
		sessions := comparison{before: sides.after, after: &side{answers: second}, rules: sides.rules}
		if between := sessions.differences(p.after, again, p.subject); compare.Observed(between) {
			p.Verdict, p.Reason, p.Differences = report.Unstable, "two fresh sessions gave these different answers", between
		}
	}
}
