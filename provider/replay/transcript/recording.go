package transcript

import (
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/result"
)

// Recording is all that an Archive holds about one target under one profile, whether derived or not.
type Recording struct {
	Header
	parts []*Part
}

// Recordings returns the recordings in the order of a file.
func (a *Archive) Recordings() (all []*Recording, err error) {
	for _, p := range a.Parts() {
		if n := len(all); n == 0 || all[n-1].Target != p.Target || all[n-1].Profile.Digest != p.Profile.Digest {
			all = append(all, &Recording{Header: p.Header})
		}
		r := all[len(all)-1]
		if err := r.merge(&p.Header); err != nil {
			return nil, err
		}
		r.parts = append(r.parts, p)
	}
	return all, nil
}

// Find returns the recording of exactly this question, or nil.
func (r *Recording) Find(q Question) (*Exchange, error) {
	var found *Line
	for _, p := range r.parts {
		l, err := p.Find(q)
		if err == nil {
			found, err = agreed(found, l)
		}
		if err != nil {
			return nil, err
		}
	}
	if found == nil {
		return nil, nil
	}
	return found.Exchange()
}

// Spelled returns the questions that give a name, a document, or an address in another form than the printed one.
// It leaves out those of indexed files, which hold sweeps.
func (r *Recording) Spelled() (questions []Question) {
	for _, p := range r.parts {
		p.archive.mu.Lock()
		questions = append(questions, p.spelled...)
		p.archive.mu.Unlock()
	}
	return questions
}

func (q Question) isSpelled() bool {
	for name, value := range q.Parameters.Members() {
		if name == "procedure" || name == "address" || name == "document" {
			if address, err := result.ParseAddress(value.Text()); err != nil || address.String() != value.Text() {
				return true
			}
		}
	}
	return false
}

// Near returns lines in no order: all of a small recording, and of a large one those that stand around a question.
func (r *Recording) Near(q Question) (near []*Line, err error) {
	for _, p := range r.parts {
		p.archive.mu.Lock()
		near = slices.AppendSeq(near, maps.Values(p.loose))
		var blocks []*block
		for _, s := range slices.Concat(p.indexed, p.packed) {
			from := s.around(q)
			blocks = append(blocks, from[:min(len(from), 2)]...)
		}
		p.archive.mu.Unlock()
		for _, b := range blocks {
			lines, err := p.archive.cache.lines(b)
			if err != nil {
				return nil, err
			}
			near = append(near, lines...)
		}
	}
	return near, nil
}
