// Package userfile opens the files that users name: never a pipe, never past the limit, and text however it was saved.
package userfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the size of the largest file that rea reads.
const MaxBytes int64 = 4 << 30

// ErrTooLarge means that a file is larger than MaxBytes.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d GiB", MaxBytes>>30)

// ErrNotRegular means that a path names a folder, a pipe or a device.
var ErrNotRegular = errors.New("it is a folder, pipe or device, not a regular file")

// Open opens a regular file within the limit, and returns its size. Pass its errors through fault.File.
func Open(path string) (*os.File, int64, error) {
	// Opening a pipe would block, so look first.
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, ErrNotRegular
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	// A writer may have replaced the file meanwhile, so the size is that of the one we have.
	info, err := file.Stat()
	if err == nil && info.Size() > MaxBytes {
		err = ErrTooLarge
	}
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// ToUTF8 decodes text as its byte order mark says, and leaves text without one as it is.
func ToUTF8() transform.Transformer { return unicode.BOMOverride(encoding.Nop.NewDecoder()) }

// ReadText returns a text file as UTF-8. Pass its errors through fault.File.
func ReadText(path string) ([]byte, error) {
	file, size, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text := make([]byte, size)
	if _, err = io.ReadFull(file, text); err != nil || size == 0 || text[0] < utf8.RuneSelf {
		return text, err // no mark to honour, so spare the copy
	}
	text, _, err = transform.Bytes(ToUTF8(), text)
	return text, err
}
