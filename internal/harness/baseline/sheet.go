package baseline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// sheet holds the answers about one target. Each question has one, though after
// a partial accept they stand under different profiles.
type sheet struct {
	header  *transcript.Header // the first that was read; nil on a side that lacks the target
	entries map[string]*entry  // by Question.Key
}

func newSheet(h *transcript.Header) *sheet {
	return &sheet{header: h, entries: map[string]*entry{}}
}

func (s *sheet) find(q transcript.Question) *entry { return s.entries[q.Key()] }

func (s *sheet) put(e *entry) { s.entries[e.Key()] = e }

// sorted returns the entries in the order of a transcript.
func (s *sheet) sorted() []*entry {
	return slices.SortedFunc(maps.Values(s.entries), func(a, b *entry) int { return a.Compare(b.Question) })
}

// label names the target in a report.
func (s *sheet) label() string {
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
