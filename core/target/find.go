package target

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// Find returns the paths in order, with each folder replaced by the ELF, Mach-O and PE files below it, sorted.
// A file that is damaged or unreadable is listed, so that opening it says why. Links to folders below are not followed.
func Find(paths ...string) ([]string, error) {
	var found []string
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			found = append(found, path)
			continue
		}
		before := len(found)
		// The separator makes a link to a folder be followed.
		err := filepath.WalkDir(userfile.Clean(path)+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return fault.File("look for binaries in", path, err)
			case entry.IsDir() && entry.Name() == ".git":
				return fs.SkipDir
			case !entry.IsDir() && mayBeBinary(path):
				found = append(found, path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if len(found) == before {
			return nil, fault.New(fault.UnsupportedTarget, "The folder %s holds no ELF, Mach-O or PE file.", path).Remedy("Give a folder of binaries, or name each file.")
		}
	}
	return found, nil
}

func mayBeBinary(path string) bool {
	file, size, err := userfile.Open(path)
	if err != nil {
		return errors.Is(err, fs.ErrPermission)
	}
	defer file.Close()
	t := Target{Path: path, Size: size}
	_ = t.readHeader(io.NewSectionReader(file, 0, size)) // it knows the format before it finds any damage
	return t.Format != "" || t.Slices != nil
}
