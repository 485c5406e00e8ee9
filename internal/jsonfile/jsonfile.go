// Package jsonfile reads and writes the canonical JSON files that users keep.
package jsonfile

import (
	"io"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/atomicfile"
	"github.com/rea-conform/rea/internal/userfile"
)

// Kind describes one kind of file.
type Kind[T canon.Node] struct {
	Noun   string // for messages
	Parse  func(canon.Value) (T, error)
	Ending string // written after the JSON
}

// Read returns the checked content of a file. For a missing one the error is fs.ErrNotExist.
func (k Kind[T]) Read(path string) (content T, err error) {
	text, err := userfile.ReadText(path)
	if err != nil {
		return content, fault.File("read the "+k.Noun, path, err)
	}
	value, err := canon.Parse(text)
	if err == nil {
		content, err = k.Parse(value)
	}
	if err != nil {
		return content, fault.New(fault.IntegrityMismatch, "%s is not a valid %s: %w.", path, k.Noun, err).
			Remedy("Use an unmodified %s, or write a new one under another name. The file was left as it is.", k.Noun).
			With(struct {
				Reason string `json:"reason"`
			}{err.Error()})
	}
	return content, nil
}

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
	if err != nil {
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
