package match

import (
	"slices"
	"sort"
)

// move is the claim that a variable at one address in the old build is at another in the new.
type move struct{ from, to uint64 }

func (m move) shift() uint64 { return m.to - m.from }

// judgeMoves says of each move that the pairs with equal code make whether the variable merely moved.
// If not, the instruction now uses another variable, or another field of it. Symbols decide where
// both builds have them. Elsewhere the functions vote, and the neighbouring variables break a tie.
func (p *pairing) judgeMoves() map[move]bool {
	votes, moves := p.countMoves()
	named := p.namedMoves()
	verdicts, weights := make(map[move]bool, len(moves)), make([]int, len(moves))
	fromBest, toBest := map[uint64]claim{}, map[uint64]claim{}
	for i, m := range moves {
		before, after := neighbours(moves, i)
		weights[i] = 3 * votes[m]
		for _, others := range [][]move{before, after} {
			if slices.ContainsFunc(others, func(other move) bool { return other.shift() == m.shift() }) {
				weights[i]++
			}
		}
		fromBest[m.from], toBest[m.to] = fromBest[m.from].with(weights[i]), toBest[m.to].with(weights[i])
	}
	for i, m := range moves {
		if to, known := named(m.from); known {
			verdicts[m] = to == m.to
			continue
		}
		wins := claim{weights[i], 1}
		verdicts[m] = fromBest[m.from] == wins && toBest[m.to] == wins && (votes[m] > 1 || !strays(moves, i))
	}
	return verdicts
}

// claim is the weight of the best move from or to an address, and the number of moves that have it.
type claim struct{ weight, holders int }

func (c claim) with(weight int) claim {
	switch {
	case weight > c.weight:
		return claim{weight, 1}
	case weight == c.weight:
		c.holders++
	}
	return c
}

// countMoves returns how many functions make each move, and the moves in order.
func (p *pairing) countMoves() (votes map[move]int, moves []move) {
	votes = map[move]int{}
	lastVoter := map[move]int{}
	for o, n := range p.older.partner {
		if n == none || !sameCode(&p.older.Functions[o], &p.newer.Functions[n]) {
			continue
		}
		for i, x := range p.older.Functions[o].Refs {
			y := p.newer.Functions[n].Refs[i]
			if m := (move{x.Target, y.Target}); x.Kind == Variable && y.Kind == Variable && lastVoter[m] != o+1 {
				if lastVoter[m] = o + 1; votes[m] == 0 {
					moves = append(moves, m)
				}
				votes[m]++
			}
		}
	}
	slices.SortFunc(moves, compareMoves)
	return votes, moves
}

// neighbours returns a few of the moves from the old addresses just before and just after that of moves[i].
func neighbours(moves []move, i int) (before, after []move) {
	const most = 4
	first := func(from uint64) int {
		return sort.Search(len(moves), func(j int) bool { return moves[j].from >= from })
	}
	if end := first(moves[i].from); end > 0 {
		before = moves[max(first(moves[end-1].from), end-most):end]
	}
	if start := first(moves[i].from + 1); start < len(moves) {
		after = moves[start:min(first(moves[start].from+1), start+most)]
	}
	return before, after
}

// strays reports whether a move leaves a stretch of memory that otherwise moved as one, with two variables on either side.
func strays(moves []move, i int) bool {
	if i < 2 || i+2 >= len(moves) {
		return false
	}
	shift := moves[i-1].shift()
	return moves[i].shift() != shift && moves[i-2].shift() == shift && moves[i+1].shift() == shift && moves[i+2].shift() == shift &&
		moves[i].to > moves[i-1].to && moves[i].to < moves[i+1].to
}

// namedMoves returns a function that says where the symbols put an old address in the new build.
func (p *pairing) namedMoves() func(from uint64) (to uint64, known bool) {
	olds, news := sole[string]{}, sole[string]{}
	for i, v := range p.older.Variables {
		olds.add(v.Name, int32(i))
	}
	for i, v := range p.newer.Variables {
		news.add(v.Name, int32(i))
	}
	return func(from uint64) (uint64, bool) {
		variables := p.older.Variables
		i := sort.Search(len(variables), func(i int) bool { return variables[i].Address > from }) - 1
		if i < 0 || from-variables[i].Address >= max(variables[i].Size, 1) {
			return 0, false
		}
		n, known := news[variables[i].Name]
		if !known || n == none || olds[variables[i].Name] == none {
			return 0, false
		}
		return p.newer.Variables[n].Address + from - variables[i].Address, true
	}
}
