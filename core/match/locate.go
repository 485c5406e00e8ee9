package match

import (
	"slices"
	"sort"
)

// Location is what a comparison knows of one address of the old build.
type Location struct {
	// Function is the row of the function that the address is in, or nil.
	Function *Row
	AtEntry  bool
	// Rewritten means that the function changed, and not only in the initial values of a writable table.
	Rewritten bool
	// New is the same place in the new build, if Known. Only sure pairs make it so.
	New   uint64
	Known bool
}

// Locator finds places of the old build in the new one. It is not safe for concurrent use.
type Locator struct {
	*Comparison
	rows []*Row // by old function
	// data holds every new address that the sure pairs use in place of an old one.
	data map[uint64][]uint64
	// olds and news hold the addresses of the instructions of the row that was last asked about.
	last       *Row
	olds, news []uint64
}

// Locator prepares the comparison for questions about addresses.
func (c *Comparison) Locator() *Locator {
	l := &Locator{Comparison: c, rows: make([]*Row, len(c.Old.Functions)), data: map[uint64][]uint64{}}
	for i := range c.Rows {
		row := &c.Rows[i]
		if row.Old != none {
			l.rows[row.Old] = row
		}
		if row.Old == none || row.New == none || row.Doubtful || !sameCode(&c.Old.Functions[row.Old], &c.New.Functions[row.New]) {
			continue
		}
		for j, x := range c.Old.Functions[row.Old].Refs {
			y := c.New.Functions[row.New].Refs[j]
			if x.Kind != Callee && x.Kind != Opaque && y.Kind != Opaque && c.sameTarget(x, y) && !slices.Contains(l.data[x.Target], y.Target) {
				l.data[x.Target] = append(l.data[x.Target], y.Target)
			}
		}
	}
	for _, m := range c.aligned {
		if l.data[m.from] == nil {
			l.data[m.from] = []uint64{m.to}
		}
	}
	return l
}

// Locate finds the entry of a matched function, an instruction of an unchanged one, or data that the sure pairs agree on.
func (l *Locator) Locate(address uint64) Location {
	function := sort.Search(len(l.rows), func(i int) bool { return l.Old.Functions[i].Address > address }) - 1
	if function >= 0 {
		row := l.rows[function]
		at := Location{Function: row, AtEntry: l.Old.Functions[function].Address == address}
		at.Rewritten = row.Status == Changed && !l.sameInstructions(&l.Old.Functions[function], &l.New.Functions[row.New])
		sure := row.New != none && !row.Doubtful
		if at.AtEntry {
			if at.Known = sure; sure {
				at.New = l.New.Functions[row.New].Address
			}
			return at
		}
		if l.last != row {
			if l.last, l.olds, l.news = row, l.Old.Details(function).Addresses, nil; sure && !at.Rewritten {
				l.news = l.New.Details(row.New).Addresses
			}
		}
		if i, exact := slices.BinarySearch(l.olds, address); exact || i > 0 && i < len(l.olds) && l.data[address] == nil {
			at.New, at.Known = counterpart(l.olds, l.news, i, address)
			return at
		}
	}
	if news := l.data[address]; len(news) == 1 {
		return Location{New: news[0], Known: true}
	}
	return Location{}
}

// counterpart maps an address at or just before instruction i. One between two instructions needs the same room in both builds.
func counterpart(olds, news []uint64, i int, address uint64) (uint64, bool) {
	if len(olds) != len(news) || olds[i] != address && olds[i]-olds[i-1] != news[i]-news[i-1] {
		return 0, false
	}
	return news[i] - (olds[i] - address), true
}
