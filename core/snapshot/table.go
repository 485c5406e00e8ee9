package snapshot

import (
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/evidence"
)

// MaxEntries is the most answers that a table, and so a snapshot, holds.
const MaxEntries = 10_000

// Table holds the answers for one target and binding. The zero value is empty.
// It is not safe for concurrent use.
type Table struct {
	answers     map[QueryID]*evidence.Record
	leftOut     map[QueryID]bool // the answers that came when it was full
	unread      *checkedFile     // more answers, which are read when they are looked up
	invalidated bool
}

// Lookup returns the answer to a query, or nil.
func (t *Table) Lookup(id QueryID) *evidence.Record {
	if held := t.answers[id]; held != nil || t.unread == nil {
		return held
	}
	if r := t.unread.lookup(id); r != nil && !r.Damaged() {
		return r
	}
	return nil
}

// Store keeps an answer, unless it is damaged, and reports whether it did. A full table evicts nothing.
func (t *Table) Store(id QueryID, answer *evidence.Record) bool {
	if t.invalidated || answer.Damaged() {
		return false
	}
	if t.answers == nil {
		t.answers, t.leftOut = map[QueryID]*evidence.Record{}, map[QueryID]bool{}
	}
	if len(t.answers) >= MaxEntries && t.answers[id] == nil {
		t.leftOut[id] = true
		return false
	}
	t.answers[id] = answer
	return true
}

// Import adds the entries of a snapshot that the table lacks.
func (t *Table) Import(s *Snapshot) {
	if s.unread != nil {
		t.unread = s.unread
	}
	for _, entry := range s.entries {
		if t.Lookup(entry.QueryID) == nil {
			t.Store(entry.QueryID, entry.Record)
		}
	}
}

// Invalidate empties the table for good: it stores nothing from now on.
func (t *Table) Invalidate() { *t = Table{invalidated: true} }

// Invalidated reports whether Invalidate was called.
func (t *Table) Invalidated() bool { return t.invalidated }

// Len returns the number of answers.
func (t *Table) Len() int { return len(t.answers) }

// entries lists the answers by query id. Each is taken from the bundle, which
// may hold the same record under another path.
func (t *Table) entries(bundle evidence.Bundle) []Entry {
	entries := make([]Entry, 0, len(t.answers))
	for _, id := range slices.Sorted(maps.Keys(t.answers)) {
		entries = append(entries, Entry{id, bundle.Find(t.answers[id].ID)})
	}
	return entries
}
