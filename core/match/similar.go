package match

import (
	"cmp"
	"slices"

	"github.com/rea-conform/rea/internal/plumbing/parallel"
)

// bySimilarity matches the functions that changed, and the short ones that only their surroundings
// tell apart. It lowers its demands step by step, so that each pair is evidence for the next.
func (p *pairing) bySimilarity() {
	const maxRounds = 8 // at each step
	bodies := map[[2]int32]float64{}
	for _, least := range []float64{0.8, 0.65, 0.55, 0.45} {
		for range maxRounds {
			before, left := p.pairs, len(p.older.unmatched)
			if p.byRuns(); !p.tidy() {
				return
			}
			p.acceptBest(p.score(bodies), least)
			if p.followReferences(); p.pairs-before <= left/200 {
				break
			}
		}
	}
}

// byUsers matches a function that was written anew, if the same two or more callers or neighbours in a table lead to it.
func (p *pairing) byUsers() {
	if !p.tidy() {
		return
	}
	clues := map[*side]map[int32][]clue{p.older: p.older.clues(), p.newer: p.newer.clues()}
	byUniqueKey(p, func(s *side, function int32) (key uint64, telling bool) {
		users := 0
		for _, c := range clues[s][function] {
			if c.incoming {
				key, users = Mix(key, c.id), users+1
			}
		}
		return key, users >= 2
	}, func(o, n int32) {
		if !p.namedApart(o, n) {
			p.add(o, n, link{ByCalls, true})
		}
	})
}

// candidate is a possible pair.
type candidate struct {
	o, n int32
	// Each is from 0 to 1.
	body, score float64
	method      Method
}

// score rates the pairs of unmatched functions that share a rare clue. Bodies holds the likeness of code that is known already.
func (p *pairing) score(bodies map[[2]int32]float64) []candidate {
	olds, news := p.older.clues(), p.newer.clues()
	candidates := p.propose(olds, news)
	parallel.For(len(candidates), func(i int) {
		c := &candidates[i]
		var known bool
		if c.body, known = bodies[[2]int32{c.o, c.n}]; !known {
			c.body = likeness(p.older.sketches[c.o].tokens, p.newer.sketches[c.n].tokens)
		}
		p.rate(c, olds[c.o], news[c.n])
	})
	for _, c := range candidates {
		if len(p.older.sketches[c.o].tokens) > 256 { // a short one is quicker to compare again
			bodies[[2]int32{c.o, c.n}] = c.body
		}
	}
	return candidates
}

func (p *pairing) rate(c *candidate, a, b []clue) {
	const bodyWeight, positionWeight, leastBody = 4, 2, 0.2
	shared, all := overlap(a, b)
	weighed := func(topic topic, most float64) (sum, weight float64) {
		if all[topic] == 0 {
			return 0, 0
		}
		weight = most * all[topic] / (all[topic] + 2) // one clue counts for less than several
		return weight * 2 * shared[topic] / all[topic], weight
	}
	calls, callsWeight := weighed(aboutCalls, 5)
	contents, contentsWeight := weighed(aboutContents, 3)
	position := positionWeight * shared[aboutPosition] / positionClues
	c.score = (bodyWeight*c.body*c.body + calls + contents + position) / (bodyWeight + callsWeight + contentsWeight + positionWeight)
	switch {
	case calls >= max(contents, position) && calls > 0:
		c.method = ByCalls
	case position > contents:
		c.method = ByPosition
	default:
		c.method = ByContents
	}
	if c.body < leastBody || p.namedApart(c.o, c.n) && (c.score < 0.8 || p.older.Functions[c.o].Instructions < tellingSize) {
		c.score = 0
	}
}

// propose lists the pairs that share a clue which few functions have.
func (p *pairing) propose(olds, news map[int32][]clue) (candidates []candidate) {
	const maxPairsOfClue = 100
	type holders struct {
		olds int
		news []int32
	}
	byClue := map[uint64]*holders{}
	for _, n := range p.newer.unmatched {
		for _, c := range news[n] {
			if byClue[c.id] == nil {
				byClue[c.id] = &holders{}
			}
			byClue[c.id].news = append(byClue[c.id].news, n)
		}
	}
	for _, o := range p.older.unmatched {
		for _, c := range olds[o] {
			if h := byClue[c.id]; h != nil {
				h.olds++
			}
		}
	}
	var others []int32
	for _, o := range p.older.unmatched {
		others = others[:0]
		for _, c := range olds[o] {
			if h := byClue[c.id]; h != nil && h.olds*len(h.news) <= maxPairsOfClue {
				others = append(others, h.news...)
			}
		}
		slices.Sort(others)
		for _, n := range slices.Compact(others) {
			candidates = append(candidates, candidate{o: o, n: n})
		}
	}
	return candidates
}

// acceptBest takes each pair that is clearly the best for both of its functions.
func (p *pairing) acceptBest(candidates []candidate, least float64) {
	const leastLead, sureScore, sureLead, sureBody = 0.03, 0.65, 0.15, 0.7
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	type best struct {
		index    int
		runnerUp float64
	}
	olds, news := map[int32]best{}, map[int32]best{}
	note := func(bests map[int32]best, function int32, i int) {
		if b, seen := bests[function]; !seen {
			bests[function] = best{index: i}
		} else if b.runnerUp == 0 {
			bests[function] = best{b.index, candidates[i].score}
		}
	}
	for i, c := range candidates {
		if c.score < least-sureLead {
			break
		}
		note(olds, c.o, i)
		note(news, c.n, i)
	}
	for i, c := range candidates {
		if c.score < least {
			break
		}
		a, b := olds[c.o], news[c.n]
		if lead := c.score - max(a.runnerUp, b.runnerUp); a.index == i && b.index == i && lead >= leastLead {
			p.add(c.o, c.n, link{c.method, c.score < sureScore || lead < sureLead || c.body < sureBody})
		}
	}
}
