package transcript

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/testdata/transcripts"
)

// Entries yields the answers that files and folders hold, and stops at the first
// error. With no paths it reads the built-in recordings. A transcript is yielded
// in the order of its lines. Unlike Load, it does not notice a question that comes twice.
func Entries(paths []string, filter Filter) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		s := sources{filter: filter, emit: func(entry Entry) error {
			if !yield(entry, nil) {
				return errStop
			}
			return nil
		}}
		if err := s.read(paths); err != nil && !errors.Is(err, errStop) {
			yield(Entry{}, err)
		}
	}
}

// CompressedSuffix ends the name of a file that is read through Zstandard.
const CompressedSuffix = ".zst"

// errStop ends a read when the consumer has had enough.
var errStop = errors.New("stopped")

func (s *sources) read(paths []string) error {
	if len(paths) == 0 {
		return s.readBuiltIn()
	}
	for _, path := range paths {
		files, isFolder, err := filesIn(path)
		if err != nil {
			return unreadable(path, err)
		}
		for _, file := range files {
			if err := s.readFile(file, isFolder); err != nil {
				return err
			}
		}
	}
	return s.finish()
}

func (s *sources) readFile(path string, inFolder bool) error {
	if s.readIndexed != nil && strings.HasSuffix(path, CompressedSuffix) {
		if taken, err := s.readIndexed(path); taken || err != nil {
			return err
		}
	}
	return withFile(path, func(values *valueReader) error { return s.readAny(values, inFolder) })
}

func (s *sources) readBuiltIn() error {
	names, _ := fs.Glob(transcripts.Files, "*.jsonl") // the pattern is valid
	for _, name := range names {
		file, err := transcripts.Files.Open(name)
		if err != nil {
			return err
		}
		// Each holds one target, so its start tells whether the rest is needed.
		var start [4 << 10]byte
		n, _ := io.ReadFull(file, start[:])
		if !bytes.Contains(start[:n], []byte(s.digest)) {
			continue
		}
		if err := readTranscript(newValueReader(io.MultiReader(bytes.NewReader(start[:n]), file), "built-in "+name), s.filter, s.emit); err != nil {
			return err
		}
	}
	return nil
}

// filesIn returns the visible regular files of a folder, in the order that their names count up, or else the path itself.
func filesIn(path string) (files []string, isFolder bool, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, false, err
	}
	path = userfile.Clean(path)
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		file := filepath.Join(path, entry.Name())
		if info, err := os.Stat(file); !strings.HasPrefix(entry.Name(), ".") && (err != nil && namedAsJSON(file) || err == nil && info.Mode().IsRegular()) {
			files = append(files, file)
		}
	}
	slices.SortStableFunc(files, compareCounting)
	return files, true, err
}

func namedAsJSON(path string) bool {
	return slices.Contains([]string{".json", ".jsonl", ".ndjson", ".log"}, strings.ToLower(filepath.Ext(strings.TrimSuffix(path, CompressedSuffix))))
}

// compareCounting orders names so that "call-9" comes before "call-10".
func compareCounting(a, b string) int {
	const digits = "0123456789"
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		numberA, numberB := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
		if restA == a || restB == b {
			numberA, numberB, restA, restB = a[:1], b[:1], a[1:], b[1:]
		}
		if order := cmp.Or(len(numberA)-len(numberB), cmp.Compare(numberA, numberB)); order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return len(a) - len(b)
}

func withFile(path string, use func(*valueReader) error) error {
	file, size, err := userfile.Open(path)
	if err != nil {
		return unreadable(path, err)
	}
	defer file.Close()
	if !strings.HasSuffix(path, CompressedSuffix) {
		return use(newValueReader(file, path))
	}
	text, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return unreadable(path, err)
	}
	defer text.Close()
	var stated int64
	for _, b := range readIndex(file, size, path) {
		stated += int64(b.textSize)
	}
	return use(newValueReader(io.TeeReader(text, &bounded{io.Discard, max(stated, userfile.MaxBytes)}), path))
}

func unreadable(path string, err error) error { return fault.File("read the transcript", path, err) }

// expectFormat reads a file's first line, which must name the format. For an empty file it returns nil.
func expectFormat(values *valueReader, format string) (first canon.Value, err error) {
	line, err := values.nextLine()
	if errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	first, _ = values.value(line)
	if first.Get("format").Text() != format {
		return nil, fault.New(fault.InvalidRequest, "%s exists, and is not a %s file.", values.path, format).
			Remedy("Choose another path. The file was left as it is.")
	}
	return first, nil
}

// readTranscript reads our own format and no other.
func readTranscript(values *valueReader, filter Filter, emit func(Entry) error) error {
	first, err := expectFormat(values, Format)
	if first == nil {
		return err
	}
	return readAfter(first, values, filter, emit)
}
