// Package atomicfile writes private files that a reader sees whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

const mode = 0o600

// Write stages a file beside path with mode 0600, syncs it and moves it into
// place, and returns its size. Without overwrite an existing file is fs.ErrExist.
// A symbolic link at path stays, and the file that it names is written.
//
// fill may ignore the writer's errors: Write reports them.
func Write(path string, overwrite bool, fill func(io.Writer) error) (int64, error) {
	path, err := resolve(path)
	if err != nil {
		return 0, err
	}
	switch info, err := os.Stat(path); {
	case err == nil && !info.Mode().IsRegular():
		return 0, userfile.ErrNotRegular
	case err == nil && !overwrite:
		return 0, fs.ErrExist
	}
	staged, err := os.CreateTemp(filepath.Dir(path), stagingPrefix(path))
	if err != nil {
		return 0, err
	}
	defer os.Remove(staged.Name())
	size, err := stage(staged, fill)
	if err = errors.Join(err, staged.Close()); err != nil {
		return 0, err
	}
	if overwrite {
		err = os.Rename(staged.Name(), path)
	} else {
		err = publishNew(staged.Name(), path)
	}
	if err != nil {
		return 0, err
	}
	return size, syncFolder(filepath.Dir(path))
}

// WriteBytes is Write for content that is already in memory.
func WriteBytes(path string, overwrite bool, content []byte) error {
	_, err := Write(path, overwrite, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
	return err
}

func stage(file *os.File, fill func(io.Writer) error) (int64, error) {
	// The umask may have taken bits away. A file system without modes refuses, and has nothing to set.
	_ = file.Chmod(mode)
	buffered := bufio.NewWriterSize(file, 256<<10)
	if err := fill(buffered); err != nil {
		return 0, err
	}
	if err := buffered.Flush(); err != nil {
		return 0, err
	}
	if err := file.Sync(); err != nil {
		return 0, err
	}
	return file.Seek(0, io.SeekCurrent)
}

// link is a variable so that a test can stand in for a file system without hard links.
var link = os.Link

// publishNew moves staged to path, which must not exist.
func publishNew(staged, path string) error {
	err := link(staged, path)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	return renameNew(staged, path)
}

// renameIfAbsent is the last resort: another writer can slip in between the two steps.
func renameIfAbsent(staged, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fs.ErrExist
	}
	return os.Rename(staged, path)
}

// resolve follows symbolic links at path, even to a file that does not exist yet.
func resolve(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return "", err
		}
		path = filepath.Join(folder, name)
		destination, notLink := os.Readlink(path)
		if notLink != nil {
			return path, nil //nolint:nilerr // not a link, so this is the file
		}
		if path = destination; !filepath.IsAbs(path) {
			path = folder + string(filepath.Separator) + destination
		}
	}
	return "", syscall.ELOOP
}

// stagingPrefix is short enough to fit a file name whatever the destination is called.
func stagingPrefix(path string) string {
	return fmt.Sprintf(".rea-%.6x-", sha256.Sum256([]byte(filepath.Base(path))))
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // it cannot sync a folder
		return nil
	}
	folder, err := os.Open(path)
	if err == nil {
		defer folder.Close()
		err = folder.Sync()
	}
	// The file is in place; some folders cannot be listed and some file systems cannot sync one.
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}
