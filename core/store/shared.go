package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path"

	"github.com/rea-conform/rea/internal/plumbing/version"
)

// Team is a store that several machines share; package team has one. Its waits
// are bounded, and it tells the user of its failures itself.
type Team interface {
	// Download copies an object of at most limit bytes to w. If it reports false, discard whatever was written.
	Download(ctx context.Context, name string, w io.Writer, limit int64) bool
	// Upload replaces an object whole or not at all.
	Upload(ctx context.Context, name string, content *io.SectionReader) bool
	Has(ctx context.Context, name string) bool
	Writable() bool
	// Damaged tells the user that an object did not verify.
	Damaged(name string)
}

// Join puts a team store behind this one. Call it before any other method.
func (s *Store) Join(team Team) { s.team = team }

// TeamFolder returns the folder, in a team store, of the objects that this code shares.
func TeamFolder() string { return path.Join(layout, version.Code()) }

func objectName(kind Kind, name string) string {
	return path.Join(TeamFolder(), string(kind), name[:2], name)
}

var errNotFetched = errors.New("the team store gave no whole item")

// Fetch copies an item from the team store, if there is one, and reports whether Get can now try it.
func (s *Store) Fetch(ctx context.Context, kind Kind, key string) bool {
	if s.team == nil {
		return false
	}
	name := Name(key)
	err := s.add(kind, name, func(staged *os.File) error {
		if !s.team.Download(ctx, objectName(kind, name), staged, s.limit) {
			return errNotFetched
		}
		if unpack(io.Discard, io.NewSectionReader(staged, 0, s.limit), name) != nil {
			s.team.Damaged(objectName(kind, name))
			return errNotFetched
		}
		return nil
	})
	if err != nil && !errors.Is(err, errNotFetched) {
		s.Failed(err)
	}
	return err == nil
}

// Share copies an item to the team store, if that may be written. The key must hold nothing that is particular to this machine.
func (s *Store) Share(ctx context.Context, kind Kind, key string) bool {
	folder, name := s.Existing(kind), Name(key)
	if s.team == nil || !s.team.Writable() || folder == "" {
		return false
	}
	file, err := os.Open(itemPath(folder, name))
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	return err == nil && s.team.Upload(ctx, objectName(kind, name), io.NewSectionReader(file, 0, info.Size()))
}

// Shared reports whether the team store has an item for the key, without checking it.
func (s *Store) Shared(ctx context.Context, kind Kind, key string) bool {
	return s.team != nil && s.team.Has(ctx, objectName(kind, Name(key)))
}

// TeamAnswers keeps a session's answers in a team store.
type TeamAnswers struct{ team Team }

// AnswersOf returns the answers that equal code has put in a team store.
func AnswersOf(team Team) TeamAnswers { return TeamAnswers{team} }

// maxAnswerObject bounds the memory that a download takes. It is compressed, so no real answer comes near.
const maxAnswerObject = 256 << 20

// Get returns the record that Put was given for the key, or false.
func (a TeamAnswers) Get(ctx context.Context, key string) ([]byte, bool) {
	var item, record bytes.Buffer
	name := Name(key)
	if !a.team.Download(ctx, objectName(Answers, name), &item, maxAnswerObject) {
		return nil, false
	}
	if unpack(&record, &item, name) != nil {
		a.team.Damaged(objectName(Answers, name))
		return nil, false
	}
	return record.Bytes(), true
}

// Put shares a record if it may.
func (a TeamAnswers) Put(ctx context.Context, key string, record []byte) {
	var item bytes.Buffer
	if name := Name(key); a.team.Writable() && pack(&item, bytes.NewReader(record), name) == nil {
		a.team.Upload(ctx, objectName(Answers, name), io.NewSectionReader(bytes.NewReader(item.Bytes()), 0, int64(item.Len())))
	}
}
