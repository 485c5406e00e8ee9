// Package owned tells whose a file is: which user's, and whether a running process holds it.
package owned

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
)

// ErrHeld is returned by [Hold] when another holder came first.
var ErrHeld = errors.New("the file is held by a running process")

// Held reports whether some process still has the file that [Hold] returned for path.
func Held(path string) bool {
	file, err := probe(path)
	if err == nil {
		file.Close()
	}
	return errors.Is(err, ErrHeld)
}

// Folder reports whether path is a folder, not a link to one, that belongs to this user alone.
func Folder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() && private(info)
}

// Lock is an open file whose holder excludes others.
type Lock interface {
	Stat() (fs.FileInfo, error)
	Close() error
}

// StillAt reports whether path names the lock's file. If not, the holder before removed it, and it excludes nobody.
func StillAt(lock Lock, path string) bool {
	held, err := lock.Stat()
	named, namedErr := os.Stat(path)
	return err == nil && namedErr == nil && os.SameFile(held, named)
}

// Release ends a lock, and removes its file.
func Release(lock Lock, path string) {
	removed := os.Remove(path) == nil
	lock.Close()
	if !removed && runtime.GOOS == "windows" { // there, only a file that nobody has open can be removed
		os.Remove(path)
	}
}
