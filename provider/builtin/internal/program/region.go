package program

import (
	"encoding/binary"
	"slices"
	"sort"
)

// mark records what a walk has learnt about one byte.
type mark = byte

const (
	instruction mark = 1 << iota // an instruction starts here
	covered                      // the byte is part of one
	queued                       // a branch leads here
	isData                       // the file or a switch says that it is data
	readAsData                   // an instruction reads it, so data starts here
	fallenInto                   // the instruction before runs into this one
	spanned                      // a branch passes over it
	entry                        // a function starts here
)

// region is a range of code with a mark for each byte.
type region struct {
	Range
	code  []byte
	marks []mark
	sized bool // all of it belongs to one function
	// caseBudget bounds the switch entries that are read, whatever the tables claim.
	caseBudget int
	// switches holds those that were followed, if the walk has a visitor.
	switches []Switch
}

// open prepares r for walking, reusing its marks.
func (p *Program) open(r *region, bounds Range) {
	code := p.At(bounds.Start)
	size := min(uint64(len(code)), bounds.End-bounds.Start)
	r.Range, r.code, r.caseBudget = Range{bounds.Start, bounds.Start + size}, code[:size], 16*int(size)
	r.marks = slices.Grow(r.marks[:0], int(size))[:size]
	clear(r.marks)
	data := p.DataInCode
	done := r.Start
	for _, d := range data[sort.Search(len(data), func(i int) bool { return data[i].Start >= r.Start }):] {
		if d.Start >= r.End {
			break
		}
		end := d.Start + min(d.Size, r.End-d.Start)
		r.markRange(Range{max(d.Start, done), end}, isData)
		done = max(done, end)
	}
}

func (r *region) mark(addr uint64) *mark { return &r.marks[addr-r.Start] }

func (r *region) markRange(span Range, m mark) {
	for addr := max(span.Start, r.Start); addr < min(span.End, r.End); addr++ {
		*r.mark(addr) |= m
	}
}

func (r *region) splitsInstruction(addr uint64) bool {
	return *r.mark(addr)&(instruction|covered) == covered
}

// span marks the bytes under a forward branch. A longer one than maxSpan leads
// to a part that was split off, past other functions.
func (r *region) span(under Range) {
	const maxSpan = 4 << 10
	if under.End-under.Start > maxSpan {
		return
	}
	for addr := under.End; addr > under.Start && *r.mark(addr)&(spanned|entry) == 0; addr-- {
		*r.mark(addr) |= spanned
	}
}

// claim marks the bytes of an instruction, unless one of them is taken.
func (r *region) claim(at uint64, length uint8) bool {
	// This runs for every instruction, and most fit in one word.
	if rest := r.marks[at:]; length <= 8 && len(rest) >= 8 {
		eachByte, word := uint64(0x0101010101010101)>>(64-8*length), binary.LittleEndian.Uint64(rest)
		if word&(eachByte*uint64(covered|isData)) != 0 {
			return false
		}
		binary.LittleEndian.PutUint64(rest, word|eachByte*uint64(covered)|uint64(instruction))
		return true
	}
	marks := r.marks[at : at+uint64(length)]
	for _, m := range marks {
		if m&(covered|isData) != 0 {
			return false
		}
	}
	for i := range marks {
		marks[i] |= covered
	}
	marks[0] |= instruction
	return true
}
