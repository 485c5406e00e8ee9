package match

import "slices"

// confirm lifts the doubt from a pair of similar functions that have the same callers and lie between
// the same functions, all surely matched, if no other function there has those callers.
func (p *pairing) confirm() {
	const leastBody = 0.5
	var doubtful []int32
	for o, l := range p.links {
		if l.doubtful && p.older.sketches[o] != nil && p.newer.sketches[p.older.partner[o]] != nil {
			doubtful = append(doubtful, int32(o))
		}
	}
	if doubtful == nil {
		return
	}
	olds, news := p.surroundings(p.older), p.surroundings(p.newer)
	for _, o := range doubtful {
		n := p.older.partner[o]
		if around, alone := olds[o]; alone && around == news[n] && !p.namedApart(o, n) && likeness(p.older.sketches[o].tokens, p.newer.sketches[n].tokens) >= leastBody {
			p.links[o].doubtful = false
		}
	}
}

// surrounding is the sure pairs before and after a function, and a digest of its callers.
type surrounding struct{ before, after, callers uint64 }

// surroundings gives that of each function that has no sure match, if sure ones alone call it and no other has the same.
func (p *pairing) surroundings(s *side) map[int32]surrounding {
	sureID := func(function int32) uint64 {
		if id := s.pairID(function); id != 0 && !p.links[id-1].doubtful {
			return id
		}
		return 0
	}
	callers := map[int32][]uint64{}
	for i := range s.Functions {
		for _, ref := range s.Functions[i].Refs {
			if callee := int32(ref.Target); ref.Kind == Callee && callee != int32(i) && sureID(callee) == 0 {
				callers[callee] = append(callers[callee], sureID(int32(i)))
			}
		}
	}
	holders := sole[surrounding]{}
	var before uint64
	var run []int32
	for i := range int32(len(s.Functions)) {
		after := sureID(i)
		if after == 0 {
			run = append(run, i)
			continue
		}
		for _, function := range run {
			if ids := slices.Compact(slices.Sorted(slices.Values(callers[function]))); len(ids) > 0 && ids[0] != 0 {
				around := surrounding{before: before, after: after}
				for _, id := range ids {
					around.callers = Mix(around.callers, id)
				}
				holders.add(around, function)
			}
		}
		before, run = after, run[:0]
	}
	all := map[int32]surrounding{}
	for around, function := range holders {
		if function != none {
			all[function] = around
		}
	}
	return all
}
