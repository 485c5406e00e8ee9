package ghidra

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/provider/serve"
)

// analysis is one session's use of Ghidra. It connects on the first call, and again if Ghidra has gone.
type analysis struct {
	launcher *launcher
	terms    session.Terms
	admitted atomic.Bool
	edits    serve.Edits

	mu      sync.Mutex
	current atomic.Pointer[attempt] // changed under mu; State reads it without, since ending Ghidra takes time
	shared  bool                    // a worker may answer
}

var (
	_ session.Engine   = (*analysis)(nil)
	_ session.Admitter = (*analysis)(nil)
)

// attempt is a link in the making. It belongs to no call, and goes on until the analysis drops it.
type attempt struct {
	start  *start
	began  time.Time
	cancel context.CancelFunc

	done chan struct{} // closed once link or err is set
	link *link
	err  error
	told atomic.Bool // a call has had the outcome
}

// spent reports whether the attempt has nothing more to give: no Ghidra, and no error that is news.
func (at *attempt) spent() bool {
	switch {
	case !isClosed(at.done):
		return false
	case at.err != nil:
		return at.told.Load()
	}
	return isClosed(at.link.done)
}

func newAnalysis(l *launcher, terms session.Terms, shared bool) *analysis {
	l.programKey = canon.MustMarshal([]any{l.target.Identity, terms.Profile.Digest, terms.Build}).Digest()
	l.key = store.Name(l.programKey + l.copyID)
	return &analysis{launcher: l, terms: terms, shared: shared}
}

func (a *analysis) Terms() session.Terms { return a.terms }

func (a *analysis) Call(ctx context.Context, request session.Request) (session.Answer, error) {
	e := &caller{analysis: a}
	reply, err := question{a.edits.Under(request), e, &a.edits, a.launcher.target, a.terms.Profile}.answer(ctx)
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
	value, err := l.call(ctx, operation, parameters)
	if _, refused := errors.AsType[*refusal](err); err == nil || refused || errors.Is(err, ctx.Err()) {
		return value, err
	}
	if errors.Is(err, errHungUp) && l.frozen() && l.shared && !c.retried {
		c.retried = true
		return c.ask(ctx, operation, parameters)
	}
	return nil, l.explain(err, "answering "+operation)
}

// connect returns a link to a Ghidra that has the program open.
func (a *analysis) connect(ctx context.Context) (*link, error) {
	if err := ctx.Err(); err != nil {
		return nil, err // nobody would wait for what it starts
	}
	return a.join().await(ctx)
}

func (at *attempt) await(ctx context.Context) (*link, error) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	var reported status
	for {
		select {
		case <-at.done:
			at.told.Store(true)
			return at.link, at.err
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ticker.C:
			if now := at.start.status(); now != reported && now != (status{}) {
				session.Progress(ctx, now.Phase, now.Text)
				reported = now
			}
		}
	}
}

func (a *analysis) join() *attempt {
	a.mu.Lock()
	defer a.mu.Unlock()
	if at := a.current.Load(); at != nil && !at.spent() {
		return at
	}
	_ = a.drop() // a later run sweeps up what is left
	ctx, cancel := context.WithCancel(context.Background())
	at := &attempt{start: &start{launcher: a.launcher, shared: a.shared}, began: time.Now(), cancel: cancel, done: make(chan struct{})}
	a.current.Store(at)
	go func() {
		at.link, at.err = at.start.run(ctx)
		close(at.done)
	}()
	return at
}

// drop ends the current attempt or link. The caller holds a.mu.
func (a *analysis) drop() error {
	at := a.current.Swap(nil)
	if at == nil {
		return nil
	}
	at.cancel()
	<-at.done
	at.start.chores.Wait()
	if at.link == nil {
		return nil
	}
	return at.link.close()
}

func (a *analysis) State() session.EngineState {
	at := a.current.Load()
	switch {
	case at == nil || at.spent():
		return session.EngineState{Activity: session.Stopped}
	case !isClosed(at.done):
		now := at.start.status()
		return session.EngineState{
			Activity: session.Analysing, Phase: now.Phase, Text: now.Text,
			Seconds: int(time.Since(at.began).Seconds()), Bytes: at.start.memory(),
		}
	case at.err != nil:
		return session.EngineState{Activity: session.Failed, Text: at.err.Error()}
	}
	return session.EngineState{Activity: session.Ready, Bytes: at.link.memory()}
}

// Stop is Close, except that a worker goes too, as soon as no other command is using it.
func (a *analysis) Stop() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if at := a.current.Load(); at != nil && isClosed(at.done) && at.link != nil && at.link.shared {
		at.start.chores.Wait() // storing the program holds the lock
		if unlock, ok := a.launcher.store.TryLock(a.launcher.key); ok {
			unregister(a.launcher.store, a.launcher.key, at.link.scratch)
			unlock()
		}
	}
	return a.drop()
}

func (a *analysis) Close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.edits.Discard()
	return a.drop()
}
