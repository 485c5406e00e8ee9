package canon

import (
	"errors"
	"fmt"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes is the size of the largest file that ReadText accepts.
const MaxFileBytes int64 = 4 << 30

// ErrTooLarge means that a file is larger than MaxFileBytes.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d GiB", MaxFileBytes>>30)

// ErrNotRegular means that a path names a folder, a pipe or a device.
var ErrNotRegular = errors.New("it is a folder, pipe or device, not a regular file")

// ReadText returns a text file as UTF-8, honouring a byte order mark.
// Pass its errors through fault.File.
func ReadText(path string) ([]byte, error) {
	// Opening a pipe would block, so look first.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, ErrNotRegular
	case info.Size() > MaxFileBytes:
		return nil, ErrTooLarge
	}
	text, err := os.ReadFile(path)
	if err != nil || len(text) == 0 || text[0] < utf8.RuneSelf {
		return text, err // no mark to honour, so spare the copy
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), text)
	return text, err
}
