package session

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/snapshot"
)

// Close waits for calls in progress, releases every target and empties the Evidence.
func (s *Session) Close(ctx context.Context) error {
	arrival := s.arrive(ctx, true)
	defer arrival.leave()
	if err := awaitEvenIfLeft(ctx, arrival.mayRun); err != nil {
		return err
	}
	return s.release(s.openTargets()...)
}

// CloseTarget waits for the calls about one target, and releases it. An empty handle means the
// last opened. The Evidence stays, that target's included, until no target is open.
func (s *Session) CloseTarget(ctx context.Context, handle string) error {
	return s.alone(ctx, handle, func(open *openTarget) error {
		if open == nil {
			return s.release()
		}
		return s.release(open)
	})
}

// CloseWithSnapshot is CloseTarget, having first saved a snapshot file. If that fails, the target stays open.
// With overwrite, a file of the same target and profile keeps its entries.
func (s *Session) CloseWithSnapshot(ctx context.Context, handle, path string, overwrite bool) (receipt snapshot.Receipt, err error) {
	err = s.alone(ctx, handle, func(open *openTarget) error {
		exported, err := s.export(open)
		if err != nil {
			return err
		}
		if overwrite {
			receipt, err = exported.WriteOver(path)
		} else {
			receipt, err = exported.Write(path, false)
		}
		if err != nil {
			return err
		}
		return s.release(open)
	})
	return receipt, err
}

// Snapshot waits for the calls about the last opened target, and returns its cache with its Evidence.
func (s *Session) Snapshot(ctx context.Context) (exported *snapshot.Snapshot, err error) {
	err = s.alone(ctx, "", func(open *openTarget) error {
		exported, err = s.export(open)
		return err
	})
	return exported, err
}

func (s *Session) export(open *openTarget) (*snapshot.Snapshot, error) {
	if open == nil {
		return nil, nothingOpen()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return open.table.Export(open.target.Identity, open.terms.Profile, s.ledger.Bundle(), open.carried...)
}

// release closes targets that have no call in progress, and empties the Evidence if that leaves none open.
func (s *Session) release(closing ...*openTarget) error {
	for _, open := range closing {
		open.flights.stop()
	}
	s.mu.Lock()
	for _, open := range closing {
		if s.targets = s.without(open); slices.Contains(s.matched.targets[:], open) {
			s.matched = lastMatch{}
		}
	}
	if len(s.targets) == 0 {
		s.ledger, s.imported = evidence.Ledger{}, nil
	}
	s.mu.Unlock()
	// Side by side, since stopping one engine can use up a supervisor's patience.
	failures := make([]error, len(closing))
	var all sync.WaitGroup
	for i, open := range closing {
		all.Go(func() { failures[i] = open.analysis.Close() })
	}
	all.Wait()
	return errors.Join(failures...)
}
