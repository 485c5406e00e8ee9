package session

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/core/carry"
)

// Fingerprinter is a Provider that can describe the functions of a target for matching, whichever provider is bound to it.
type Fingerprinter interface {
	// Fingerprint returns nil if it cannot read the target's code. It may use the bound analysis, if that is its own.
	Fingerprint(ctx context.Context, t target.Target, bound Analysis) (*match.Build, error)
}

// lastMatch spares the questions that follow a list of changes the matching.
type lastMatch struct {
	targets    [2]*openTarget
	comparison *match.Comparison
}

// CompareBinaries answers compare_binaries, whose parameters name two open targets. The record is also kept in the session's Evidence.
func (s *Session) CompareBinaries(ctx context.Context, parameters canon.Value) (record *evidence.Record, err error) {
	var params ops.CompareParams
	if parameters, err = ops.CompareBinariesOp().Normalize(parameters); err != nil {
		return nil, err
	} else if err := parameters.Decode(&params); err != nil {
		return nil, err
	}
	err = s.withMatch(ctx, [2]string{params.Old, params.New}, func(c *match.Comparison, calls [2]*call) error {
		builds, err := s.inSameWords(ctx, c, calls)
		if err != nil {
			return err
		}
		if record, err = workflow.CompareBinaries(ctx, c, builds, params); err == nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.ledger.Add(record)
		}
		return err
	})
	return record, err
}

// inSameWords returns the two sides of a comparison. If only the old build has an annotations file, the code of both is read
// under those of its annotations that can be carried, since otherwise every annotation would show as a change.
func (s *Session) inSameWords(ctx context.Context, c *match.Comparison, calls [2]*call) (builds [2]workflow.Build, err error) {
	older, newer := calls[0], calls[1]
	olds := older.annotations
	if olds.Len() > 0 && newer.file == nil && newer.terms.AppliesAnnotations && !newer.edited {
		shared, err := carry.Shared(olds, c)
		if err != nil {
			return builds, err
		}
		older.binding, newer.binding = older.under(shared[0]), newer.under(shared[1])
	}
	builds = [2]workflow.Build{s.buildOf(ctx, older), s.buildOf(ctx, newer)}
	builds[0].Names = olds // a function that has no counterpart keeps its name in the list
	return builds, nil
}

func (s *Session) buildOf(ctx context.Context, c *call) workflow.Build {
	return workflow.Build{Target: c.target, Upstream: s.cachingUpstream(ctx, c), Names: c.annotations, Edited: c.edited}
}

// Match pairs the functions of two open targets, and leaves no record.
func (s *Session) Match(ctx context.Context, older, newer string) (comparison *match.Comparison, err error) {
	err = s.withMatch(ctx, [2]string{older, newer}, func(c *match.Comparison, _ [2]*call) error {
		comparison = c
		return nil
	})
	return comparison, err
}

// withMatch runs use as one read of both targets.
func (s *Session) withMatch(ctx context.Context, handles [2]string, use func(*match.Comparison, [2]*call) error) error {
	arrival := s.arrive(ctx, false)
	defer arrival.leave()
	if err := s.awaitCloses(ctx, arrival); err != nil {
		return err
	}
	var calls [2]*call
	var turns []*turn
	for i, handle := range handles {
		s.mu.Lock()
		open := s.find(handle)
		if open != nil {
			turns = append(turns, open.join(false))
			defer s.leave(open, turns[i])
		}
		s.mu.Unlock()
		if calls[i] = (&call{open: open}); open == nil {
			return s.notOpen(handle)
		}
	}
	arrival.decide()
	for i, c := range calls {
		if err := await(ctx, turns[i].mayDecide); err != nil {
			return err
		}
		set, err := s.currentAnnotations(ctx, &visit{open: c.open, turn: turns[i]}, false)
		if err != nil {
			return err
		}
		s.mu.Lock()
		c.open.follow(set)
		c.binding, c.edited = c.open.binding, c.open.table.Invalidated()
		err = s.ledger.Room()
		s.mu.Unlock()
		if turns[i].decide(); err != nil {
			return err
		}
	}
	for _, t := range turns {
		if err := await(ctx, t.mayRun); err != nil {
			return err
		}
	}
	comparison, err := s.match(ctx, calls)
	if err != nil {
		return err
	}
	return use(comparison, calls)
}

func (s *Session) match(ctx context.Context, calls [2]*call) (*match.Comparison, error) {
	targets := [2]*openTarget{calls[0].open, calls[1].open}
	s.mu.Lock()
	last := s.matched
	s.mu.Unlock()
	if last.targets == targets {
		return last.comparison, nil
	}
	if older, newer := calls[0].target, calls[1].target; older.Processor() != newer.Processor() {
		return nil, fault.Rejected(ops.CompareBinaries, fault.Unusable, "The builds are for different processors: %s is %s code, and %s is %s.", older.Name(), older.Architecture, newer.Name(), newer.Architecture).
			Remedy("Compare two builds for one processor.")
	}
	var described [2]*match.Build
	var reported [2]bool // by the analysis, which an edit may change
	group, groupCtx := errgroup.WithContext(ctx)
	for i, c := range calls {
		group.Go(func() (err error) {
			if described[i], err = s.fingerprint(groupCtx, c); described[i] == nil && err == nil {
				described[i], err = c.readBuild(groupCtx, s.cachingUpstream(ctx, c))
				reported[i] = true
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	comparison := match.Compare(described[0], described[1])
	if !reported[0] && !reported[1] {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.matched = lastMatch{targets, comparison}
	}
	return comparison, nil
}

func (s *Session) fingerprint(ctx context.Context, c *call) (*match.Build, error) {
	for _, candidate := range s.config.Providers {
		if fingerprinter, ok := As[Fingerprinter](candidate.Provider); ok && !c.target.Absent() {
			return fingerprinter.Fingerprint(ctx, c.target, c.analysis)
		}
	}
	return nil, nil
}

func (c *call) readBuild(ctx context.Context, upstream workflow.Upstream) (*match.Build, error) {
	for _, part := range workflow.ReportedParts {
		if reason := upstream.Traits.Refusal(part); reason != "" {
			return nil, fault.Unsupported(c.providerID, ops.CompareBinaries, reason)
		}
	}
	return workflow.ReadBuild(ctx, upstream)
}
