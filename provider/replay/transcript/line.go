package transcript

import (
	"bytes"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
)

// Line is an exchange that is not parsed yet. It may share the memory of a whole
// block, so keep its Question, which does not, and Find it again.
type Line struct {
	Question
	// Header is that of the Part which gave the line.
	Header *Header
	Origin Origin

	text    []byte
	usual   []string // the limitations of the "for" line that it stands under
	refused bool
}

// NewLine returns the line that a Writer would write for e.
func NewLine(e *Exchange) *Line {
	members, usual := e.layOut()
	return &Line{Question: e.Question, Origin: e.Origin, text: canon.Join(members), usual: usual, refused: e.Err != nil}
}

// Exchange parses the line.
func (l *Line) Exchange() (*Exchange, error) {
	value, err := canon.Parse(l.text)
	if err != nil {
		return nil, damaged(l.Origin, err)
	}
	e, err := parseExchange(value, map[string][]string{l.Operation: l.usual}, l.Origin)
	if err != nil {
		return nil, damaged(l.Origin, err)
	}
	return e, nil
}

// Size returns the length of the line.
func (l *Line) Size() int { return len(l.text) + 1 }

// Refused reports whether the line holds an error, and not a result.
func (l *Line) Refused() bool { return l.refused }

// Same reports whether two lines of one question have the same outcome.
func (l *Line) Same(other *Line) bool { return l.contradiction(other) == nil }

func (l *Line) contradiction(other *Line) error {
	if bytes.Equal(l.text, other.text) && (l.refused || slices.Equal(l.usual, other.usual)) {
		return nil
	}
	a, err := l.Exchange()
	if err != nil {
		return err
	}
	b, err := other.Exchange()
	if err != nil {
		return err
	}
	return a.contradiction(b)
}

// contradiction is the error for two exchanges of one question that differ.
func (e *Exchange) contradiction(other *Exchange) error {
	part := e.differingPart(other)
	if part == "" {
		return nil
	}
	return fault.New(fault.IntegrityMismatch, "%s has two recordings that differ in their %s: one from %s, one from %s.", e.Question, part, e.Origin, other.Origin).
		Remedy("Keep them in separate files; `rea-conform diff` shows how two files differ.")
}
