package baseline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/plumbing/atomicfile"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// writeTranscript writes an empty file for an archive without answers.
func writeTranscript(ctx context.Context, path string, archive *transcript.Archive) error {
	_, err := atomicfile.Write(path, true, func(w io.Writer) error {
		if archive.Size() == 0 {
			return nil
		}
		return archive.Write(ctx, w, strings.HasSuffix(path, compressedSuffix))
	})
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

// stage writes the next content of a file, which need not exist. Edit returns each answer, another in its
// place, or nil to drop it. It writes nothing if that changes none and none is added. The caller holds the lock.
func (f folder) stage(ctx context.Context, file string, edit func(*transcript.Line) *transcript.Line, added ...iter.Seq[*transcript.Line]) (changed bool, err error) {
	in, out := newArchive(), newArchive()
	defer in.Close()
	defer out.Close()
	if _, err := os.Lstat(file); err == nil {
		if !strings.HasSuffix(file, compressedSuffix) {
			if err := transcript.CheckWritable(file); err != nil { // a capture has the same suffix
				return false, err
			}
		}
		if err := in.Read(ctx, []string{file}, nil); err != nil {
			return false, err
		}
	}
	parts := map[*transcript.Header]*transcript.Part{}
	put := func(l *transcript.Line) error {
		if parts[l.Header] == nil {
			parts[l.Header] = out.Part(l.Header)
		}
		return cmp.Or(parts[l.Header].Add(l), ctx.Err())
	}
	for _, part := range in.Parts() {
		for old, err := range part.Lines() {
			if err == nil {
				l := edit(old)
				if changed = changed || l != old; l != nil {
					err = put(l)
				}
			}
			if err != nil {
				return false, err
			}
		}
	}
	for _, lines := range added {
		for l := range lines {
			if err := put(l); err != nil {
				return false, err
			}
			changed = true
		}
	}
	if !changed {
		return false, nil
	}
	if err := os.MkdirAll(f.work(stagedName), 0o777); err != nil {
		return false, err
	}
	return true, writeTranscript(ctx, f.work(stagedName, filepath.Base(file)), out)
}

func (f folder) unstage() error { return os.RemoveAll(f.work(stagedName)) }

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
	return errors.Join(os.RemoveAll(f.work(decidedName)), f.unstage())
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
