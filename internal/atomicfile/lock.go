package atomicfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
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
		if stillNamed(lock, name) {
			sweep(path, name)
			return func() { release(lock, name) }, nil
		}
		lock.Close() // its holder removed it; contend for the next one
	}
}

func stillNamed(lock *lockedfile.File, name string) bool {
	held, err := lock.Stat()
	named, namedErr := os.Stat(name)
	return err == nil && namedErr == nil && os.SameFile(held, named)
}

func release(lock *lockedfile.File, name string) {
	if runtime.GOOS == "windows" { // there, only a file that nobody has open can be removed
		defer os.Remove(name)
	} else {
		os.Remove(name)
	}
	lock.Close()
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
