package transcript

import (
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/plumbing/atomicfile"
)

// ErrUnchanged, from the function that Update calls, leaves the file untouched. Update then returns nil.
var ErrUnchanged = errors.New("the transcript is unchanged")

// Update lets change alter the transcript at path, which it creates if need
// be, and replaces the file atomically. Other writers wait, so none loses an
// update. A file in any other format is refused.
func Update(path string, change func(*Set) error) error {
	set := new(Set)
	err := rewrite(path, set.readTranscript, func() (func(io.Writer) error, error) { return set.Write, change(set) })
	if errors.Is(err, ErrUnchanged) {
		return nil
	}
	return err
}

// CheckWritable returns the error that Update would give for what is at path now.
func CheckWritable(path string) error { return rewrite(path, new(Set).readTranscript, nil) }

func (s *Set) readTranscript(values *valueReader) error { return readTranscript(values, nil, s.Add) }

// ExtendCapture is Update for a capture file. more returns the lines to add, and
// is told a conversation number that is free. If it is nil, the file is only checked.
func ExtendCapture(path string, more func(freeNumber int) []canon.Value) error {
	var lines []canon.Value
	var lastNumber int
	read := func(values *valueReader) error {
		first, err := expectFormat(values, CaptureFormat)
		if first == nil {
			return err
		}
		if err := checkVersion(first, CaptureVersion, values.origin()); err != nil {
			return err
		}
		for {
			line, err := values.nextLine()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			value, err := values.value(line)
			if err != nil {
				return damaged(values.origin(), err)
			}
			number, _ := strconv.Atoi(value.Get("conversation").String())
			lines, lastNumber = append(lines, value), max(lastNumber, number)
		}
	}
	if more == nil {
		return rewrite(path, read, nil)
	}
	write := func(w io.Writer) error {
		writer := newWriter(w, firstLine(CaptureFormat, CaptureVersion))
		for _, line := range append(lines, more(lastNumber+1)...) {
			writer.line(line)
		}
		return writer.Flush()
	}
	return rewrite(path, read, func() (func(io.Writer) error, error) { return write, nil })
}

// rewrite reads a file, if there is one, and unless decide is nil or fails, replaces it with what that gives. It holds the lock throughout.
func rewrite(path string, read func(*valueReader) error, decide func() (write func(io.Writer) error, _ error)) error {
	if strings.HasSuffix(path, CompressedSuffix) {
		return fault.New(fault.InvalidRequest, "Cannot add to %s: a compressed file is only read.", path).Remedy("Choose a name that does not end in %s.", CompressedSuffix)
	}
	unlock, err := atomicfile.Lock(path)
	if err != nil {
		return fault.File("write the transcript", path, err)
	}
	defer unlock()
	if err := withFile(path, read); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if decide == nil {
		return nil
	}
	write, err := decide()
	if err != nil {
		return err
	}
	if _, err := atomicfile.Write(path, true, write); err != nil {
		return fault.File("write the transcript", path, err)
	}
	return nil
}
