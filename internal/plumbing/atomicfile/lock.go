package atomicfile

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/rea-conform/rea/internal/plumbing/owned"
)

// Lock waits until no other process holds the lock for path, which need not
// exist. Hold it from reading a file to writing it, so that no update is lost.
// The lock ends with its process, and leaves nothing beside the file.
func Lock(path string) (unlock func(), err error) {
	if path, err = resolve(path); err != nil {
		return nil, err
	}
	// Each write replaces the file, so the lock is on a file of its own.
	name := filepath.Join(filepath.Dir(path), stagingPrefix(path)+"lock")
	for {
		lock, err := lockedfile.OpenFile(name, os.O_RDWR|os.O_CREATE, mode)
		if err != nil {
			return nil, err
		}
		if owned.StillAt(lock, name) {
			sweep(path, name)
			return func() { owned.Release(lock, name) }, nil
		}
		lock.Close() // its holder removed it; contend for the next one
	}
}

// sweep removes what killed writers staged for path.
func sweep(path, lockName string) {
	folder, prefix := filepath.Dir(path), stagingPrefix(path)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if name := filepath.Join(folder, entry.Name()); strings.HasPrefix(entry.Name(), prefix) && name != lockName {
			os.Remove(name)
		}
	}
}
