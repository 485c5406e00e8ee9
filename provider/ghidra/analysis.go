package ghidra

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
)

// analysis is one session's use of Ghidra. It connects on the first call, and again if Ghidra has gone.
type analysis struct {
	launcher *launcher
	terms    session.Terms
	admitted atomic.Bool

	mu      sync.Mutex
	current *attempt
	shared  bool // a worker may answer, which ends with the first mutation
	edited  bool // current holds edits, so no other Ghidra can stand in for it
}

// attempt is a link in the making, shared by the calls that wait for it.
type attempt struct {
	cancel  context.CancelFunc
	status  func() status
	waiters int // guarded by analysis.mu

	done chan struct{} // closed once link or err is set
	link *link
	err  error
}

func newAnalysis(l *launcher, terms session.Terms, shared bool) *analysis {
	l.key = canon.MustMarshal([]any{l.target.Identity, terms.Profile.Digest, terms.Build}).Digest()
	return &analysis{launcher: l, terms: terms, shared: shared}
}

func (a *analysis) Terms() session.Terms { return a.terms }

func (a *analysis) Call(ctx context.Context, request session.Request) (session.Answer, error) {
	mutates := a.terms.Traits.Mutates(request.Operation)
	if mutates {
		a.leaveWorker()
	}
	e := &caller{analysis: a, mutates: mutates}
	reply, err := answer(ctx, e, a.launcher.target, a.terms.Profile, request)
	if err != nil {
		return session.Answer{}, err
	}
	reply.Limitations = append(reply.Limitations, e.gaps.notes()...)
	reply.Limitations = append(reply.Limitations, a.launcher.target.Damage.Notes...)
	return reply, nil
}

// Admit checks that the file can still be read and is still the one that was opened.
func (a *analysis) Admit(context.Context) error {
	if a.admitted.Load() || a.launcher.target.Absent() {
		return nil
	}
	err := a.launcher.target.CopyTo(io.Discard)
	a.admitted.Store(err == nil)
	return err
}

// caller is the engine as one call sees it.
type caller struct {
	analysis *analysis
	mutates  bool
	retried  bool // after a worker froze
	gaps     gaps // of the program that answered
}

func (c *caller) ask(ctx context.Context, operation string, parameters canon.Value) (canon.Value, error) {
	a := c.analysis
	l, err := a.connect(ctx)
	if err != nil {
		return nil, err
	}
	c.gaps = l.readiness.Gaps
	if c.mutates {
		a.mu.Lock()
		a.edited = true
		a.mu.Unlock()
	}
	value, err := l.call(ctx, operation, parameters, c.mutates)
	if _, refused := errors.AsType[*refusal](err); err == nil || refused || errors.Is(err, ctx.Err()) {
		return value, err
	}
	if errors.Is(err, errHungUp) && l.frozen() && l.shared && !c.retried {
		c.retried = true
		return c.ask(ctx, operation, parameters)
	}
	return nil, l.explain(err, "answering "+operation)
}

// connect returns a link to a Ghidra that has the program open. The import stops when its last waiter leaves.
func (a *analysis) connect(ctx context.Context) (*link, error) {
	at, err := a.join()
	if err != nil {
		return nil, err
	}
	defer a.leave(at)
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	var reported status
	for {
		select {
		case <-at.done:
			return at.link, at.err
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ticker.C:
			if now := at.status(); now != reported && now != (status{}) {
				session.Progress(ctx, now.Phase, now.Text)
				reported = now
			}
		}
	}
}

func (a *analysis) join() (*attempt, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if at := a.current; at != nil && isClosed(at.done) && (at.err != nil || isClosed(at.link.done)) {
		if a.edited {
			return nil, fault.New(fault.ExecutionFailure, "Ghidra has stopped, and this session's edits went with it.").
				Remedy("Close the target, open it again and repeat the edits.")
		}
		_ = a.drop() // a later run sweeps up what is left
	}
	if a.current == nil {
		ctx, cancel := context.WithCancel(context.Background())
		start := &start{launcher: a.launcher, shared: a.shared}
		at := &attempt{cancel: cancel, status: start.status, done: make(chan struct{})}
		a.current = at
		go func() {
			at.link, at.err = start.run(ctx)
			close(at.done)
		}()
	}
	a.current.waiters++
	return a.current, nil
}

func (a *analysis) leave(at *attempt) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if at.waiters--; at.waiters == 0 && at == a.current && !isClosed(at.done) {
		_ = a.drop()
	}
}

// leaveWorker makes the next call start a private Ghidra, so that an edit reaches nobody else.
func (a *analysis) leaveWorker() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.shared {
		a.shared = false
		_ = a.drop()
	}
}

// drop ends the current attempt or link. The caller holds a.mu.
func (a *analysis) drop() error {
	at := a.current
	if at == nil {
		return nil
	}
	a.current = nil
	at.cancel()
	<-at.done
	a.launcher.chores.Wait()
	if at.link == nil {
		return nil
	}
	return at.link.close()
}

func (a *analysis) Close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.edited = false
	return a.drop()
}
