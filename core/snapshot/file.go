package snapshot

import (
	"errors"
	"io/fs"
	"os"

	"github.com/rea-conform/rea/internal/jsonfile"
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
}

// Receipt describes the snapshot as a file of the given path and size.
func (s *Snapshot) Receipt(path string, bytes int64) Receipt {
	primitive, workflow := s.split()
	return Receipt{path, bytes, len(primitive), len(workflow), len(s.bundle.Records)}
}

// Write saves the snapshot atomically, with mode 0600.
func (s *Snapshot) Write(path string, overwrite bool) (Receipt, error) {
	size, err := snapshotFile.Write(path, overwrite, func() (*Snapshot, error) { return s, nil })
	return s.Receipt(path, size), err
}

// Shared is a snapshot file that several processes may extend at once.
type Shared struct {
	// Snapshot is what the file held when it was opened; nil if there was no file.
	Snapshot *Snapshot

	path string
	seen os.FileInfo
}

// OpenShared reads the snapshot file at path, which need not exist.
func OpenShared(path string) (*Shared, error) {
	f := &Shared{path: path}
	return f, f.refresh()
}

// refresh reads the file unless it is the one already read.
func (f *Shared) refresh() (err error) {
	info, _ := os.Stat(f.path)
	if f.Snapshot != nil && info != nil && os.SameFile(info, f.seen) && info.Size() == f.seen.Size() && info.ModTime().Equal(f.seen.ModTime()) {
		return nil
	}
	f.seen = info
	if f.Snapshot, err = Read(f.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Add rewrites the file with what it holds by now, and what s holds.
// A file that is invalid, or is for another target or profile, is left alone.
func (f *Shared) Add(s *Snapshot) error {
	_, err := snapshotFile.Write(f.path, true, func() (*Snapshot, error) {
		if err := f.refresh(); err != nil || f.Snapshot == nil {
			return s, err
		}
		return merged(f.Snapshot, s)
	})
	return err
}
