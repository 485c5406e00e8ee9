package store

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// block is the unit in which a file takes up a disk.
const block = 4096

func blocks(size int64) int64 { return (size + block - 1) / block }

// The tally is a file with one byte for each block stored. Appending is atomic,
// so processes keep a running total with no lock and no walk of the store.
func (s *Store) tally() string { return filepath.Join(s.root(), "tally") }

// count adds a new item to the tally, and returns the size of the store or somewhat more.
func (s *Store) count(size int64) int64 {
	file, err := os.OpenFile(s.tally(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0
	}
	defer file.Close()
	_, _ = file.Write(make([]byte, blocks(size)))
	total, _ := file.Seek(0, io.SeekEnd)
	if total == blocks(size) { // a new tally, perhaps in place of a lost one
		s.trim()
	}
	return total * block
}

type file struct {
	path string
	size int64 // on disk
	used time.Time
}

func (s *Store) files(kinds ...Kind) []file {
	var found []file
	for _, kind := range kinds {
		folder := s.Existing(kind)
		if folder == "" {
			return nil
		}
		// Other processes add and remove files meanwhile; what cannot be seen is not counted.
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				if info, err := entry.Info(); err == nil {
					found = append(found, file{path, blocks(info.Size()) * block, info.ModTime()})
				}
			}
			return nil
		})
	}
	return found
}

func sizeOf(files []file) (total int64) {
	for _, f := range files {
		total += f.size
	}
	return total
}

// trim drops the least recently used items, and leaves room so that the next walk is far off.
func (s *Store) trim() {
	items := s.files(Answers, Programs)
	slices.SortFunc(items, func(a, b file) int { return a.used.Compare(b.used) })
	total := sizeOf(items)
	for ; len(items) > 1 && total > s.limit/10*9; items = items[1:] {
		if os.Remove(items[0].path) == nil {
			total -= items[0].size
		}
	}
	_ = os.Truncate(s.tally(), total/block)
}

// Limit returns how many bytes answers and programs may take together.
func (s *Store) Limit() int64 { return s.limit }
