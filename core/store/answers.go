package store

import (
	"bytes"

	"github.com/rea-conform/rea/internal/plumbing/version"
)

// AnswerStore keeps a session's answers in a Store.
type AnswerStore struct {
	store *Store
	code  string // names the running code, which shapes every answer
}

// Answers returns the store's answers that equal code made.
func (s *Store) Answers() *AnswerStore { return &AnswerStore{s, version.Code()} }

// Get returns the record that Put was given for the key, or false.
func (a *AnswerStore) Get(key string) ([]byte, bool) {
	var record bytes.Buffer
	if !a.store.Get(Answers, a.code+key, &record) {
		return nil, false
	}
	return record.Bytes(), true
}

// Put keeps a record if it can.
func (a *AnswerStore) Put(key string, record []byte) {
	a.store.Put(Answers, a.code+key, bytes.NewReader(record))
}
