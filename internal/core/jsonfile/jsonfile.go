// Package jsonfile reads and writes the canonical JSON files that users keep.
package jsonfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/plumbing/atomicfile"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// Kind describes one kind of file.
type Kind[T canon.Node] struct {
	Noun   string // for messages
	Parse  func(canon.Value) (T, error)
	Ending string // written after the JSON
	// Checked, if set, is told of each file that passes, with its text and the JSON in that.
	Checked func(content T, text []byte, value canon.Value)
}

// Read returns the checked content of a file. For a missing one the error is fs.ErrNotExist.
func (k Kind[T]) Read(path string) (content T, err error) {
	text, err := userfile.ReadText(path)
	if err != nil {
		return content, fault.File("read the "+k.Noun, path, err)
	}
	return k.check(path, text)
}

// ReadIfAny is Read for a file that is about to be extended. One that is
// missing, or empty as mktemp leaves it, gives the zero value.
func (k Kind[T]) ReadIfAny(path string) (content T, err error) {
	switch text, err := userfile.ReadText(path); {
	case errors.Is(err, fs.ErrNotExist), err == nil && len(bytes.TrimSpace(text)) == 0:
		return content, nil
	case err != nil:
		return content, fault.File("read the "+k.Noun, path, err)
	default:
		return k.check(path, text)
	}
}

func (k Kind[T]) check(path string, text []byte) (content T, err error) {
	value, err := canon.Parse(text)
	if err == nil {
		content, err = k.Parse(value)
	}
	if err == nil {
		if k.Checked != nil {
			k.Checked(content, text, value)
		}
		return content, nil
	}
	verdict, remedy := "is not a valid "+k.Noun, "Use an unmodified "+k.Noun+", or write a new one under another name."
	if explained, ok := errors.AsType[*fault.Error](err); ok {
		verdict, remedy = "cannot be read", explained.Remediation.Action
	}
	return content, fault.New(fault.IntegrityMismatch, "%s %s: %w.", path, verdict, err).
		Remedy("%s The file was left as it is.", remedy).
		With(struct {
			Reason string `json:"reason"`
		}{err.Error()})
}

// ErrUnchanged, from the function that Write calls, leaves the file untouched.
var ErrUnchanged = errors.New("the file is unchanged")

// Write saves what content returns, and returns the file's size. content runs
// under the file's lock, so it may read the file and lose no other writer's update.
func (k Kind[T]) Write(path string, overwrite bool, content func() (T, error)) (int64, error) {
	action := "write the " + k.Noun
	unlock, err := atomicfile.Lock(path)
	if err != nil {
		return 0, fault.File(action, path, err)
	}
	defer unlock()
	node, err := content()
	if errors.Is(err, ErrUnchanged) {
		info, err := os.Stat(path)
		if err != nil {
			return 0, fault.File(action, path, err)
		}
		return info.Size(), nil
	} else if err != nil {
		return 0, err
	}
	size, err := atomicfile.Write(path, overwrite, func(w io.Writer) error {
		counted := &counter{Writer: w}
		node.Emit(counted)
		_, err := io.WriteString(counted, k.Ending)
		if counted.bytes > userfile.MaxBytes { // it could never be read again
			return userfile.ErrTooLarge
		}
		return err
	})
	if err != nil {
		return 0, fault.File(action, path, err)
	}
	return size, nil
}

type counter struct {
	io.Writer
	bytes int64
}

func (c *counter) Write(p []byte) (int, error) {
	c.bytes += int64(len(p))
	return c.Writer.Write(p)
}
