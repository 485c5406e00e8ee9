// Package batch saves a growing list to a file that can only be rewritten whole.
package batch

import (
	"sync"
	"time"
)

// The pause before a save grows with the cost of the last one, so saving takes
// a fixed share of the time however long the list gets.
const (
	shortestPause = 250 * time.Millisecond
	pausePerCost  = 20
)

// Saver passes items to Save in batches, in order and one batch at a time.
// A batch that fails is offered again, with whatever has been added since.
type Saver[T any] struct {
	Save func([]T) error

	saving sync.Mutex // held for a whole save

	mu      sync.Mutex
	pending []T
	timer   *time.Timer // set while a save is due
	cost    time.Duration
	closed  bool
}

// Add queues an item, which is saved soon in the background. After Close it does nothing.
func (s *Saver[T]) Add(item T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.pending = append(s.pending, item)
		s.schedule()
	}
}

func (s *Saver[T]) schedule() {
	if s.timer != nil || s.closed || len(s.pending) == 0 {
		return
	}
	s.timer = time.AfterFunc(max(shortestPause, pausePerCost*s.cost), func() {
		began := time.Now()
		err := s.flush(false)
		s.mu.Lock()
		defer s.mu.Unlock()
		// After a failure, the next Add or Close tries again.
		if s.timer, s.cost = nil, time.Since(began); err == nil {
			s.schedule()
		}
	})
}

// Close saves what is left. Save is never called after it returns.
func (s *Saver[T]) Close() error { return s.flush(true) }

func (s *Saver[T]) flush(last bool) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.mu.Lock()
	batch := s.pending
	if last {
		s.pending, s.closed = nil, true
	}
	s.mu.Unlock()
	if len(batch) == 0 {
		return nil
	}
	if err := s.Save(batch); err != nil || last {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append([]T(nil), s.pending[len(batch):]...) // a copy, which frees what was saved
	return nil
}
