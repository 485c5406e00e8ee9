package match

import (
	"cmp"
	"slices"
	"sync"
)

// Status says what became of a function.
type Status string

// The statuses, in the order of a comparison's rows.
const (
	Changed   Status = "changed"
	Added     Status = "added"
	Removed   Status = "removed"
	Unchanged Status = "unchanged"
)

// Row is a pair of functions, or one that has no counterpart.
type Row struct {
	Status   Status
	Old, New int // indexes of Functions, or -1
	Method   Method
	// Doubtful marks a pair that is the likeliest, and not certain.
	Doubtful bool
	// These two are set for a changed pair. Similarity is from 0 to 1.
	Changes    []Change
	Similarity float64

	interest float64
}

// Comparison is the outcome of matching two builds. It is safe for concurrent use.
type Comparison struct {
	Old, New *Build
	// Rows has the changed functions first, the likeliest fix on top. The rest go by status, then address.
	Rows []Row

	pairing *pairing
	moves   map[move]bool
	// aligned holds the moves of data that only changed functions show.
	aligned []move
	edited  map[uint64]editedTable // by old address

	oldContents, newContents func() map[uint64]bool
}

// Compare matches the functions of two builds.
func Compare(older, newer *Build) *Comparison {
	p := pair(older, newer)
	c := &Comparison{Old: older, New: newer, pairing: p, moves: p.judgeMoves(), oldContents: contents(older), newContents: contents(newer)}
	c.alignData()
	c.compareTables()
	var changed, added, removed []Row
	unchanged := make([]Row, 0, p.pairs)
	var olds, news []int32
	for o, n := range p.older.partner {
		row := Row{Status: Unchanged, Old: o, New: int(n), Method: p.links[o].method, Doubtful: p.links[o].doubtful}
		switch {
		case n == none:
			row.Status = Removed
			removed = append(removed, row)
		case c.sameInstructions(&older.Functions[o], &newer.Functions[n]) && c.editedTables(&older.Functions[o], &newer.Functions[n]) == nil:
			unchanged = append(unchanged, row)
		default:
			row.Status = Changed
			changed, olds, news = append(changed, row), append(olds, int32(o)), append(news, n)
		}
	}
	for n, o := range p.newer.partner {
		if o == none {
			added = append(added, Row{Status: Added, Old: none, New: n})
		}
	}
	p.older.sketch(olds)
	p.newer.sketch(news)
	for i := range changed {
		c.describe(&changed[i])
	}
	slices.SortStableFunc(changed, func(a, b Row) int { return cmp.Compare(b.interest, a.interest) })
	p.older.sketches, p.newer.sketches = nil, nil
	c.Rows = slices.Concat(changed, added, removed, unchanged)
	return c
}

// sameInstructions reports whether two functions have the same code, and refer to the same things.
func (c *Comparison) sameInstructions(a, b *Function) bool {
	if !sameCode(a, b) {
		return false
	}
	for i := range a.Refs {
		if !c.sameRef(a, b, i) {
			return false
		}
	}
	return true
}

// sameRef reports whether two functions with the same code refer to the same thing at one instruction.
func (c *Comparison) sameRef(a, b *Function, i int) bool {
	x, y := a.Refs[i], b.Refs[i]
	return c.sameTarget(x, y) && (x.Kind != Variable || y.Kind != Variable || x.Content == y.Content) || c.isBoundOfSame(a, b, i)
}

func (c *Comparison) sameTarget(x, y Ref) bool {
	switch {
	case x.Kind == Callee && y.Kind == Callee:
		return c.sameFunction(int32(x.Target), int32(y.Target))
	case x.Kind == Variable && y.Kind == Variable:
		return c.moves[move{x.Target, y.Target}]
	}
	return c.pairing.sameContent(x, y)
}

// sameFunction takes a copy of a function for the function, since without names either may have been matched.
func (c *Comparison) sameFunction(o, n int32) bool {
	p := c.pairing
	return p.older.partner[o] == n || !p.namedApart(o, n) && p.agree(o, n)
}

// isBoundOfSame reports whether an address marks the end of an array that the function also refers to.
// It then lies in whatever the linker put next, which both builds have, but keeps its distance from the array.
func (c *Comparison) isBoundOfSame(a, b *Function, i int) bool {
	const reach = 8 // references, in either direction
	x, y := a.Refs[i], b.Refs[i]
	if !x.Bound || x.Kind == Callee || y.Kind == Callee || x.Kind == Import && (!x.IsData || y.Kind == Import) || y.Kind == Import && !y.IsData {
		return false
	}
	for j := max(0, i-reach); j < min(len(a.Refs), i+reach+1); j++ {
		start, newStart := a.Refs[j], b.Refs[j]
		if (start.Kind == Variable || start.Kind == Table) && start.Target < x.Target && x.Target-start.Target == y.Target-newStart.Target && c.sameTarget(start, newStart) {
			return c.newContents()[x.Content] && c.oldContents()[y.Content]
		}
	}
	return false
}

// contents returns the set of all that a build's references hold.
func contents(b *Build) func() map[uint64]bool {
	return sync.OnceValue(func() map[uint64]bool {
		set := map[uint64]bool{0: true}
		for i := range b.Functions {
			for _, ref := range b.Functions[i].Refs {
				set[ref.Content] = true
			}
		}
		return set
	})
}
