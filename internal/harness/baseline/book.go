package baseline

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// book holds the answers about several targets.
type book map[target.Identity]*sheet

// read adds the answers in a file or folder of any kind that replay takes, and returns how many there are.
func (b book) read(ctx context.Context, path string, filter transcript.Filter) (answers int, err error) {
	for found, err := range transcript.Entries([]string{path}, filter) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return answers, err
		}
		if found.Exchange == nil {
			continue
		}
		answers++
		e := newEntry(found.Header, found.Exchange)
		s := b.sheet(found.Header)
		switch held := s.find(e.Question); {
		case held == nil:
			e.files = []string{path}
			s.put(e)
		case !held.holds(e):
			return answers, fault.New(fault.IntegrityMismatch, "%s of %s has two different recordings: one in %s, one at %s.", e.Question, s.label(), held.files[0], found.Exchange.Origin).
				Remedy("Keep one of them, or compare them with `rea-conform diff`.")
		case !slices.Contains(held.files, path):
			held.files = append(held.files, path)
		}
	}
	return answers, nil
}

func (b book) sheet(h *transcript.Header) *sheet {
	if b[h.Target] == nil {
		b[h.Target] = newSheet(h)
	}
	return b[h.Target]
}

func (b book) sorted() []*sheet {
	return slices.SortedFunc(maps.Values(b), func(x, y *sheet) int {
		return cmp.Or(cmp.Compare(x.label(), y.label()), bytes.Compare(canon.MustMarshal(x.header.Target), canon.MustMarshal(y.header.Target)))
	})
}

// labels names each target, with its digest where two share a name.
func (b book) labels() map[target.Identity]string {
	uses := map[string]int{}
	for _, s := range b {
		uses[s.label()]++
	}
	labels := map[target.Identity]string{}
	for id, s := range b {
		labels[id] = s.label()
		if uses[s.label()] > 1 {
			labels[id] += fmt.Sprintf(" %.8s", id.SHA256)
		}
	}
	return labels
}

// in returns the entries that belong in a file.
func (b book) in(file string) []*entry {
	var entries []*entry
	for _, s := range b {
		for _, e := range s.entries {
			if slices.Contains(e.files, file) {
				entries = append(entries, e)
			}
		}
	}
	return entries
}
