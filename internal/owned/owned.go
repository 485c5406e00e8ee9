// Package owned tells whose a file is: which user's, and whether a running process holds it.
package owned

import (
	"errors"
	"os"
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
