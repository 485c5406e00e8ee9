package ghidra

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin"
)

// launcher holds what every start of Ghidra for one target has in common.
type launcher struct {
	*setup
	settings  settings
	target    target.Target
	store     *store.Store // nil if ephemeral
	toolStore *store.Store // for what says nothing of any target, so an ephemeral run has it too

	programKey string // of the stored program, which is the same on every machine
	copyID     string // tells this copy of Ghidra and its JDK from others, since a worker goes on reading their files
	key        string // of the lock on starting, and the file name of the worker

	// atlas is set if Ghidra is only to decompile, and so is given this in place of the file.
	atlas func(context.Context) (*builtin.Atlas, error)
}

// start is one effort to reach an open program, by the cheapest way that works:
// a running worker, the stored program, or a new analysis.
type start struct {
	*launcher
	shared bool
	step   atomic.Pointer[step]
	chores sync.WaitGroup // work beside the user's question, which closing waits for
}

// step is what a start is waiting for: a Ghidra, or else something that the text names.
type step struct {
	link *link
	text string
}

func (s *start) report(text string) { s.step.Store(&step{text: text}) }

func (s *start) status() status {
	switch now := s.step.Load(); {
	case now == nil:
		return status{}
	case now.link == nil:
		return status{"start", now.text}
	default:
		return now.link.currentStatus()
	}
}

func (s *start) memory() int64 {
	if now := s.step.Load(); now != nil && now.link != nil {
		return now.link.memory()
	}
	return 0
}

// pollInterval is how often we look for a lock or a worker that another process is about to provide.
const pollInterval = 20 * time.Millisecond

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pollInterval):
		return nil
	}
}

func (s *start) run(ctx context.Context) (*link, error) {
	if limit := s.settings.deadline; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit,
			fault.New(fault.ProviderTimeout, "Ghidra had not finished its analysis after %v, and nothing of it was kept.", limit).
				Remedy("Raise %s, or unset it to wait as long as it takes.", deadlineVariable))
		defer cancel()
	}
	if s.store == nil {
		return s.launch(ctx, false, func() {})
	}
	// Whoever holds the lock is starting Ghidra for this program, and will leave a worker or a stored program.
	for {
		if l, err := s.joinWorker(ctx); l != nil || err != nil {
			return l, err
		}
		if unlock, ok := s.store.TryLock(s.key); ok {
			if l, err := s.joinWorker(ctx); l != nil || err != nil {
				unlock()
				return l, err
			}
			return s.launch(ctx, true, unlock)
		}
		s.report("waiting for another command that is opening this file")
		if err := pause(ctx); err != nil {
			return nil, err
		}
	}
}

// joinWorker returns neither a link nor an error if there is no worker to join.
func (s *start) joinWorker(ctx context.Context) (*link, error) {
	if !s.shared {
		return nil, nil
	}
	l := dialWorker(s.store, s.key)
	if l == nil {
		return nil, nil
	}
	if err := s.await(ctx, l); err != nil {
		defer l.close()
		if errors.Is(err, errHungUp) && (l.currentStatus() == (status{}) || l.frozen()) {
			return nil, nil // it was just leaving, or has been killed
		}
		return nil, l.explain(err, "analysing the file")
	}
	if l.readiness.Analyzed && !s.store.Has(store.Programs, s.programKey) {
		// The command that started the worker may have left before the analysis ended.
		if unlock, ok := s.store.TryLock(s.key); ok {
			s.keep(l, unlock)
		}
	}
	return l, nil
}

// launch starts a Ghidra, and unlocks once others can get the program without analysing it.
func (s *start) launch(ctx context.Context, restore bool, unlock func()) (*link, error) {
	s.chores.Go(func() { sweep(s.env, s.store) })
	l, restored, err := s.spawn(ctx, restore)
	if err != nil {
		unlock()
		return nil, err
	}
	if restored && !l.shared {
		unlock()
	}
	if err := s.await(ctx, l); err != nil {
		failed, ok := errors.AsType[*failure](err)
		err = l.explain(err, "analysing the file")
		_ = l.close() // a later run sweeps up what is left
		if ok && restored && failed.Code == "exception" {
			return s.launch(ctx, false, unlock) // a stored program that does not open is a miss
		}
		unlock()
		return nil, err
	}
	s.keep(l, unlock)
	return l, nil
}

func (s *start) await(ctx context.Context, l *link) error {
	s.step.Store(&step{link: l})
	select {
	case <-l.ready:
		return nil
	case <-l.done:
		return l.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// keep stores a newly analysed program while the first question is being answered.
func (s *start) keep(l *link, unlock func()) {
	s.chores.Go(func() {
		stored := false
		defer func() {
			if unlock(); stored { // no other command should wait for an upload
				s.store.Share(context.Background(), store.Programs, s.programKey)
			}
		}()
		// Ghidra has the file open and never writes to it.
		defer os.Remove(l.scratch.database())
		if s.store == nil {
			return
		}
		if len(l.readiness.Gaps.Damage) > 0 {
			unregister(s.store, s.key, l.scratch) // so the next command analyses the file again
			return
		}
		if database, err := os.Open(l.scratch.database()); err == nil {
			if l.readiness.Analyzed {
				s.store.Put(store.Programs, s.programKey, database)
				stored = true
			}
			database.Close()
		}
		if l.shared {
			retireWorkers(s.store, maxWorkers)
		}
	})
}
