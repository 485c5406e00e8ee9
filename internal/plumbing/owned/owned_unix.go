//go:build unix

package owned

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// Hold opens or creates a file for appending, without waiting. The hold lasts until the file is
// closed by this process and by every child that inherited it, however they end.
func Hold(path string) (*os.File, error) {
	return lock(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, syscall.LOCK_EX)
}

func probe(path string) (*os.File, error) { return lock(path, os.O_RDONLY, syscall.LOCK_SH) }

func lock(path string, flags, how int) (*os.File, error) {
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB); err != nil {
		file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, ErrHeld
		}
		return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
	}
	return file, nil
}

func private(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm()&0o022 == 0
}
