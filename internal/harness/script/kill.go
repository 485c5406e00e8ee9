package script

import (
	"context"
	"os"
	"runtime"
)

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
