package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/transform"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// valueReader splits text into JSON values. Each starts on a new line, and may span lines.
type valueReader struct {
	in     *bufio.Reader
	path   string
	buffer []byte
	line   int // the last one read
	start  int // where the last value began
}

func newValueReader(r io.Reader, path string) *valueReader {
	const size = 32 << 10
	text := transform.NewReader(bufio.NewReaderSize(r, size), userfile.ToUTF8())
	return &valueReader{in: bufio.NewReaderSize(text, size), path: path}
}

// origin returns the place of the last value.
func (r *valueReader) origin() Origin { return Origin{r.path, r.start} }

// looksLikeJSON reports whether the text starts with an object, without reading it.
func (r *valueReader) looksLikeJSON() bool {
	head, _ := r.in.Peek(256)
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte("{"))
}

// nextLine returns the next line that is not blank, which is valid until the following read.
func (r *valueReader) nextLine() ([]byte, error) {
	for {
		line, err := r.in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			for r.buffer = append(r.buffer[:0], line...); errors.Is(err, bufio.ErrBufferFull); r.buffer = append(r.buffer, line...) {
				if line, err = r.in.ReadSlice('\n'); int64(len(r.buffer)) > userfile.MaxBytes {
					return nil, unreadable(r.path, userfile.ErrTooLarge)
				}
			}
			line = r.buffer
		}
		r.line++
		if line = bytes.Trim(line, " \t\r\n"); len(line) > 0 && (err == nil || errors.Is(err, io.EOF)) {
			return line, nil
		}
		if errors.Is(err, io.EOF) {
			return nil, err
		} else if err != nil {
			return nil, unreadable(r.path, err)
		}
	}
}

// value returns the value that starts with the line just read. It owns its memory.
func (r *valueReader) value(line []byte) (canon.Value, error) {
	r.start = r.line
	text := bytes.Clone(line)
	if line[len(line)-1] == '}' {
		if value, err := canon.Parse(text); err == nil {
			return value, nil
		}
	}
	for depth := nesting(line); depth > 0 && depth <= canon.MaxDepth && int64(len(text)) <= userfile.MaxBytes; depth += nesting(line) {
		previous := r.line
		var err error
		if line, err = r.nextLine(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		text = append(append(text, bytes.Repeat([]byte("\n"), r.line-previous)...), line...)
	}
	value, err := canon.Parse(text)
	if err != nil && r.start > 1 {
		err = fmt.Errorf("counting from that line, %w", err)
	}
	return value, err
}

// nesting returns how many more brackets a line opens than it closes. A string
// cannot span lines, so a line that ends inside one closes everything.
func nesting(line []byte) (depth int) {
	quoted := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	if quoted {
		return -canon.MaxDepth
	}
	return depth
}
