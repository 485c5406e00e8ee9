package annotations

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/atomicfile"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// MaxFileBytes is the size of the largest annotations file.
const MaxFileBytes = 64 << 20

// File is the annotations file of one target. Other processes, and an editor, may share it.
type File struct {
	path    string
	subject Subject

	mu   sync.Mutex
	text []byte // as last read, so that an unchanged file is not parsed again
	set  *Set
}

// NewFile names a file, which need not exist yet. It reads nothing.
func NewFile(path string, about target.Identity) *File {
	return &File{path: userfile.Absolute(path), subject: SubjectOf(about)}
}

// Path returns the file's absolute path.
func (f *File) Path() string { return f.path }

// Exists reports whether there is a file yet.
func (f *File) Exists() bool {
	_, err := os.Stat(f.path)
	return err == nil
}

// Read returns what the file says now: the same pointer for as long as its text is the same, and nil if there is no file.
func (f *File) Read() (*Set, error) {
	if info, err := os.Stat(f.path); err == nil && info.Size() > MaxFileBytes {
		return nil, f.tooLarge()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	text, err := userfile.ReadText(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fault.File("read the annotations file", f.path, err)
	case f.set != nil && bytes.Equal(text, f.text):
		return f.set, nil
	}
	set, stated, err := Parse(string(text))
	if bad, ok := errors.AsType[*LineError](err); ok {
		return nil, f.Refuse(bad)
	}
	if !stated.fits(f.subject) {
		return nil, fault.New(fault.IntegrityMismatch, "The annotations file %s is about another target: it states %.120s, and this one is %s.", f.path, stated, f.subject).
			Remedy("Give the binary that it was made for, or another file. For a new build, `rea diff OLD NEW --annotations FILE --carry NEW_FILE` writes one. This file was left as it is.")
	}
	f.text, f.set = text, set
	return set, nil
}

// Refuse returns the error for a line of the file.
func (f *File) Refuse(bad *LineError) *fault.Error {
	return fault.New(fault.InvalidRequest, "The annotations file %s cannot be used: %s.", f.path, strings.TrimSuffix(bad.Error(), ".")).
		Remedy("Correct or delete that line. The file was left as it is.").
		With(struct {
			Path string `json:"path"`
			Line int    `json:"line"`
		}{f.path, bad.Line})
}

func (f *File) tooLarge() error {
	return fault.New(fault.ResourceConstraint, "The annotations file %s would pass the limit of %d MiB.", f.path, MaxFileBytes>>20).Remedy("Use a smaller file.")
}

// Update replaces the file's set with what change makes of it, while no other process can, and returns the set as saved.
// After an error the file is as it was. If the file is edited by hand meanwhile, change is called again.
func (f *File) Update(change func(*Set) (*Set, error)) (*Set, error) {
	unlock, err := atomicfile.Lock(f.path)
	if err != nil {
		return nil, fault.File("write the annotations file", f.path, err)
	}
	defer unlock()
	before, err := f.Read()
	for err == nil {
		var after, now *Set
		if after, err = change(before); err != nil {
			break
		}
		if now, err = f.Read(); err == nil && now == before {
			return f.write(after)
		}
		before = now
	}
	return nil, err
}

func (f *File) write(set *Set) (*Set, error) {
	text := set.Format(f.subject)
	if len(text) > MaxFileBytes {
		return nil, f.tooLarge()
	}
	saved, _, err := Parse(string(text)) // for the line numbers
	if err != nil {
		return nil, fmt.Errorf("the annotations would not read back: %w", err)
	}
	old, absent := os.Stat(f.path)
	if absent == nil && old.Mode().Perm()&0o200 == 0 {
		return nil, fault.File("write the annotations file", f.path, fs.ErrPermission)
	}
	if err := atomicfile.WriteBytes(f.path, true, text); err != nil {
		return nil, fault.File("write the annotations file", f.path, err)
	}
	if absent == nil {
		_ = os.Chmod(f.path, old.Mode().Perm()) // colleagues who could read it still can
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.text, f.set = text, saved
	return saved, nil
}
