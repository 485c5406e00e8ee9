package script

import (
	"context"
	"crypto/sha256"
	"io"
	"os"
	"runtime"
	"sync"
)

// watcher is a reader that opened a file before it was rewritten, and another that keeps opening it anew.
type watcher struct {
	file   string
	before string
	early  *os.File
	seen   map[[sha256.Size]byte]int // the size of each content; -1 if there was no file
	stop   func()
}

func (s *state) watch(args []string) {
	if s.watcher != nil {
		s.Fatalf("%s is being watched already", s.watcher.file)
	}
	w := &watcher{file: s.MkAbs(args[0]), before: s.ReadFile(args[0]), seen: map[[sha256.Size]byte]int{}}
	var err error
	w.early, err = os.Open(w.file)
	s.Check(err)
	quit := make(chan struct{})
	var reading sync.WaitGroup
	reading.Go(func() {
		for {
			content, err := os.ReadFile(w.file)
			w.seen[sha256.Sum256(content)] = len(content)
			if err != nil {
				w.seen[sha256.Sum256(content)] = -1
			}
			select {
			case <-quit:
				return
			default:
				runtime.Gosched()
			}
		}
	})
	w.stop = sync.OnceFunc(func() {
		close(quit)
		reading.Wait()
	})
	s.watcher = w
	s.Defer(func() {
		w.stop()
		w.early.Close()
	})
}

// unwatch asserts that the file has changed, and that no reader saw anything but the old or the new content.
func (s *state) unwatch([]string) {
	w := s.watcher
	s.watcher = nil
	if w == nil {
		s.Fatalf("no file is being watched")
	}
	w.stop()
	after := s.ReadFile(w.file)
	if after == w.before {
		s.Fatalf("the file has not changed")
	}
	early, err := io.ReadAll(w.early)
	s.Check(err)
	if string(early) != w.before {
		s.Fatalf("the file changed under a reader that had it open")
	}
	delete(w.seen, sha256.Sum256([]byte(w.before)))
	delete(w.seen, sha256.Sum256([]byte(after)))
	for _, size := range w.seen {
		s.Fatalf("a reader saw neither the old nor the new content, but %d bytes (-1 is no file)", size)
	}
}

// killDuring makes a call, and kills the server as soon as it has written anything in a folder.
func (s *state) killDuring(args []string) {
	folder := s.MkAbs(args[0])
	before := s.bytesIn(folder)
	s.send(append([]string{s.running().FreshLabel()}, args[1:]...))
	for s.bytesIn(folder) == before { // the write lasts milliseconds, so there is no time to pause
		if s.ctx.Err() != nil {
			s.Fatalf("the server wrote nothing in %s: %v", args[0], context.Cause(s.ctx))
		}
		runtime.Gosched()
	}
	s.client.Kill()
	s.client = nil
}

func (s *state) bytesIn(folder string) (total int64) {
	entries, err := os.ReadDir(folder)
	s.Check(err)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil { // a staged file comes and goes
			total += info.Size()
		}
	}
	return total
}
