package baseline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/plumbing/atomicfile"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// writeTranscript writes entries in the one order that transcripts have, or an empty file for none.
func writeTranscript(ctx context.Context, path string, entries []*entry) error {
	sections := map[*transcript.Header]string{}
	for _, e := range entries {
		if h := e.header; sections[h] == "" {
			sections[h] = h.SortKey()
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(sections[a.header], sections[b.header]), a.Compare(b.Question))
	})
	_, err := atomicfile.Write(path, true, func(w io.Writer) error {
		if len(entries) == 0 {
			return nil
		}
		start := transcript.NewCountedWriter
		if strings.HasSuffix(path, compressedSuffix) {
			start = transcript.NewCompressedWriter
		}
		writer, section := start(w, len(entries)), ""
		for _, e := range entries {
			if err := ctx.Err(); err != nil {
				return err
			}
			if sections[e.header] != section {
				section = sections[e.header]
				writer.Header(e.header)
			}
			writer.Exchange(e.exchange())
		}
		return flush(writer)
	})
	return err
}

// flush gives the remedy for a transcript that has grown too large.
func flush(writer *transcript.Writer) error {
	err := writer.Flush()
	if errors.Is(err, userfile.ErrTooLarge) {
		return fault.New(fault.ResourceConstraint, "The answers are too many for one transcript: %w.", userfile.ErrTooLarge).Remedy("Split them with --shard.")
	}
	return err
}

// A change to several files is all or nothing. They are written to the folder
// stagedName, and renaming that to decidedName is the decision. Whoever finds
// decidedName moves its files into place. An empty file stands for a deletion.
const (
	stagedName  = "staged"
	decidedName = "decided"
)

// stage writes the new content of some files. The caller holds the lock.
func (f folder) stage(ctx context.Context, b answersByTarget, files []string) error {
	if err := os.Mkdir(f.work(stagedName), 0o777); err != nil {
		return err
	}
	for _, file := range files {
		if err := writeTranscript(ctx, f.work(stagedName, filepath.Base(file)), b.in(file)); err != nil {
			return errors.Join(err, os.RemoveAll(f.work(stagedName)))
		}
	}
	return nil
}

// decide makes what is staged the baseline.
func (f folder) decide() error {
	if err := os.Rename(f.work(stagedName), f.work(decidedName)); err != nil {
		return err
	}
	return f.finishChange()
}

// finishChange completes a change that was decided, and drops one that was not.
func (f folder) finishChange() error {
	files, err := os.ReadDir(f.work(decidedName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, file := range files {
		info, err := file.Info()
		if err != nil {
			return err
		}
		destination := filepath.Join(f.dir, file.Name())
		if info.Size() == 0 {
			err = os.RemoveAll(destination)
		} else {
			err = replace(destination, f.work(decidedName, file.Name()))
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(os.RemoveAll(f.work(decidedName)), os.RemoveAll(f.work(stagedName)))
}

// replace keeps a link at the destination, and the mode that its owner gave the file.
func replace(destination, source string) error {
	old, err := os.Stat(destination)
	if err != nil {
		return os.Rename(source, destination)
	}
	keepMode := func(path string) { _ = os.Chmod(path, old.Mode().Perm()) } // a file system without modes has nothing to keep
	if _, notLink := os.Readlink(destination); notLink != nil {
		keepMode(source)
		return os.Rename(source, destination)
	}
	// A link may lead to another file system, which a rename cannot reach.
	staged, err := os.Open(source)
	if err != nil {
		return err
	}
	defer staged.Close()
	defer keepMode(destination)
	_, err = atomicfile.Write(destination, true, func(w io.Writer) error {
		_, err := io.Copy(w, staged)
		return err
	})
	return err
}
