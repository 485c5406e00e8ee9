package transcript

import (
	"iter"
	"maps"
	"slices"
)

// Lines yields the part's lines in the order of a file, and stops at the first error.
func (p *Part) Lines() iter.Seq2[*Line, error] { return Merge(p) }

// Merge is Lines for several parts. A question that more than one holds comes once,
// from the first of them, unless the recordings differ, which is an error.
func Merge(parts ...*Part) iter.Seq2[*Line, error] {
	return func(yield func(*Line, error) bool) {
		var cursors []*cursor
		for _, p := range parts {
			cursors = append(cursors, p.cursors()...)
		}
		for {
			l, err := takeLeast(cursors)
			if l == nil && err == nil || !yield(l, err) || err != nil {
				return
			}
		}
	}
}

// cursor is what is left of a sequence.
type cursor struct {
	lines  []*Line
	blocks []*block
}

func (p *Part) cursors() []*cursor {
	p.archive.mu.Lock()
	defer p.archive.mu.Unlock()
	cursors := []*cursor{{lines: slices.SortedFunc(maps.Values(p.loose), compareLines)}}
	for _, s := range slices.Concat(p.indexed, p.packed) {
		cursors = append(cursors, &cursor{blocks: s.blocks})
	}
	return cursors
}

// next returns the cursor's next question without reading a block, so that only the blocks in use take memory.
func (c *cursor) next() *Question {
	switch {
	case len(c.lines) > 0:
		return &c.lines[0].Question
	case len(c.blocks) > 0:
		return &c.blocks[0].first
	}
	return nil
}

func (c *cursor) take() (l *Line, err error) {
	if len(c.lines) == 0 {
		if c.lines, err = c.blocks[0].lines(); err != nil {
			return nil, err
		}
		c.blocks = c.blocks[1:]
	}
	if l, c.lines = c.lines[0], c.lines[1:]; len(c.lines) == 0 {
		c.lines = nil
	}
	return l, nil
}

func takeLeast(cursors []*cursor) (taken *Line, err error) {
	var least []*cursor
	for _, c := range cursors {
		q, order := c.next(), -1
		if q == nil {
			continue
		}
		if len(least) > 0 {
			order = q.Compare(*least[0].next())
		}
		if order < 0 {
			least = append(least[:0], c)
		} else if order == 0 {
			least = append(least, c)
		}
	}
	for _, c := range least {
		l, err := c.take()
		if err == nil {
			taken, err = agreed(taken, l)
		}
		if err != nil {
			return nil, err
		}
	}
	return taken, nil
}
