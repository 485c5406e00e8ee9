package session

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/snapshot"
)

// flightKey is equal for calls that must get the same answer: one question, after the same edits.
type flightKey struct {
	id    snapshot.QueryID
	edits int
	peek  bool // its answer is not kept as Evidence
}

// flights are the answers being computed for one target. Unlike those of x/sync's singleflight,
// a flight belongs to no caller: each gets its progress, and it stops when the last has left.
type flights struct {
	mu      sync.Mutex
	current map[flightKey]*flight
}

type flight struct {
	waiters map[*context.Context]bool // guarded by flights.mu
	cancel  context.CancelFunc

	done   chan struct{} // closed once record or err is set
	record *evidence.Record
	err    error
}

type computation func(context.Context) (*evidence.Record, error)

// share returns what compute does, which runs once for the calls that overlap under a key other than zero.
func (fs *flights) share(ctx context.Context, key flightKey, compute computation) (*evidence.Record, error) {
	if key == (flightKey{}) {
		return compute(ctx)
	}
	fs.mu.Lock()
	f := fs.current[key]
	if f == nil {
		f = fs.start(ctx, key, compute)
	}
	f.waiters[&ctx] = true
	fs.mu.Unlock()

	select {
	case <-f.done:
		return f.record, f.err
	case <-ctx.Done():
	}
	fs.mu.Lock()
	delete(f.waiters, &ctx)
	last := len(f.waiters) == 0
	if last {
		fs.forget(key, f)
	}
	fs.mu.Unlock()
	if !last {
		return nil, ctx.Err()
	}
	// This caller's turn is all that keeps an edit or a close from overlapping the provider's call.
	f.cancel()
	if <-f.done; f.err != nil {
		return nil, ctx.Err()
	}
	return f.record, nil
}

func (fs *flights) start(ctx context.Context, key flightKey, compute computation) *flight {
	f := &flight{waiters: map[*context.Context]bool{}, done: make(chan struct{})}
	ctx, f.cancel = context.WithCancel(context.WithoutCancel(ctx))
	ctx = WithProgress(ctx, func(phase, text string) {
		fs.mu.Lock()
		waiters := slices.Collect(maps.Keys(f.waiters))
		fs.mu.Unlock()
		for _, waiter := range waiters {
			Progress(*waiter, phase, text)
		}
	})
	if fs.current == nil {
		fs.current = map[flightKey]*flight{}
	}
	fs.current[key] = f
	go func() {
		defer close(f.done)
		defer f.cancel()
		f.record, f.err = compute(ctx)
		fs.mu.Lock()
		defer fs.mu.Unlock()
		fs.forget(key, f)
	}()
	return f
}

func (fs *flights) forget(key flightKey, f *flight) {
	if fs.current[key] == f {
		delete(fs.current, key)
	}
}
