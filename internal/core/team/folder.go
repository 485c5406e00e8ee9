package team

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// folder is a shared folder. It must exist, so that a share which is not mounted is not mistaken for an empty one.
// What is put in it gets its permissions, whatever the writer's umask, so the folder alone says who is in the team.
type folder string

func newFolder(address string) (folder, error) {
	path, err := url.PathUnescape(address)
	if err != nil {
		return "", errors.New("has a % that starts no escape; a % itself is written %25")
	}
	if runtime.GOOS == "windows" {
		if drive, local := strings.CutPrefix(path, "/"); local {
			path = drive
		} else {
			path = "//" + path // file://server/share
		}
	}
	if !filepath.IsAbs(path) {
		return "", errors.New("does not name a folder by its whole path")
	}
	return folder(path), nil
}

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) mode() (fs.FileMode, error) {
	info, err := os.Stat(string(f))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 0, errors.New("the folder does not exist")
	case err != nil:
		return 0, plain(err)
	case !info.IsDir():
		return 0, errors.New("it is not a folder")
	}
	return info.Mode(), nil
}

// explain tells a missing object from a missing folder.
func (f folder) explain(err error) error {
	if err == nil {
		return nil
	}
	if _, err := f.mode(); err != nil {
		return err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return errAbsent
	}
	return plain(err)
}

func (f folder) open(_ context.Context, name string) (io.ReadCloser, int64, error) {
	file, err := os.Open(f.path(name))
	if err != nil {
		return nil, 0, f.explain(err)
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, 0, plain(err)
	}
	return file, info.Size(), nil
}

func (f folder) stat(_ context.Context, name string) error {
	_, err := os.Stat(f.path(name))
	return f.explain(err)
}

// stagedPrefix marks an upload in progress, beside its object.
const stagedPrefix = ".rea-upload-"

// put does not sync: an item that a crash leaves incomplete fails its checksum.
func (f folder) put(_ context.Context, name string, content io.ReadSeeker, _ int64) error {
	mode, err := f.mode()
	if err != nil {
		return err
	}
	dir := filepath.Dir(f.path(name))
	if err := makeFolders(dir, mode); err != nil {
		return plain(err)
	}
	sweep(dir)
	staged, err := os.OpenFile(filepath.Join(dir, stagedPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return plain(err)
	}
	defer os.Remove(staged.Name())
	_ = staged.Chmod(mode & 0o666) // a file system without modes refuses
	_, err = io.Copy(staged, content)
	if err = errors.Join(err, staged.Close()); err == nil {
		err = os.Rename(staged.Name(), f.path(name))
	}
	return plain(err)
}

func makeFolders(dir string, mode fs.FileMode) error {
	err := os.Mkdir(dir, mode.Perm())
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		if err = makeFolders(filepath.Dir(dir), mode); err == nil {
			err = os.Mkdir(dir, mode.Perm())
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err == nil {
		_ = os.Chmod(dir, mode)
	}
	return err
}

// sweep removes what killed writers left in one folder. A day allows for the clocks of other machines.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), stagedPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
