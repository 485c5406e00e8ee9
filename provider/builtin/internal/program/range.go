package program

import (
	"cmp"
	"slices"
	"sort"
)

// Range is a run of addresses. End is exclusive.
type Range struct{ Start, End uint64 }

// Holds reports whether addr is in the range.
func (r Range) Holds(addr uint64) bool { return addr >= r.Start && addr < r.End }

// holds reports whether addr is in one of some ascending, disjoint ranges.
func holds(ranges []Range, addr uint64) bool {
	i := sort.Search(len(ranges), func(i int) bool { return ranges[i].End > addr })
	return i < len(ranges) && ranges[i].Holds(addr)
}

// extend appends r, or grows the last range if r continues it.
func extend(ranges []Range, r Range) []Range {
	if last := len(ranges) - 1; last >= 0 && ranges[last].End == r.Start {
		ranges[last].End = r.End
		return ranges
	}
	return append(ranges, r)
}

func sortRanges(ranges []Range) {
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a.Start, b.Start) })
}
