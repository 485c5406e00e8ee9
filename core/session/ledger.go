package session

import (
	"context"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// withLedger runs act once every earlier call has left its record. Later calls wait for it,
// unless several targets are open: then a slow one would delay the others.
func (s *Session) withLedger(ctx context.Context, act func(*evidence.Ledger) error) error {
	arrival := s.arrive(ctx, true)
	defer arrival.leave()
	if err := awaitEvenIfLeft(ctx, arrival.mayDecide); err != nil {
		return err
	}
	if len(s.openTargets()) > 1 {
		arrival.decide()
	}
	if err := awaitEvenIfLeft(ctx, arrival.mayRun); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return act(&s.ledger)
}

// Bundle returns all the session's Evidence.
func (s *Session) Bundle(ctx context.Context) (bundle evidence.Bundle, err error) {
	err = s.withLedger(ctx, func(ledger *evidence.Ledger) error {
		bundle = ledger.Bundle()
		return nil
	})
	return bundle, err
}

// ExportBundle saves all the session's Evidence. A file that the session imported keeps what others have added to it since.
func (s *Session) ExportBundle(ctx context.Context, path string, overwrite bool) (receipt evidence.Exported, err error) {
	err = s.withLedger(ctx, func(ledger *evidence.Ledger) error {
		if overwrite && slices.ContainsFunc(s.imported, func(source string) bool { return userfile.SameFile(source, path) }) {
			receipt, err = ledger.Bundle().AddTo(path)
		} else {
			receipt, err = ledger.Bundle().Write(path, overwrite)
		}
		return err
	})
	return receipt, err
}

// ImportBundle adds the records of a bundle file to the session's Evidence, all or none.
func (s *Session) ImportBundle(ctx context.Context, path string) (receipt evidence.Imported, err error) {
	err = s.withLedger(ctx, func(ledger *evidence.Ledger) error {
		bundle, err := evidence.ReadBundle(path)
		if err == nil {
			receipt, err = ledger.Import(bundle)
		}
		if err == nil && !slices.Contains(s.imported, path) {
			s.imported = append(s.imported, path)
		}
		return err
	})
	return receipt, err
}

// CompareFunctions compares two dossiers, and needs no open target. Each is a
// whole analyze_function record, or the id of one in the session's Evidence.
func (s *Session) CompareFunctions(ctx context.Context, left, right canon.Value) (comparison *evidence.Record, err error) {
	compare := func(ledger *evidence.Ledger) error {
		older, err := findRecord(ledger, "left", left)
		if err != nil {
			return err
		}
		newer, err := findRecord(ledger, "right", right)
		if err != nil {
			return err
		}
		if err := ledger.Room(); err != nil {
			return err
		}
		if comparison, err = workflow.CompareFunctions(older, newer); err != nil {
			return err
		}
		for _, r := range []*evidence.Record{older, newer, comparison} {
			ledger.Add(r)
		}
		return nil
	}
	s.mu.Lock()
	held := (left.IsObject() || s.ledger.Find(evidence.ID(left.Text())) != nil) && (right.IsObject() || s.ledger.Find(evidence.ID(right.Text())) != nil)
	s.mu.Unlock()
	if !held { // an earlier call may yet bring a record
		err = s.withLedger(ctx, compare)
		return comparison, err
	}
	arrival := s.arrive(ctx, false)
	defer arrival.leave()
	if err := s.awaitCloses(ctx, arrival); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	err = compare(&s.ledger)
	return comparison, err
}

func findRecord(ledger *evidence.Ledger, argument string, given canon.Value) (*evidence.Record, error) {
	if given.IsObject() {
		r, err := evidence.ParseReply(given)
		if err != nil {
			return nil, fault.New(fault.IntegrityMismatch, "The argument %s is not a valid Evidence record: %w.", argument, err).
				Remedy("Pass the full record unmodified, or its evidence_id.")
		}
		return r, nil
	}
	if r := ledger.Find(evidence.ID(given.Text())); r != nil {
		return r, nil
	}
	return nil, fault.Invalid(ops.CompareFunctions, fault.InvalidValue.Issue(argument,
		"The argument %s takes an analyze_function record, or the evidence_id of one that this session holds.", argument))
}
