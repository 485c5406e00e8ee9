package target

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/rea-conform/rea/core/result"
)

// Damage is what is false in the headers of a file that can be loaded all the same.
// A provider loads the image with the mends in place, and then puts the file's own bytes back.
type Damage struct {
	Notes []string // limitations, for every answer
	Mends []Mend
}

// Mend corrects one byte of the image.
type Mend struct {
	Offset int64 `json:"offset"`
	Stored byte  `json:"stored"`
	Mended byte  `json:"-"`
}

func (t *Target) noteDamage(format string, args ...any) {
	t.Damage.Notes = append(t.Damage.Notes, result.NotePrefix+"The file is damaged: "+fmt.Sprintf(format, args...)+".")
}

// mend sets a field of a header that has been read.
func (t *Target) mend(f *elfFile, offset, size, value uint64) {
	var stored, word [8]byte
	_, _ = f.ReadAt(stored[:size], int64(offset))
	f.order.PutUint64(word[:], value)
	mended := word[:size]
	if f.order == binary.BigEndian {
		mended = word[8-size:]
	}
	for i, b := range mended {
		if b != stored[i] {
			t.Damage.Mends = append(t.Damage.Mends, Mend{int64(offset) + int64(i), stored[i], b})
		}
	}
}

// Mending returns a writer for [Target.CopyTo] that passes the mended image on to w.
func (d Damage) Mending(w io.Writer) io.Writer {
	if len(d.Mends) == 0 {
		return w
	}
	pending := slices.Clone(d.Mends)
	slices.SortFunc(pending, func(a, b Mend) int { return cmp.Compare(a.Offset, b.Offset) })
	return &mender{w: w, pending: pending}
}

// Restore puts the file's own bytes back in a mended image.
func (d Damage) Restore(image []byte) {
	for _, m := range d.Mends {
		image[m.Offset] = m.Stored
	}
}

type mender struct {
	w       io.Writer
	offset  int64
	pending []Mend // by offset
}

func (m *mender) Write(p []byte) (int, error) {
	p = slices.Clone(p)
	for ; len(m.pending) > 0 && m.pending[0].Offset < m.offset+int64(len(p)); m.pending = m.pending[1:] {
		p[m.pending[0].Offset-m.offset] = m.pending[0].Mended
	}
	m.offset += int64(len(p))
	return m.w.Write(p)
}
