package match

import (
	"cmp"
	"slices"

	"github.com/rea-conform/rea/internal/plumbing/parallel"
)

// sketch is a function's code in a form that can be compared with changed code. Its lists are sorted.
type sketch struct {
	Details
	// tokens are the operations, each pair of them in a row, the constants and the offsets.
	tokens []uint64
}

func (s *side) sketch(functions []int32) {
	missing := slices.DeleteFunc(slices.Clone(functions), func(i int32) bool { return s.sketches[i] != nil })
	parallel.For(len(missing), func(i int) {
		d := s.Details(int(missing[i]))
		d.Addresses = nil
		tokens := slices.Concat(d.Operations, d.Constants, d.Offsets)
		for at := 1; at < len(d.Operations); at++ {
			tokens = append(tokens, Mix(Mix(0, d.Operations[at-1]), d.Operations[at]))
		}
		for _, list := range [][]uint64{tokens, d.Operations, d.Conditions, d.Constants, d.Offsets} {
			slices.Sort(list)
		}
		s.sketches[missing[i]] = &sketch{d, tokens}
	})
}

// likeness is the share of two sorted lists that they have in common.
func likeness(a, b []uint64) float64 {
	if len(a)+len(b) == 0 {
		return 1
	}
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		x, y := a[i], b[j]
		if x <= y {
			i++
		}
		if y <= x {
			j++
		}
		if x == y {
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(a)+len(b))
}

// clue is a fact about a function that its counterpart is likely to share.
type clue struct {
	id     uint64
	topic  topic
	weight float32
	// incoming marks a clue about who refers to the function, which outlasts any change to its code.
	incoming bool
}

type topic uint8

const (
	aboutCalls topic = iota
	aboutContents
	aboutPosition
	aboutCode // only brings two functions together, whose code is then compared
	topics
)

// positionClues are the matched functions before and after, and the distance to each.
const positionClues = 4

// overlap adds up the weights of the clues that both sorted lists have, and those of all.
func overlap(a, b []clue) (shared, all [topics]float64) {
	for _, c := range b {
		all[c.topic] += float64(c.weight)
	}
	for _, c := range a {
		all[c.topic] += float64(c.weight)
		for len(b) > 0 && b[0].id < c.id {
			b = b[1:]
		}
		if len(b) > 0 && b[0].id == c.id {
			shared[c.topic] += float64(c.weight)
		}
	}
	return shared, all
}

// The kinds of clue, which keep equal numbers apart.
const (
	calls = iota + 1
	calledBy
	pointerBefore
	pointerAfter
	usesVariable
	hasContent
	hasConstant
	hasCode
	hasName
	follows
	precedes
)

// clues gathers those of each unmatched function, given the pairs so far.
func (s *side) clues() map[int32][]clue {
	s.sketch(s.unmatched)
	all := make(map[int32][]clue, len(s.unmatched))
	add := func(function int32, topic topic, weight float32, kind, id uint64) {
		if id != 0 && s.partner[function] == none {
			all[function] = append(all[function], clue{Mix(Mix(0, kind), id), topic, weight, kind == calledBy || kind == pointerBefore || kind == pointerAfter})
		}
	}
	for i := range s.Functions {
		function, id := int32(i), s.pairID(int32(i))
		for _, ref := range s.Functions[i].Refs {
			switch {
			case id != 0 && ref.Kind == Callee:
				add(int32(ref.Target), aboutCalls, 1, calledBy, id)
			case id != 0:
			case ref.Kind == Callee:
				add(function, aboutCalls, 1, calls, s.pairID(int32(ref.Target)))
			case ref.Kind == Variable:
				add(function, aboutContents, 1, usesVariable, s.variableID(ref.Target))
			case ref.Kind == Text:
				add(function, aboutContents, 2, hasContent, ref.Content)
			default:
				add(function, aboutContents, 1, hasContent, ref.Content)
			}
		}
	}
	for _, two := range s.Neighbours {
		add(two[0], aboutCalls, 1, pointerAfter, s.pairID(two[1]))
		add(two[1], aboutCalls, 1, pointerBefore, s.pairID(two[0]))
	}
	for i, function := range s.unmatched {
		f := &s.Functions[function]
		add(function, aboutCode, 1, hasCode, f.Code)
		add(function, aboutContents, 4, hasName, Digest(stem(f.Symbol)))
		for _, constant := range s.sketches[function].Constants {
			if n := int64(constant); n < -256 || n > 256 {
				add(function, aboutContents, 0.5, hasConstant, constant)
			}
		}
		if i == 0 || s.unmatched[i-1] != function-1 {
			s.placeRun(function, add)
		}
	}
	for function, clues := range all {
		slices.SortFunc(clues, func(a, b clue) int { return cmp.Compare(a.id, b.id) })
		all[function] = slices.CompactFunc(clues, func(a, b clue) bool { return a.id == b.id })
	}
	return all
}

// placeRun gives the clues of position to the unmatched functions that lie in a row from first.
func (s *side) placeRun(first int32, add func(function int32, topic topic, weight float32, kind, id uint64)) {
	const edgeOfFile = ^uint64(0)
	end, before, after := first, edgeOfFile, edgeOfFile
	for int(end) < len(s.partner) && s.partner[end] == none {
		end++
	}
	if first > 0 {
		before = s.pairID(first - 1)
	}
	if int(end) < len(s.partner) {
		after = s.pairID(end)
	}
	for function := first; function < end; function++ {
		add(function, aboutPosition, 1, follows, before)
		add(function, aboutPosition, 1, precedes, after)
		add(function, aboutPosition, 1, follows, Mix(Mix(0, before), uint64(function-first)))
		add(function, aboutPosition, 1, precedes, Mix(Mix(0, after), uint64(end-function)))
	}
}
