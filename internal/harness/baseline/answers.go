package baseline

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"os"
	"sync"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// answers are those of one scope. They run to gigabytes, so they stay on disk. Each question
// has one, though after a partial accept they stand under different profiles.
//
// An answer that cannot be read counts as absent, and err and close then say why.
type answers struct {
	header  *transcript.Header // nil on a side that lacks the target
	archive *transcript.Archive
	parts   []*transcript.Part

	mu      sync.Mutex
	failure error
}

func newArchive() *transcript.Archive { return &transcript.Archive{TempDir: os.TempDir()} }

// newAnswers starts a set to which add can be called.
func newAnswers(h *transcript.Header) *answers {
	archive := newArchive()
	part := archive.Part(h)
	return &answers{header: &part.Header, archive: archive, parts: []*transcript.Part{part}}
}

// readAnswers reads what some files hold in a scope.
func readAnswers(ctx context.Context, id scope, files []string) (*answers, error) {
	s := &answers{archive: newArchive()}
	for _, file := range files {
		if err := s.archive.Read(ctx, []string{file}, func(h *transcript.Header) bool { return scopeOf(h) == id }); err != nil {
			return nil, errors.Join(err, s.close())
		}
	}
	if s.parts = s.archive.Parts(); len(s.parts) > 0 {
		s.header = &s.parts[0].Header
	}
	return s, nil
}

func (s *answers) add(l *transcript.Line) error { return s.parts[0].Add(l) }

func (s *answers) fail(err error) {
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.failure = cmp.Or(s.failure, err)
	}
}

func (s *answers) err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failure
}

func (s *answers) shrink() { s.fail(s.archive.Shrink()) }

func (s *answers) close() error { return cmp.Or(s.err(), s.archive.Close()) }

func (s *answers) find(q transcript.Question) *transcript.Line {
	for _, part := range s.parts {
		l, err := part.Find(q)
		if s.fail(err); l != nil {
			return l
		}
	}
	return nil
}

// parse returns an empty exchange for a line that is nil.
func (s *answers) parse(l *transcript.Line) *transcript.Exchange {
	if l == nil {
		return &transcript.Exchange{}
	}
	e, err := l.Exchange()
	if err != nil {
		s.fail(err)
		return &transcript.Exchange{Question: l.Question}
	}
	return e
}

// lines yields the answers in the order of a transcript.
func (s *answers) lines() iter.Seq[*transcript.Line] {
	return func(yield func(*transcript.Line) bool) {
		for l, err := range transcript.Merge(s.parts...) {
			if s.fail(err); err != nil || !yield(l) {
				return
			}
		}
	}
}

// about returns the function or address that a question concerns, if any.
func (s *answers) about(l *transcript.Line) string {
	if l.Operation == ops.ResolveCallTargets {
		if function := s.parse(l).Result.Get("procedure"); function.IsString() {
			return function.Text()
		}
	}
	return cmp.Or(l.Parameters.Get("procedure").Text(), l.Parameters.Get("address").Text())
}

// profileOf returns the profile that an answer's record would name: the header's, or a workflow's.
func (s *answers) profileOf(l *transcript.Line) *profile.Profile {
	if op, known := ops.Find(l.Operation); !known || op.Composed() {
		return cmp.Or(s.parse(l).Workflow, &l.Header.Profile)
	}
	return &l.Header.Profile
}

// holds reports whether two lines are the same answer under the same profile. Either may be nil.
func holds(a, b *transcript.Line) bool {
	return a != nil && b != nil && a.Header.Profile.Digest == b.Header.Profile.Digest && a.Same(b)
}

// cacheable reports whether a snapshot could hold the answer.
func cacheable(l *transcript.Line) bool {
	ok, _ := l.Header.Traits.Cacheable(l.Operation, l.Parameters)
	return ok && !l.Refused() && l.State == transcript.Unedited
}

// join yields each question's old and new answer, either of which may be nil, in the order of a transcript.
func join(before, after *answers) iter.Seq2[*transcript.Line, *transcript.Line] {
	return func(yield func(old, fresh *transcript.Line) bool) {
		next, stop := iter.Pull(readAhead(after.lines()))
		defer stop()
		fresh, _ := next()
		for old := range readAhead(before.lines()) {
			for ; fresh != nil && fresh.Compare(old.Question) < 0; fresh, _ = next() {
				if !yield(nil, fresh) {
					return
				}
			}
			var partner *transcript.Line
			if fresh != nil && fresh.Compare(old.Question) == 0 {
				partner = fresh
				fresh, _ = next()
			}
			if !yield(old, partner) {
				return
			}
		}
		for ; fresh != nil && yield(nil, fresh); fresh, _ = next() {
		}
	}
}

// readAhead decompresses the next megabyte of lines on another processor.
func readAhead(lines iter.Seq[*transcript.Line]) iter.Seq[*transcript.Line] {
	return func(yield func(*transcript.Line) bool) {
		batches, done := make(chan []*transcript.Line, 1), make(chan struct{})
		go func() {
			defer close(batches)
			var batch []*transcript.Line
			size := 0
			for l := range lines {
				if batch, size = append(batch, l), size+l.Size(); size < 1<<20 {
					continue
				}
				select {
				case batches <- batch:
					batch, size = nil, 0
				case <-done:
					return
				}
			}
			batches <- batch
		}()
		defer func() {
			close(done)
			for range batches { // the files must not be closed under the reader
			}
		}()
		for batch := range batches {
			for _, l := range batch {
				if !yield(l) {
					return
				}
			}
		}
	}
}
