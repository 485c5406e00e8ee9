package transcript

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// Writer writes a transcript line by line, in the order that it is given.
// Write errors are reported by Flush. More text than a reader takes is userfile.ErrTooLarge.
type Writer struct {
	out *bufio.Writer
	// usual holds the limitations that each operation's lines share. It is nil before the first header.
	usual map[string][]string
	err   error
}

// NewWriter starts a transcript whose length is not known yet. Transcripts that are joined end to end are one transcript.
func NewWriter(w io.Writer) *Writer { return newWriter(w, firstLine(Format, Version)) }

// NewCountedWriter starts a transcript that states how many exchanges it holds, so that a reader notices lost lines.
func NewCountedWriter(w io.Writer, exchanges int) *Writer {
	return newWriter(w, firstLine(Format, Version).With(countMember, canon.MustMarshal(exchanges)))
}

func firstLine(format string, version int) canon.Value {
	return canon.Join(canon.Object{"format": canon.Quote(format), "version": canon.MustMarshal(version)})
}

func newWriter(w io.Writer, first canon.Value) *Writer {
	writer := &Writer{out: bufio.NewWriterSize(&bounded{w, userfile.MaxBytes}, 64<<10)}
	writer.line(first)
	return writer
}

// Header starts the answers about one target under one profile.
func (w *Writer) Header(h *Header) {
	w.usual = map[string][]string{}
	w.line(canon.MustMarshal(h))
}

// Exchange writes one exchange under the last header.
func (w *Writer) Exchange(e *Exchange) {
	if w.usual == nil {
		w.err = errors.New("an exchange was written before any header")
		return
	}
	line := e.members()
	if e.Err != nil {
		line["error"] = canon.MustMarshal(e.Err)
		w.line(line)
		return
	}
	fixed, notes := splitNotes(e.Limitations)
	if !slices.Equal(fixed, w.usual[e.Operation]) {
		w.usual[e.Operation] = fixed
		w.line(canon.Object{"for": canon.Quote(e.Operation), "limitations": canon.MustMarshal(fixed)})
	}
	line["result"] = e.Result
	switch value := e.Result.OrNull(); {
	case e.Raw.OrNull().Equal(value):
	case e.Raw.Get("value").Equal(value):
		line["wrapper"] = e.Raw.With("value", nil)
	default:
		line["raw"] = e.Raw
	}
	if len(notes) > 0 {
		line["notes"] = canon.MustMarshal(notes)
	}
	if !e.Coverage.IsNull() {
		line["coverage"] = e.Coverage
	}
	if hasElements(e.Locations) {
		line["locations"] = e.Locations
	}
	if e.Workflow != nil {
		line["workflow"] = canon.MustMarshal(e.Workflow)
	}
	w.line(line)
}

// splitNotes cuts limitations before the first that is about one answer alone.
func splitNotes(limitations []string) (fixed, notes []string) {
	for i, sentence := range limitations {
		if strings.HasPrefix(sentence, result.NotePrefix) {
			return limitations[:i], limitations[i:]
		}
	}
	return limitations, nil
}

func (w *Writer) line(n canon.Node) {
	n.Emit(w.out)
	_ = w.out.WriteByte('\n')
}

// Flush writes what is buffered, and reports the first error.
func (w *Writer) Flush() error { return errors.Join(w.err, w.out.Flush()) }

// bounded refuses more text than a file may hold.
type bounded struct {
	w    io.Writer
	room int64
}

func (b *bounded) Write(p []byte) (int, error) {
	b.room -= int64(len(p))
	if b.room < 0 {
		return 0, userfile.ErrTooLarge
	}
	return b.w.Write(p)
}
