package match

import (
	"cmp"
	"maps"
	"slices"
)

// alignData finds where the data went that only changed functions use. Two references of a sure pair stand for one thing
// if the same three instructions, found once in each function, hold them. Since an edit may have put another thing
// there, read-only data must also be equal, and a variable must keep its symbol or its distance from a known neighbour.
func (c *Comparison) alignData() {
	p := c.pairing
	proposed := map[move]Kind{}
	for o, n := range p.older.partner {
		if n == none || p.links[o].doubtful || sameCode(&c.Old.Functions[o], &c.New.Functions[n]) {
			continue
		}
		olds, news := c.Old.Functions[o].Refs, c.New.Functions[n].Refs
		inNew := dataByInstruction(news)
		for around, i := range dataByInstruction(olds) {
			if j, shared := inNew[around]; shared && i != none && j != none {
				if x, y := olds[i], news[j]; x.Kind == y.Kind && (x.Kind == Variable || x.Content == y.Content) {
					proposed[move{x.Target, y.Target}] = x.Kind
				}
			}
		}
	}
	froms, tos := map[uint64]int{}, map[uint64]int{}
	for m := range proposed {
		froms[m.from]++
		tos[m.to]++
	}
	var known []move
	for m, same := range c.moves {
		if froms[m.from], tos[m.to] = 0, 0; same {
			known = append(known, m)
		}
	}
	slices.SortFunc(known, compareMoves)
	named := p.namedMoves()
	for _, m := range slices.SortedFunc(maps.Keys(proposed), compareMoves) {
		if froms[m.from] != 1 || tos[m.to] != 1 {
			continue
		}
		if proposed[m] == Variable {
			if to, hasName := named(m.from); hasName && to != m.to || !hasName && !movesWithNeighbour(known, m) {
				continue
			}
			c.moves[m], p.older.variables[m.from], p.newer.variables[m.to] = true, m.to, m.from
		}
		c.aligned = append(c.aligned, m)
	}
}

// dataByInstruction gives the index of each reference to data by its Around.
func dataByInstruction(refs []Ref) sole[uint32] {
	found := sole[uint32]{}
	for i, ref := range refs {
		if ref.Around != 0 && (ref.Kind == Variable || ref.Kind == Table || ref.Kind == Text) {
			found.add(ref.Around, int32(i))
		}
	}
	return found
}

func compareMoves(a, b move) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) }

func movesWithNeighbour(known []move, m move) bool {
	i, _ := slices.BinarySearchFunc(known, m, compareMoves)
	return i > 0 && known[i-1].shift() == m.shift() || i < len(known) && known[i].shift() == m.shift()
}
