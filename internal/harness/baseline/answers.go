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

// targetAnswers holds the answers about one target. Each question has one, though after
// a partial accept they stand under different profiles.
type targetAnswers struct {
	header  *transcript.Header // the first that was read; nil on a side that lacks the target
	entries map[string]*entry  // by Question.Key
}

func newTargetAnswers(h *transcript.Header) *targetAnswers {
	return &targetAnswers{header: h, entries: map[string]*entry{}}
}

func (s *targetAnswers) find(q transcript.Question) *entry { return s.entries[q.Key()] }

func (s *targetAnswers) put(e *entry) { s.entries[e.Key()] = e }

// sorted returns the entries in the order of a transcript.
func (s *targetAnswers) sorted() []*entry {
	return slices.SortedFunc(maps.Values(s.entries), func(a, b *entry) int { return a.Compare(b.Question) })
}

// label names the target in a report.
func (s *targetAnswers) label() string {
	name := cmp.Or(s.header.Binary, fmt.Sprintf("%s%.12s", target.DigestPrefix, s.header.Target.SHA256))
	if v := variant(s.header.Target); v != "" {
		name += " (" + v + ")"
	}
	return name
}

// variant tells apart the targets that one file can give.
func variant(id target.Identity) string {
	switch id.Format {
	case target.MachOUniversal:
		return id.Architecture
	case target.Raw:
		return id.Architecture + "-" + id.EntryPoint
	}
	return ""
}

// answersByTarget holds the answers about several targets.
type answersByTarget map[target.Identity]*targetAnswers

// read adds the answers in a file or folder of any kind that replay takes, and returns how many there are.
func (b answersByTarget) read(ctx context.Context, path string, filter transcript.Filter) (answers int, err error) {
	for found, err := range transcript.Entries([]string{path}, filter) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return answers, err
		}
		if found.Exchange == nil {
			continue
		}
		answers++
		e := newEntry(found.Header, found.Exchange)
		s := b.about(found.Header)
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

func (b answersByTarget) about(h *transcript.Header) *targetAnswers {
	if b[h.Target] == nil {
		b[h.Target] = newTargetAnswers(h)
	}
	return b[h.Target]
}

func (b answersByTarget) sorted() []*targetAnswers {
	return slices.SortedFunc(maps.Values(b), func(x, y *targetAnswers) int {
		return cmp.Or(cmp.Compare(x.label(), y.label()), bytes.Compare(canon.MustMarshal(x.header.Target), canon.MustMarshal(y.header.Target)))
	})
}

// labels names each target, with its digest where two share a name.
func (b answersByTarget) labels() map[target.Identity]string {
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
func (b answersByTarget) in(file string) []*entry {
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
