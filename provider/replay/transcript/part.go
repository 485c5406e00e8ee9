package transcript

import (
	"bytes"
	"cmp"
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"sort"
)

// Part is what an Archive holds under one header.
type Part struct {
	Header
	archive *Archive // its lock guards the rest

	loose   map[string]*Line // by Question.Key
	indexed []*sequence
	packed  []*sequence
	// packedIn leads from the hash of a question to its sequence, or to nil if two questions have that hash.
	packedIn map[uint64]*sequence
	count    int
	size     int64
	spelled  []Question
	// mayRepeat means that a question may be held, and counted, more than once.
	mayRepeat bool
}

// sequence is blocks whose lines are in the order of a file.
type sequence struct {
	blocks []*block
	last   Question // of a packed one
}

// around returns the blocks from the one in which a question would stand.
func (s *sequence) around(q Question) []*block {
	after := sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].first.Compare(q) > 0 })
	return s.blocks[max(after-1, 0):]
}

var keySeed = maphash.MakeSeed()

// Add holds a line, unless its question has a different recording already. Lines may come in any order.
func (p *Part) Add(l *Line) error {
	own := *l
	own.text = bytes.Clone(l.text)
	p.archive.mu.Lock()
	defer p.archive.mu.Unlock()
	return p.add(&own)
}

func (p *Part) add(l *Line) error {
	a := p.archive
	switch held, err := a.findIn(p.candidates(l.Question)); {
	case err != nil:
		return err
	case held != nil:
		return held.contradiction(l)
	}
	const overhead = 256
	l.Header, p.loose[l.Key()] = &p.Header, l
	p.count, p.size = p.count+1, p.size+int64(l.Size())
	if l.isSpelled() {
		p.spelled = append(p.spelled, l.Question)
	}
	if a.looseBytes += l.Size() + overhead; a.looseBytes > maxLooseBytes {
		return a.pack()
	}
	return nil
}

func (p *Part) pack() error {
	lines := slices.SortedFunc(maps.Values(p.loose), compareLines)
	if len(lines) == 0 {
		return nil
	}
	var blocks []*block
	packer := p.archive.packer
	packer.keep = func(b *block, frame []byte, _ int) error {
		b.header, blocks = &p.Header, append(blocks, b)
		return p.archive.place(b, frame)
	}
	for _, l := range lines {
		if err := packer.add(l); err != nil {
			return err
		}
	}
	if err := packer.flush(); err != nil {
		return err
	}
	// A file that is in order makes one sequence, however long it is.
	if len(p.packed) == 0 || p.packed[len(p.packed)-1].last.Compare(lines[0].Question) > 0 {
		p.packed = append(p.packed, new(sequence))
	}
	s := p.packed[len(p.packed)-1]
	s.blocks, s.last = append(s.blocks, blocks...), lines[len(lines)-1].Question
	for key := range p.loose {
		hash := maphash.String(keySeed, key)
		if _, taken := p.packedIn[hash]; taken {
			p.packedIn[hash] = nil
		} else {
			p.packedIn[hash] = s
		}
	}
	clear(p.loose)
	return nil
}

// candidates are the places where a question may be.
type candidates struct {
	Question
	loose  *Line
	blocks []*block
}

func (p *Part) candidates(q Question) candidates {
	key, sequences := q.Key(), slices.Clip(p.indexed)
	if s, packed := p.packedIn[maphash.String(keySeed, key)]; s != nil {
		sequences = append(sequences, s)
	} else if packed {
		sequences = append(sequences, p.packed...)
	}
	c := candidates{Question: q, loose: p.loose[key]}
	for _, s := range sequences {
		c.blocks = append(c.blocks, s.around(q)[0])
	}
	return c
}

func (a *Archive) findIn(c candidates) (*Line, error) {
	found := c.loose
	for _, b := range c.blocks {
		lines, err := a.cache.lines(b)
		if err != nil {
			return nil, err
		}
		if i, held := slices.BinarySearchFunc(lines, c.Question, (*Line).Compare); held {
			if found, err = agreed(found, lines[i]); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

// agreed returns the first of two recordings of a question, either of which may be nil, unless they differ.
func agreed(a, b *Line) (*Line, error) {
	if a != nil && b != nil {
		if err := a.contradiction(b); err != nil {
			return nil, err
		}
	}
	return cmp.Or(a, b), nil
}

// Find returns the recording of exactly this question, or nil.
func (p *Part) Find(q Question) (*Line, error) {
	p.archive.mu.Lock()
	c := p.candidates(q)
	p.archive.mu.Unlock()
	return p.archive.findIn(c)
}

// Size returns about how many bytes of text the answers take. It depends on nothing but the files that were read and the lines that were added.
func (p *Part) Size() int64 {
	p.archive.mu.Lock()
	defer p.archive.mu.Unlock()
	return p.size
}

func (p *Part) each(ctx context.Context, visit func(*Line) error) error {
	for l, err := range p.Lines() {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = visit(l)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
