package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// An item is one zstd frame, whose checksum exposes damage. Its content starts
// with the item's own name, which exposes a file that is whole but misplaced.

const window = 1 << 20

// itemPath spreads items over 256 folders.
func itemPath(folder, name string) string { return filepath.Join(folder, name[:2], name) }

// Get copies an item to w. If it reports false, discard whatever was written.
func (s *Store) Get(kind Kind, key string, w io.Writer) bool {
	folder, name := s.Existing(kind), Name(key)
	if folder == "" {
		return false
	}
	path := itemPath(folder, name)
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	if unpack(w, file, name) != nil {
		return false
	}
	_ = os.Chtimes(path, s.now(), s.now()) // a read-only store still answers
	return true
}

func unpack(w io.Writer, r io.Reader, name string) error {
	frame, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return err
	}
	defer frame.Close()
	label := make([]byte, len(name))
	if _, err := io.ReadFull(frame, label); err != nil {
		return err
	}
	if string(label) != name {
		return errors.New("the item belongs to another key")
	}
	_, err = io.Copy(w, frame)
	return err
}

// Put keeps the content of r as an item, and drops the least recently used if the store is then too large.
func (s *Store) Put(kind Kind, key string, r io.Reader) {
	name := Name(key)
	if err := s.add(kind, name, func(staged *os.File) error { return pack(staged, r, name) }); err != nil {
		s.Failed(err)
	}
}

// add keeps the item that fill writes.
func (s *Store) add(kind Kind, name string, fill func(staged *os.File) error) error {
	size, err := s.place(kind, name, fill)
	if err == nil && s.count(size) > s.limit {
		s.trim()
	}
	return err
}

// place does not sync: an item that a crash leaves incomplete fails its checksum.
func (s *Store) place(kind Kind, name string, fill func(staged *os.File) error) (int64, error) {
	folder, err := s.create(staging)
	if err != nil {
		return 0, err
	}
	staged, err := os.CreateTemp(folder, "")
	if err != nil {
		return 0, err
	}
	defer os.Remove(staged.Name())
	err = fill(staged)
	size, _ := staged.Seek(0, io.SeekEnd)
	if closeErr := staged.Close(); err == nil {
		err = closeErr
	}
	if err != nil || size > s.limit { // too large an item would only push out all the others
		return 0, err
	}
	path := itemPath(filepath.Join(s.root(), string(kind)), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return 0, err
	}
	if err := os.Chtimes(staged.Name(), s.now(), s.now()); err != nil {
		return 0, err
	}
	return size, os.Rename(staged.Name(), path)
}

// encoders saves a sweep of thousands of answers from allocating tables for each.
var encoders = sync.Pool{New: func() any {
	frame, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(window), zstd.WithEncoderCRC(true), zstd.WithLowerEncoderMem(true))
	if err != nil {
		panic(err) // the options are constant
	}
	return frame
}}

func pack(w io.Writer, r io.Reader, name string) error {
	frame := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(frame)
	frame.Reset(w)
	if _, err := io.Copy(struct{ io.Writer }{frame}, io.MultiReader(strings.NewReader(name), r)); err != nil {
		return err
	}
	return frame.Close()
}

// Has reports whether there is an item for the key, without checking it.
func (s *Store) Has(kind Kind, key string) bool {
	folder := s.Existing(kind)
	if folder == "" {
		return false
	}
	_, err := os.Stat(itemPath(folder, Name(key)))
	return err == nil
}
