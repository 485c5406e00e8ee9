// Package extents finds the function whose code lies at an address.
package extents

import (
	"slices"

	"github.com/rea-conform/rea/core/result"
)

// Index holds the bodies of one analysis's functions, which do not overlap. The zero value is empty.
type Index[Owner comparable] struct {
	spans []span[Owner]
}

type span[Owner any] struct {
	start, end result.Address // both inclusive
	owner      Owner
}

func parse[Owner any](r result.Range, owner Owner) (s span[Owner], ok bool) {
	start, startErr := result.ParseAddress(r.Start)
	end, endErr := result.ParseAddress(r.End)
	return span[Owner]{start, end, owner}, startErr == nil && endErr == nil && start.Space == end.Space && start.Offset <= end.Offset
}

// Add gives a body to its owner.
func (x *Index[Owner]) Add(body []result.Range, owner Owner) {
	for _, r := range body {
		if s, ok := parse(r, owner); ok {
			x.spans = append(x.spans, s)
		}
	}
}

// Sort follows the last Add, and comes before any question.
func (x *Index[Owner]) Sort() {
	slices.SortStableFunc(x.spans, func(a, b span[Owner]) int { return a.start.Compare(b.start) })
}

// At returns the owner of an address, or the zero value.
func (x *Index[Owner]) At(address string) Owner {
	return x.Holder([]result.Range{{Start: address, End: address}})
}

// Holder returns the owner of the largest share of a body, or the zero value if no byte of it has one.
func (x *Index[Owner]) Holder(body []result.Range) (holder Owner) {
	shares, largest := map[Owner]uint64{}, uint64(0)
	for _, r := range body {
		wanted, ok := parse(r, holder)
		i, _ := slices.BinarySearchFunc(x.spans, wanted.start, func(s span[Owner], start result.Address) int { return s.end.Compare(start) })
		for ; ok && i < len(x.spans) && x.spans[i].start.Compare(wanted.end) <= 0; i++ {
			s := x.spans[i]
			shares[s.owner] += min(s.end.Offset, wanted.end.Offset) - max(s.start.Offset, wanted.start.Offset) + 1
			if shares[s.owner] > largest {
				holder, largest = s.owner, shares[s.owner]
			}
		}
	}
	return holder
}

// Size counts the bytes of a body.
func Size(body []result.Range) (bytes uint64) {
	for _, r := range body {
		if s, ok := parse(r, 0); ok {
			bytes += s.end.Offset - s.start.Offset + 1
		}
	}
	return bytes
}
