package target

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// Find returns the paths in order, with each folder replaced by the ELF, Mach-O and PE files among its [Files].
// A file that is damaged or unreadable is listed, so that opening it says why.
func Find(paths ...string) ([]string, error) {
	var found []string
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			found = append(found, path)
			continue
		}
		files, err := Files(path)
		if err != nil {
			return nil, err
		}
		if files = slices.DeleteFunc(files, func(file string) bool { return !MayBeBinary(file) }); len(files) == 0 {
			return nil, fault.New(fault.UnsupportedTarget, "The folder %s holds no ELF, Mach-O or PE file.", path).Remedy("Give a folder of binaries, or name each file.")
		}
		found = append(found, files...)
	}
	return found, nil
}

// Files returns the regular files in a folder and below it, apart from hidden ones.
// Links to files come last, so that of several names for one binary the first is its own.
// If a folder cannot be read, it returns that error with the files of all the others.
func Files(dir string) (files []string, unread error) {
	var links []string
	root := userfile.Clean(dir) + string(filepath.Separator) // so that a link to a folder is followed
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			unread = cmp.Or[error](unread, fault.File("look for binaries in", path, err))
		case path != root && entry.Name()[0] == '.':
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular():
			files = append(files, path)
		case !entry.IsDir():
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				links = append(links, path)
			}
		}
		return nil
	})
	return append(files, links...), unread
}

// MayBeBinary reports whether a file starts like an ELF, Mach-O or PE file, or may not be read.
func MayBeBinary(path string) bool {
	file, size, err := userfile.Open(path)
	if err != nil {
		return errors.Is(err, fs.ErrPermission)
	}
	defer file.Close()
	t := Target{Path: path, Size: size}
	_ = t.readHeader(io.NewSectionReader(file, 0, size)) // it knows the format before it finds any damage
	return t.Format != "" || t.Slices != nil
}
