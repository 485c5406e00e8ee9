package transcript

import (
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/testdata/transcripts"
)

// Entries yields what files and folders hold, in the order of their lines, and
// stops at the first error. With no paths it reads the built-in recordings.
// Unlike Load, it does not notice a question that comes twice.
func Entries(paths []string, filter Filter) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		emit := func(entry Entry) error {
			if !yield(entry, nil) {
				return errStop
			}
			return nil
		}
		if err := readAll(paths, filter, emit); err != nil && !errors.Is(err, errStop) {
			yield(Entry{}, err)
		}
	}
}

func readAll(paths []string, filter Filter, emit func(Entry) error) error {
	if len(paths) == 0 {
		return readBuiltIn(filter, emit)
	}
	for _, path := range paths {
		if err := readPath(path, filter, emit); err != nil {
			return err
		}
	}
	return nil
}

func readBuiltIn(filter Filter, emit func(Entry) error) error {
	names, _ := fs.Glob(transcripts.Files, "*.jsonl") // the pattern is valid
	for _, name := range names {
		file, err := transcripts.Files.Open(name)
		if err == nil {
			err = readStrict(file, "built-in "+name, filter, emit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readPath(path string, filter Filter, emit func(Entry) error) error {
	files := []string{path}
	if names, err := os.ReadDir(path); err == nil {
		files = nil
		for _, name := range names {
			if strings.HasSuffix(name.Name(), ".jsonl") {
				files = append(files, filepath.Join(path, name.Name()))
			}
		}
	}
	for _, path := range files {
		if err := readFile(path, filter, emit); err != nil {
			return err
		}
	}
	return nil
}

func readFile(path string, filter Filter, emit func(Entry) error) error {
	file, err := open(path)
	if err != nil {
		return fault.File("read the transcript", path, err)
	}
	defer file.Close()
	return readStrict(file, path, filter, emit)
}

func open(path string) (*os.File, error) {
	// Opening a pipe would block, so look first.
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, canon.ErrNotRegular
	case info.Size() > canon.MaxFileBytes:
		return nil, canon.ErrTooLarge
	}
	return os.Open(path)
}

// readStrict reads our own format and no other. An empty file is an empty transcript.
func readStrict(text io.Reader, path string, filter Filter, emit func(Entry) error) error {
	values := newValueReader(text)
	line, err := values.nextLine()
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return fault.File("read the transcript", path, err)
	}
	first, _ := values.value(line)
	if first.Get("format").Text() != Format {
		return fault.New(fault.InvalidRequest, "%s is not a transcript: its first line does not name the format %q.", path, Format).
			Remedy("Choose another path. The file was left as it is.")
	}
	if err := checkVersion(first, Version); err != nil {
		return damaged(Origin{path, values.start}, err)
	}
	return (&reader{values: values, path: path, filter: filter, emit: emit}).read()
}
