package snapshot

import (
	"bytes"
	"os"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/core/jsonfile"
)

var snapshotFile = jsonfile.Kind[*Snapshot]{Noun: "snapshot file", Parse: Parse, Ending: "\n"}

// Read loads a snapshot file and runs the full check.
func Read(path string) (*Snapshot, error) { return snapshotFile.Read(path) }

// Receipt describes a snapshot file.
type Receipt struct {
	Path             string `json:"path"`
	Bytes            int64  `json:"bytes"`
	PrimitiveEntries int    `json:"primitive_entries"`
	WorkflowEntries  int    `json:"workflow_entries"`
	EvidenceRecords  int    `json:"evidence_records"`
	// EntriesLeftOut counts the answers that are not entries, because the file holds MaxEntries.
	EntriesLeftOut int `json:"entries_left_out,omitzero"`
}

// Receipt describes the snapshot as a file of the given path and size.
func (s *Snapshot) Receipt(path string, bytes int64) Receipt {
	primitive, workflow := s.split()
	return Receipt{path, bytes, len(primitive), len(workflow), len(s.bundle.Records), len(s.leftOut)}
}

// Write saves the snapshot atomically, with mode 0600.
func (s *Snapshot) Write(path string, overwrite bool) (Receipt, error) {
	return write(path, overwrite, func() (*Snapshot, error) { return s, nil })
}

// WriteOver is Write with overwrite, except that a snapshot file of the same target
// and profile keeps its entries, which others may have added.
func (s *Snapshot) WriteOver(path string) (Receipt, error) {
	return write(path, true, func() (*Snapshot, error) {
		held, err := snapshotFile.ReadIfAny(path)
		if err != nil && !fault.Is(err, fault.IntegrityMismatch) {
			return nil, err
		}
		if held == nil || !held.isFor(s.target, s.binding.Profile) {
			return s, nil
		}
		return merged(held, s)
	})
}

func write(path string, overwrite bool, content func() (*Snapshot, error)) (Receipt, error) {
	var written *Snapshot
	size, err := snapshotFile.Write(path, overwrite, func() (_ *Snapshot, err error) {
		written, err = content()
		return written, err
	})
	if err != nil {
		return Receipt{}, err
	}
	return written.Receipt(path, size), nil
}

// Shared is a snapshot file that several processes may extend at once.
type Shared struct {
	// Snapshot is what the file held when it was opened; nil if there was no file.
	Snapshot *Snapshot

	path string
	seen os.FileInfo
}

// OpenShared reads the snapshot file at path, which may be missing or empty.
func OpenShared(path string) (*Shared, error) {
	f := &Shared{path: path}
	return f, f.refresh()
}

// Recall is OpenShared for a command that asks a few questions. If memory knows that the file's exact bytes
// passed the full check, they are only hashed. The Snapshot then lists no entries and no Evidence, and a Table
// that imports it reads each answer when it is looked up. Add loses nothing by that.
func Recall(path string, memory Memory) (_ *Shared, err error) {
	f := &Shared{path: path, Snapshot: recall(memory, path)}
	if f.Snapshot == nil {
		remembering := snapshotFile
		remembering.Checked = func(s *Snapshot, text []byte, value canon.Value) { s.remember(memory, text, value) }
		f.seen, _ = os.Stat(path)
		f.Snapshot, err = remembering.ReadIfAny(path)
	}
	return f, err
}

// Holds reports whether a record answered an entry of the file when that was read.
func (f *Shared) Holds(id evidence.ID) bool {
	switch s := f.Snapshot; {
	case s == nil:
		return false
	case s.unread != nil:
		return bytes.Contains(s.unread.places, []byte(" "+id+" "))
	default:
		return slices.ContainsFunc(s.entries, func(e Entry) bool { return e.Record.ID == id })
	}
}

// refresh reads the file unless it is the one already read.
func (f *Shared) refresh() (err error) {
	info, _ := os.Stat(f.path)
	if f.Snapshot != nil && f.seen != nil && info != nil && os.SameFile(info, f.seen) && info.Size() == f.seen.Size() && info.ModTime().Equal(f.seen.ModTime()) {
		return nil
	}
	f.seen = info
	f.Snapshot, err = snapshotFile.ReadIfAny(f.path)
	return err
}

// Add rewrites the file with what it holds by now, and what s holds.
// A file that is invalid, or is for another target or profile, is left alone.
func (f *Shared) Add(s *Snapshot) (Receipt, error) {
	return write(f.path, true, func() (*Snapshot, error) {
		if err := f.refresh(); err != nil || f.Snapshot == nil {
			return s, err
		}
		return merged(f.Snapshot, s)
	})
}
