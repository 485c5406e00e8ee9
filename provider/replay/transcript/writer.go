package transcript

import (
	"bufio"
	"cmp"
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
	usual  map[string][]string
	blocks *indexer // nil unless the file is compressed
	err    error
}

// NewWriter starts a transcript whose length is not known yet. Transcripts that are joined end to end are one transcript.
func NewWriter(w io.Writer) *Writer { return newWriter(w, firstLine(Format, Version)) }

// NewCountedWriter starts a transcript that states how many exchanges it holds, so that a reader notices lost lines.
func NewCountedWriter(w io.Writer, exchanges int) *Writer {
	return newWriter(w, countedFirstLine(exchanges))
}

func countedFirstLine(exchanges int) canon.Value {
	return firstLine(Format, Version).With(countMember, canon.MustMarshal(exchanges))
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
	if w.blocks != nil {
		w.err = cmp.Or(w.err, w.blocks.header(h))
		return
	}
	w.line(canon.MustMarshal(h))
}

// Exchange writes one exchange under the last header.
func (w *Writer) Exchange(e *Exchange) { _ = w.copyLine(NewLine(e)) }

func (w *Writer) copyLine(l *Line) error {
	switch {
	case w.err != nil:
	case w.usual == nil:
		w.err = errors.New("an exchange was written before any header")
	case w.blocks != nil:
		w.err = w.blocks.exchange(l)
	default:
		if !l.refused && !slices.Equal(l.usual, w.usual[l.Operation]) {
			w.usual[l.Operation] = l.usual
			w.line(usualLine(l.Operation, l.usual))
		}
		w.line(canon.Value(l.text))
	}
	return w.err
}

func usualLine(operation string, limitations []string) canon.Object {
	return canon.Object{"for": canon.Quote(operation), "limitations": canon.MustMarshal(limitations)}
}

// layOut returns the members of the exchange's line, and the limitations that it leaves to a "for" line.
func (e *Exchange) layOut() (line canon.Object, usual []string) {
	line = e.members()
	if e.Err != nil {
		line["error"] = canon.MustMarshal(e.Err)
		return line, nil
	}
	usual, notes := splitNotes(e.Limitations)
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
	return line, usual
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
func (w *Writer) Flush() error {
	if w.blocks != nil && w.err == nil {
		w.err = w.blocks.finish(w.out)
	}
	return cmp.Or(w.err, w.out.Flush())
}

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
