package session

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/snapshot"
)

// retryWindow is how long a decompilation goes on with nobody waiting. MCP cannot say why a call was
// cancelled, and a client that timed out gets the answer only if its retry finds the work still there.
const retryWindow = 2 * time.Minute

// flightKey is equal for calls that must get the same answer: one question, after the same edits.
type flightKey struct {
	id    snapshot.QueryID
	edits int
	kind  flightKind
}

// flightKind keeps apart the callers that do different things with one answer.
type flightKind int

const (
	asEvidence flightKind = iota
	asPeek
	asPart
)

// flights are the answers being computed for one target. Unlike those of x/sync's singleflight,
// a flight belongs to no caller: each gets its progress, and it stops when the last has left.
type flights struct {
	mu      sync.Mutex
	current map[flightKey]*flight // those that a caller may join
	running map[*flight]bool
	// spared is the flight that has no caller, and waits for a retry. There is only one, so that
	// abandoned work cannot take all of a provider's decompilers.
	spared *flight
}

type flight struct {
	key     flightKey
	cancel  context.CancelFunc
	started time.Time

	// Guarded by flights.mu.
	waiters   map[*context.Context]bool
	abandoned time.Time
	expiry    *time.Timer

	done   chan struct{} // closed once record or err is set
	record *evidence.Record
	err    error
}

type computation func(context.Context) (*evidence.Record, error)

// share returns what compute does, which runs once for the calls that overlap under a key other than zero.
// With awaitsRetry it may outlive its callers, so whoever needs the provider alone must first call stop.
func (fs *flights) share(ctx context.Context, key flightKey, awaitsRetry bool, compute computation) (*evidence.Record, error) {
	if key == (flightKey{}) {
		return compute(ctx)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	f := fs.join(&ctx, key, compute)
	select {
	case <-f.done:
		fs.mu.Lock()
		defer fs.mu.Unlock()
		fs.forget(f)
		return f.record, f.err
	case <-ctx.Done():
	}
	if goesOn := fs.leave(&ctx, f, awaitsRetry); goesOn {
		return nil, ctx.Err()
	}
	// This caller's turn is all that keeps an edit or a close from overlapping the provider's call.
	if <-f.done; f.err != nil {
		return nil, ctx.Err()
	}
	return f.record, nil
}

func (fs *flights) join(waiter *context.Context, key flightKey, compute computation) *flight {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	f := fs.current[key]
	switch f {
	case nil:
		f = fs.start(*waiter, key, compute)
	case fs.spared:
		f.expiry.Stop()
		fs.spared = nil
	}
	f.waiters[waiter] = true
	return f
}

func (fs *flights) leave(waiter *context.Context, f *flight, awaitsRetry bool) (goesOn bool) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if delete(f.waiters, waiter); len(f.waiters) > 0 {
		return true
	}
	// Of two that were wanted at the same time, the older has more to lose.
	if older := fs.spared; !awaitsRetry || older != nil && !f.started.Before(older.started) && f.started.Before(older.abandoned) {
		fs.drop(f)
		return false
	}
	fs.drop(fs.spared)
	fs.spared, f.abandoned = f, time.Now()
	f.expiry = time.AfterFunc(retryWindow, func() {
		fs.mu.Lock()
		defer fs.mu.Unlock()
		if fs.spared == f {
			fs.drop(f)
		}
	})
	return true
}

func (fs *flights) start(ctx context.Context, key flightKey, compute computation) *flight {
	f := &flight{key: key, started: time.Now(), waiters: map[*context.Context]bool{}, done: make(chan struct{})}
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
		fs.current, fs.running = map[flightKey]*flight{}, map[*flight]bool{}
	}
	fs.current[key], fs.running[f] = f, true
	go func() {
		defer close(f.done)
		defer f.cancel()
		f.record, f.err = compute(ctx)
		fs.mu.Lock()
		defer fs.mu.Unlock()
		delete(fs.running, f)
	}()
	return f
}

// drop cancels a flight, if there is one. The caller holds the lock.
func (fs *flights) drop(f *flight) {
	if f == nil {
		return
	}
	if f == fs.spared {
		f.expiry.Stop()
		fs.spared = nil
	}
	fs.forget(f)
	f.cancel()
}

func (fs *flights) forget(f *flight) {
	if fs.current[f.key] == f {
		delete(fs.current, f.key)
	}
}

// dropSpared cancels the flight that waits for a retry.
func (fs *flights) dropSpared() {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.drop(fs.spared)
}

// stop returns once the provider has no call left. Every flight must have lost its callers.
func (fs *flights) stop() {
	fs.mu.Lock()
	fs.drop(fs.spared)
	ending := slices.Collect(maps.Keys(fs.running))
	fs.mu.Unlock()
	for _, f := range ending {
		<-f.done
	}
}

func (fs *flights) busy() bool {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return len(fs.running) > 0
}
