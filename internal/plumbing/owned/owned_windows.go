package owned

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// Hold opens or creates a file for appending, without waiting. The hold lasts until the file is
// closed by this process and by every child that inherited it, however they end.
func Hold(path string) (*os.File, error) {
	return open(path, windows.GENERIC_WRITE, windows.OPEN_ALWAYS)
}

func probe(path string) (*os.File, error) {
	return open(path, windows.GENERIC_READ, windows.OPEN_EXISTING)
}

// open shares the file with readers only, so it fails while a writer has it.
func open(path string, access, disposition uint32) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(name, access, windows.FILE_SHARE_READ, nil, disposition, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil, ErrHeld
	} else if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// A user's cache and temporary folders pass their access lists on to what is made in them.
func private(fs.FileInfo) bool { return true }
