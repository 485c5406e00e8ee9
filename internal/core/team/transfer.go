package team

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// pace says how slow a store may be.
type pace struct {
	// A transfer ends once it is this far behind slowestRate. A service may take a while to commit an upload.
	readPatience, writePatience time.Duration
	// prompt is what a healthy request may take beyond its bytes. Longer waits in a row add up against readPatience.
	prompt time.Duration
	// rest is how long a store that was too slow is left alone.
	rest time.Duration
}

var usualPace = pace{readPatience: 5 * time.Second, writePatience: 10 * time.Second, prompt: time.Second / 2, rest: time.Minute}

// slowestRate is in bytes a second. Below it, analysing a file is about as quick as fetching its program.
const slowestRate = 128 << 10

var errSlow = errors.New("it is too slow, or does not answer")

// transfer runs work, which calls moved as bytes pass. Work that is too slow is cancelled and
// left behind, since a call on a network file system cannot be interrupted.
func (s *Store) transfer(ctx context.Context, patience time.Duration, work func(ctx context.Context, moved func(int)) error) error {
	if s.resting() {
		return errSlow
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	began := time.Now()
	// earned is the time that the bytes so far allow. In due it never runs ahead of the clock, so a quick start excuses no later silence.
	var earned, due atomic.Int64
	done := make(chan error, 1)
	go func() {
		done <- work(ctx, func(bytes int) {
			allowed := int64(bytes) * int64(time.Second) / slowestRate
			earned.Add(allowed)
			due.Store(min(due.Load()+allowed, int64(time.Since(began))))
		})
	}()
	behind := func() time.Duration { return time.Since(began) - time.Duration(due.Load()) }
	for behind() < patience {
		select {
		case err := <-done:
			s.took(time.Since(began) - time.Duration(earned.Load()))
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(patience - behind()):
		}
	}
	s.took(patience + s.pace.prompt)
	return errSlow
}

func (s *Store) resting() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Now().Before(s.restUntil)
}

// took notes how long a transfer took beyond what its bytes allow, so that many slow answers cost no more than one silence.
func (s *Store) took(wait time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if wait <= s.pace.prompt {
		s.late = 0
	} else if s.late += wait - s.pace.prompt; s.late >= s.pace.readPatience {
		s.late, s.restUntil = 0, time.Now().Add(s.pace.rest)
	}
}

type metered struct {
	r     io.Reader
	moved func(int)
}

func (m metered) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	m.moved(n)
	return n, err
}

type meteredFile struct {
	metered
	io.Seeker
}

// gate keeps a download that was left behind from its caller's writer.
type gate struct {
	mu sync.Mutex
	w  io.Writer
}

func (g *gate) Write(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.w == nil {
		return 0, io.ErrClosedPipe
	}
	return g.w.Write(p)
}

func (g *gate) shut() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.w = nil
}
