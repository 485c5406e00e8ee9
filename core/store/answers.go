package store

import (
	"bytes"

	"github.com/rea-conform/rea/internal/plumbing/version"
)

// AnswerStore keeps a session's answers in a Store.
type AnswerStore struct {
	store *Store
	// program fingerprints the running executable, since its code shapes every answer.
	// It is empty, and nothing is kept, if the executable cannot be found.
	program string
}

// Answers returns the store's answers that this very executable made.
func (s *Store) Answers() *AnswerStore { return &AnswerStore{s, version.Executable()} }

// Get returns the record that Put was given for the key, or false.
func (a *AnswerStore) Get(key string) ([]byte, bool) {
	var record bytes.Buffer
	if a.program == "" || !a.store.Get(Answers, a.program+key, &record) {
		return nil, false
	}
	return record.Bytes(), true
}

// Put keeps a record if it can.
func (a *AnswerStore) Put(key string, record []byte) {
	if a.program != "" {
		a.store.Put(Answers, a.program+key, bytes.NewReader(record))
	}
}
