package transcript

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/target"
)

// Set is a transcript in memory. Its zero value is empty. Only reads may be concurrent.
type Set struct {
	sections map[sectionKey]*Section
}

type sectionKey struct {
	target  target.Identity
	profile string
}

// Section is what was recorded about one target under one profile.
type Section struct {
	Header
	exchanges map[string]*Exchange
}

// Load reads what Entries yields. Two different recordings of one question are an error.
func Load(paths []string, filter Filter) (*Set, error) { return (&sources{filter: filter}).load(paths) }

// LoadTarget is Load for the binary with one SHA-256.
func LoadTarget(paths []string, digest string) (*Set, error) {
	return sourcesAbout(digest).load(paths)
}

func (s *sources) load(paths []string) (*Set, error) {
	set := new(Set)
	s.emit = set.Add
	if err := s.read(paths); err != nil {
		return nil, err
	}
	return set, nil
}

// Section returns the section for a header's target and profile, which it adds if need be.
func (s *Set) Section(h *Header) *Section {
	key := sectionKey{h.Target, h.Profile.Digest}
	if s.sections == nil {
		s.sections = map[sectionKey]*Section{}
	}
	if s.sections[key] == nil {
		s.sections[key] = &Section{Header: *h}
	}
	return s.sections[key]
}

// Add takes in an entry, unless it contradicts what the set holds.
func (s *Set) Add(entry Entry) error {
	if entry.Exchange == nil {
		return s.Section(entry.Header).merge(entry.Header)
	}
	return s.Section(entry.Header).Add(entry.Exchange)
}

// Add holds e, unless its question has a different recording already.
func (s *Section) Add(e *Exchange) error {
	if held := s.Find(e.Question); held != nil {
		return held.contradiction(e)
	}
	s.Put(e)
	return nil
}

// Sections returns the sections in the order of a file.
func (s *Set) Sections() []*Section {
	return slices.SortedFunc(maps.Values(s.sections), func(a, b *Section) int { return cmp.Compare(a.SortKey(), b.SortKey()) })
}

// Find returns the recording of exactly this question, or nil.
func (s *Section) Find(q Question) *Exchange { return s.exchanges[q.Key()] }

// Put holds e, in place of any earlier recording of its question.
func (s *Section) Put(e *Exchange) {
	if s.exchanges == nil {
		s.exchanges = map[string]*Exchange{}
	}
	s.exchanges[e.Key()] = e
}

// Exchanges returns the exchanges in the order of a file.
func (s *Section) Exchanges() []*Exchange {
	return slices.SortedFunc(maps.Values(s.exchanges), func(a, b *Exchange) int { return a.Compare(b.Question) })
}

// Write writes the set. Equal sets give equal bytes.
func (s *Set) Write(w io.Writer) error { return Write(w, s.Sections()...) }

// Write writes sections as one transcript.
func Write(w io.Writer, sections ...*Section) error {
	exchanges := 0
	for _, section := range sections {
		exchanges += len(section.exchanges)
	}
	writer := NewCountedWriter(w, exchanges)
	for _, section := range sections {
		writer.Header(&section.Header)
		for _, e := range section.Exchanges() {
			writer.Exchange(e)
		}
	}
	return writer.Flush()
}
