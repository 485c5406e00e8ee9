package store

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// Sweep removes what killed writers left unfinished.
func (s *Store) Sweep() {
	for _, f := range s.files(staging) {
		if s.now().Sub(f.used) > time.Hour {
			os.Remove(f.path)
		}
	}
}

// Usage is how much of one kind the store holds.
type Usage struct {
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
}

// Usage measures one kind.
func (s *Store) Usage(kind Kind) Usage {
	files := s.files(kind)
	return Usage{len(files), sizeOf(files)}
}

// Clean removes all that the store holds, and nothing else in the cache folder.
func (s *Store) Clean() error {
	if _, err := os.Lstat(s.root()); s.dir == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return os.RemoveAll(s.root())
}
