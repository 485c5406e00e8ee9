package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
)

// Parse reads a snapshot and runs the full check. The snapshot shares v's memory.
func Parse(v canon.Value) (*Snapshot, error) {
	s, err := parse(v)
	return s, evidence.BlameFormat(v, err)
}

func parse(v canon.Value) (*Snapshot, error) {
	var s Snapshot
	var primitive, workflow, bundle canon.Value
	err := v.Split(canon.Member("target", &s.target), canon.Member("binding", &s.binding),
		canon.Member("entries", &primitive), canon.Member("workflow_entries", &workflow), canon.Member("evidence_bundle", &bundle))
	if err == nil {
		err = s.checkHeader()
	}
	if err != nil {
		return nil, err
	}
	if s.bundle, err = evidence.ParseBundle(bundle); err != nil {
		return nil, fmt.Errorf("evidence_bundle: %w", err)
	}
	answers := answerIndex{}
	for i, r := range s.bundle.Records {
		if aboutAnother(r, s.target) {
			return nil, fmt.Errorf("evidence_bundle: records[%d]: it belongs to another target", i)
		}
		key := questionKey(r.Operation, r.Parameters)
		answers[key] = append(answers[key], r)
	}
	if err := s.parseEntries("entries", primitive, evidence.Observed, answers); err != nil {
		return nil, err
	}
	if err := s.parseEntries("workflow_entries", workflow, evidence.Derived, answers); err != nil {
		return nil, err
	}
	seen := map[QueryID]bool{}
	for _, entry := range s.entries {
		if seen[entry.QueryID] {
			return nil, fmt.Errorf("%s appears twice", entry.QueryID)
		}
		seen[entry.QueryID] = true
	}
	return &s, nil
}

func (s *Snapshot) checkHeader() error {
	switch id := s.target; {
	case !canon.IsDigest(id.SHA256) || id.Kind == "" || id.Format == "":
		return errors.New("target: it needs a SHA-256 in lowercase hex, a kind and a format")
	case (id.Format == target.Raw) != (id.EntryPoint != ""):
		return errors.New("target: a raw-binary, and no other format, has an entry_point")
	case s.binding.Provider != s.binding.Profile.Provider:
		return errors.New("binding: the provider is not the profile's")
	}
	if err := s.binding.Profile.Verify(); err != nil {
		return fmt.Errorf("binding: analysis_profile: %w", err)
	}
	return nil
}

// answerIndex holds a bundle's records by questionKey.
type answerIndex map[string][]*evidence.Record

func questionKey(operation string, parameters canon.Value) string {
	return operation + parameters.String()
}

func (s *Snapshot) parseEntries(name string, list canon.Value, confidence string, answers answerIndex) error {
	if !list.IsArray() {
		return fmt.Errorf("%s: must be an array", name)
	}
	texts := list.Elements()
	if len(s.entries)+len(texts) > MaxEntries {
		return fmt.Errorf("it has more entries than the limit of %d", MaxEntries)
	}
	entries := make([]Entry, len(texts))
	err := parallel.Each(len(texts), func(scratch *bytes.Buffer, i int) (err error) {
		if entries[i], err = s.parseEntry(texts[i], confidence, answers, scratch); err != nil {
			return fmt.Errorf("%s[%d]: %w", name, i, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i := 1; i < len(entries); i++ {
		if entries[i-1].QueryID > entries[i].QueryID {
			return fmt.Errorf("%s[%d]: the entries are not in ascending query_id order", name, i)
		}
	}
	s.entries = append(s.entries, entries...)
	return nil
}

// parseEntry finds the record from which this very entry would be written.
func (s *Snapshot) parseEntry(text canon.Value, confidence string, answers answerIndex, scratch *bytes.Buffer) (Entry, error) {
	var entry Entry
	var execution canon.Value
	query := Query{Target: s.target, Binding: s.binding}
	err := text.Split(canon.Member("query_id", (*string)(&entry.QueryID)), canon.Member("operation", &query.Operation),
		canon.Member("parameters", &query.Parameters), canon.Member("execution", &execution))
	if err != nil {
		return entry, err
	}
	if query.ID() != entry.QueryID {
		return entry, fmt.Errorf("query_id: %.70s is not the hash of the target, binding, operation and parameters", entry.QueryID)
	}
	var nearest canon.Value
	for _, entry.Record = range answers[questionKey(query.Operation, query.Parameters)] {
		if !s.mayAnswer(entry.Record, confidence) {
			continue
		}
		scratch.Reset()
		entry.execution().Emit(scratch)
		if nearest = scratch.Bytes(); nearest.Equal(execution) {
			return entry, nil
		}
	}
	return entry, s.explainUnmatched(execution, nearest, confidence)
}

func (s *Snapshot) mayAnswer(r *evidence.Record, confidence string) bool {
	return r.PredicateType == evidence.Analysis && r.Authority == evidence.ShippedArtifact && r.Confidence == confidence &&
		r.Profile != nil && (confidence == evidence.Derived || r.Profile.Digest == s.binding.Profile.Digest) &&
		(r.Subject == nil || r.Subject.Is(s.target)) && !r.Edited()
}

func (s *Snapshot) explainUnmatched(execution, nearest canon.Value, confidence string) error {
	provider := canon.MustMarshal(s.binding.Provider)
	if confidence == evidence.Derived {
		provider = execution.Get("analysis_profile", "provider")
	}
	if !execution.Get("provider").Equal(provider) {
		return errors.New("execution: its provider is not that of its profile")
	}
	if nearest == nil {
		return errors.New("no Evidence record answers it, unedited and under the same profile")
	}
	var fields []string
	for _, change := range profile.DiffMembers("", nearest, execution) {
		fields = append(fields, change.Field)
	}
	return fmt.Errorf("execution: it differs from its Evidence record in %.200s", strings.Join(fields, ", "))
}
