package snapshot

import (
	"io"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
)

// Snapshot is the content of a snapshot file. One that exists has passed the full check.
type Snapshot struct {
	target  target.Identity
	binding profile.Binding
	entries []Entry // both kinds
	bundle  evidence.Bundle
	leftOut []QueryID // the answers for which there was no room; they are not written
	// unread, if set, holds the entries, and the snapshot itself has none. Only Recall makes such a snapshot.
	unread *checkedFile
}

// Entry is a question and the record that answers it.
type Entry struct {
	QueryID QueryID
	Record  *evidence.Record
}

// Target returns the binary that the answers are about.
func (s *Snapshot) Target() target.Identity { return s.target }

// Binding returns the provider and profile that gave the answers.
func (s *Snapshot) Binding() profile.Binding { return s.binding }

// Entries returns the primitive and the workflow entries. Do not modify them.
func (s *Snapshot) Entries() []Entry { return s.entries }

// Bundle returns the snapshot's Evidence.
func (s *Snapshot) Bundle() evidence.Bundle { return s.bundle }

// Workflow reports whether the entry is a composed answer.
func (e Entry) Workflow() bool { return e.Record.Confidence == evidence.Derived }

// Emit writes the entry as canonical JSON.
func (e Entry) Emit(w io.Writer) {
	canon.Object{
		"query_id":   canon.Quote(string(e.QueryID)),
		"operation":  canon.Quote(e.Record.Operation),
		"parameters": e.Record.Parameters,
		"execution":  e.execution(),
	}.Emit(w)
}

func (e Entry) execution() canon.Object {
	r := e.Record
	execution := canon.Object{
		"result": r.Result, "raw_result": r.Raw, "provider": canon.MustMarshal(r.Provider), "limitations": canon.MustMarshal(r.Limitations),
		"relationship_coverage": r.Coverage, "locations": r.Locations, "subject": canon.Null,
	}
	if s := r.Subject; s != nil {
		execution["subject"] = canon.Object{
			"path": canon.Quote(s.LocalPath), "sha256": canon.Quote(s.Digest.SHA256),
			"format": canon.Quote(s.Format), "architecture": canon.MustMarshal(s.Architecture),
		}
	}
	if e.Workflow() {
		execution["analysis_profile"] = canon.MustMarshal(r.Profile)
	}
	return execution
}

func (s *Snapshot) split() (primitive, workflow canon.Array[Entry]) {
	for _, entry := range s.entries {
		if entry.Workflow() {
			workflow = append(workflow, entry)
		} else {
			primitive = append(primitive, entry)
		}
	}
	return primitive, workflow
}

// Emit writes the snapshot as canonical JSON.
func (s *Snapshot) Emit(w io.Writer) {
	primitive, workflow := s.split()
	canon.Object{
		"target": canon.MustMarshal(s.target), "binding": canon.MustMarshal(s.binding),
		"entries": primitive, "workflow_entries": workflow, "evidence_bundle": s.bundle,
	}.Emit(w)
}
