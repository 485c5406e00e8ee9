package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/core/editor"
)

// savedSentence is a hashed limitation of an edit that went into an annotations file.
const savedSentence = "The edit changes the annotations, never the binary. This answer is under the profile that they now have."

// under returns the binding for a set of annotations. It shares the analysis.
func (b *binding) under(set *annotations.Set) *binding {
	next := *b
	next.annotations, next.terms.Profile = set, set.Profile(b.plain)
	next.queryID = snapshot.QueryIDs(b.target.Identity, next.terms.Profile.Binding())
	return &next
}

// annotate gives a new binding its annotations file, if there is one, and returns what the user should know about that.
func (s *Session) annotate(b *binding, path string) (_ *binding, notice string, err error) {
	standing := path == ""
	if standing {
		path = s.config.AnnotationsPath
	}
	if b.plain = b.terms.Profile; path == "" {
		return b.under(nil), s.earlierEdits(b), nil
	}
	file := annotations.NewFile(path, b.target.Identity)
	set, err := file.Read()
	switch {
	case standing && fault.Is(err, fault.IntegrityMismatch):
		return b.under(nil), fmt.Sprintf("The annotations file %s is about another target, so it is not applied to this one. %s", file.Path(), s.earlierEdits(b)), nil
	case err != nil:
		return nil, "", err
	case !b.terms.AppliesAnnotations:
		return nil, "", fault.New(fault.CapabilityUnavailable, "The %s provider cannot apply annotations.", b.providerID).Remedy("Choose another provider, or give no annotations file.")
	case !file.Exists():
		if _, err := os.Stat(filepath.Dir(file.Path())); err != nil {
			return nil, "", fault.File("use the annotations file", file.Path(), err)
		}
		notice = fmt.Sprintf("The annotations file %s does not exist yet. The first edit creates it.", file.Path())
	}
	b.file = file
	return b.under(set), notice, nil
}

// follow moves a target to the profile of what its file now says. The caller holds the session's lock.
func (o *openTarget) follow(set *annotations.Set) {
	if o.file == nil || set == o.annotations {
		return
	}
	if set.Digest() != o.annotations.Digest() {
		o.table, o.parts = snapshot.Table{}, keptParts{}
		o.flights.dropSpared() // a question under the new annotations would wait for it
	}
	o.binding = o.under(set)
}

// remember puts an answer in the table, unless the target has moved to other annotations since. The caller holds the session's lock.
func (c *call) remember(record *evidence.Record) {
	if c.terms.Profile.Digest == c.open.terms.Profile.Digest {
		c.open.table.Store(c.id, record)
	}
}

// currentAnnotations returns what a target's file says, once it is known what every earlier edit has made of it.
func (s *Session) currentAnnotations(ctx context.Context, v *visit, edits bool) (*annotations.Set, error) {
	s.mu.Lock()
	file := v.open.file
	if file != nil && edits {
		v.open.saving, v.saves = v.open.saving+1, true
	}
	unsettled := v.open.saving > 0
	s.mu.Unlock()
	if file == nil {
		return nil, nil
	}
	if unsettled {
		v.turn.decide() // later calls wait here too, and a status need not
		if err := await(ctx, v.turn.mayRun); err != nil {
			return nil, err
		}
	}
	set, err := file.Read()
	set.Digest() // computed here, outside the lock
	return set, err
}

// saveEdit makes an edit of a target that has an annotations file.
func (s *Session) saveEdit(ctx context.Context, c *call) (*evidence.Record, error) {
	s.keepWithinBudget(c.open)
	// The first try holds no lock, since it may have to wait for an analysis.
	outcome, answer, err := s.tryEdit(ctx, c)
	if err != nil {
		return nil, err
	}
	saved, err := c.file.Update(func(now *annotations.Set) (_ *annotations.Set, err error) {
		if now != c.annotations {
			c.binding = c.under(now)
			if outcome, answer, err = s.tryEdit(ctx, c); err != nil {
				return nil, err
			}
		}
		return outcome.After, ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	c.binding = c.under(saved)
	answer.Limitations = append(slices.Clip(outcome.Limitations), savedSentence)
	record := c.seal(workflow.Outcome{Answer: answer, Profile: c.terms.Profile})
	s.mu.Lock()
	defer s.mu.Unlock()
	c.open.follow(saved)
	c.open.live = true
	s.ledger.Add(record)
	return record, nil
}

func (s *Session) tryEdit(ctx context.Context, c *call) (outcome editor.Outcome, answer Answer, err error) {
	read := func(ctx context.Context, under *annotations.Set, operation string, parameters canon.Value) (Answer, error) {
		return c.analysis.Call(ctx, Request{Operation: operation, Parameters: parameters, Annotations: under})
	}
	provider := workflow.Upstream{Profile: c.terms.Profile, Traits: c.terms.Traits, Call: func(ctx context.Context, operation string, parameters canon.Value) (_ Answer, err error) {
		if operation != c.Operation { // it looks up a name
			return read(ctx, c.annotations, operation, parameters)
		}
		outcome, err = editor.Edit{Operation: operation, Parameters: parameters, Before: c.annotations, Read: read, Lasting: true}.Run(ctx)
		return Answer{Result: outcome.Result, Raw: outcome.Result}, err
	}}
	answer, err = provider.Ask(ctx, c.op, c.Parameters)
	return outcome, answer, err
}

// withLine names the line of the file, if the error is that an annotation does not apply.
func (b *binding) withLine(err error) error {
	problems := annotations.ProblemsOf(err)
	if problems == nil || b.file == nil {
		return err
	}
	reason := problems[0].Reason
	if len(problems) > 1 {
		reason += fmt.Sprintf(" Other entries that do not apply: %d.", len(problems)-1)
	}
	return b.file.Refuse(&annotations.LineError{Line: b.annotations.LineOf(problems[0].ID), Err: errors.New(reason)})
}
