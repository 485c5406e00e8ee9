package replay

import (
	"cmp"
	"sync"
	"time"

	"github.com/rea-conform/rea/provider/replay/transcript"
)

// Each save rewrites the file, so the pause before the next grows with its
// cost. Saving then takes a fixed share of a session's time, however long that is.
const (
	shortestPause = 250 * time.Millisecond
	pausePerCost  = 20
)

// saver adds exchanges to a transcript in batches.
type saver struct {
	path   string
	header *transcript.Header

	saving   sync.Mutex // held for a whole save
	conflict error

	mu      sync.Mutex
	pending []*transcript.Exchange
	timer   *time.Timer // set while a save is due
	cost    time.Duration
}

func (s *saver) add(e *transcript.Exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, e)
	s.schedule()
}

func (s *saver) schedule() {
	if s.timer != nil || len(s.pending) == 0 {
		return
	}
	s.timer = time.AfterFunc(max(shortestPause, pausePerCost*s.cost), func() {
		began := time.Now()
		err := s.save()
		s.mu.Lock()
		defer s.mu.Unlock()
		// What failed is still pending, for the next exchange or close to try again.
		if s.timer, s.cost = nil, time.Since(began); err == nil {
			s.schedule()
		}
	})
}

func (s *saver) save() error {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.mu.Lock()
	batch := s.pending
	s.mu.Unlock()
	if len(batch) == 0 {
		return nil
	}
	err := transcript.Update(s.path, func(set *transcript.Set) error {
		section := set.Section(s.header)
		section.Traits, section.Assumed = s.header.Traits, false
		section.Derived = cmp.Or(section.Derived, s.header.Derived)
		for _, e := range batch {
			// The file keeps its own answer, and gains the rest of the batch.
			s.conflict = cmp.Or(s.conflict, section.Add(e))
		}
		return nil
	})
	if err == nil {
		s.mu.Lock()
		s.pending = s.pending[len(batch):]
		s.mu.Unlock()
	}
	return err
}

// close saves what is pending, and reports anything that is not in the file.
func (s *saver) close() error {
	err := s.save()
	s.saving.Lock()
	defer s.saving.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending = nil; s.timer != nil {
		s.timer.Stop()
	}
	return cmp.Or(err, s.conflict)
}
