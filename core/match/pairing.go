package match

import (
	"slices"
	"strings"
)

// Method says what a pair was matched by.
type Method string

// The methods, the surest first.
const (
	ByName     Method = "name"
	ByCode     Method = "code"       // no other function has these instructions and references
	ByCalls    Method = "call_graph" // matched functions call it or are called by it
	ByContents Method = "contents"   // strings, imports, constants and similar code
	ByPosition Method = "position"   // its place among matched functions
	ByOrder    Method = "order"      // nothing tells it from other functions with the same code
)

const none = -1

// side is one build, with what is known so far about its functions.
type side struct {
	*Build
	isOld     bool
	partner   []int32 // the function in the other build, or none
	unmatched []int32 // ascending; see pairing.tidy
	// variables maps an address to the one that it seems to have in the other build.
	variables map[uint64]uint64
	sketches  []*sketch
}

func newSide(b *Build, isOld bool) *side {
	s := &side{Build: b, isOld: isOld, partner: slices.Repeat([]int32{none}, len(b.Functions)), variables: map[uint64]uint64{}, sketches: make([]*sketch, len(b.Functions))}
	for i := range b.Functions {
		s.unmatched = append(s.unmatched, int32(i))
	}
	return s
}

// pairID names a matched function by a number that both builds share. It is 0 for one without a match.
func (s *side) pairID(function int32) uint64 {
	if s.isOld && s.partner[function] != none {
		return uint64(function) + 1
	}
	return uint64(s.partner[function] + 1)
}

// variableID is pairID for a variable.
func (s *side) variableID(address uint64) uint64 {
	other, known := s.variables[address]
	if known && s.isOld {
		return address
	}
	return other
}

// link is how an old function was matched.
type link struct {
	method   Method
	doubtful bool
}

// pairing is a match in progress. A pair is never undone, so the surest methods go first.
type pairing struct {
	older, newer *side
	links        []link  // by old function
	fresh        []int32 // the old functions of the pairs whose references are yet to be followed
	pairs        int
}

func pair(older, newer *Build) *pairing {
	p := &pairing{older: newSide(older, true), newer: newSide(newer, false), links: make([]link, len(older.Functions))}
	p.byName()
	p.byEqualCode()
	p.bySimilarity()
	p.byOrder()
	p.byUsers()
	p.confirm()
	return p
}

func (p *pairing) add(o, n int32, how link) {
	p.older.partner[o], p.newer.partner[n], p.links[o] = n, o, how
	p.fresh, p.pairs = append(p.fresh, o), p.pairs+1
}

// tidy drops the matched functions from the lists, and reports whether both still have any.
func (p *pairing) tidy() bool {
	for _, s := range []*side{p.older, p.newer} {
		s.unmatched = slices.DeleteFunc(s.unmatched, func(i int32) bool { return s.partner[i] != none })
	}
	return len(p.older.unmatched) > 0 && len(p.newer.unmatched) > 0
}

// sole keeps, for each key, the one function that has it, or none if several do.
type sole[K comparable] map[K]int32

func (s sole[K]) add(key K, function int32) {
	if held, taken := s[key]; taken && held != function {
		function = none
	}
	s[key] = function
}

// byUniqueKey offers each pair of unmatched functions that alone have some key.
func byUniqueKey[K comparable](p *pairing, key func(*side, int32) (K, bool), offer func(o, n int32)) {
	if !p.tidy() {
		return
	}
	olds, news := make(sole[K], len(p.older.unmatched)), make(sole[K], len(p.newer.unmatched))
	for _, n := range p.newer.unmatched {
		if k, ok := key(p.newer, n); ok {
			news.add(k, n)
		}
	}
	var keys []K
	for _, o := range p.older.unmatched {
		if k, ok := key(p.older, o); ok {
			olds.add(k, o)
			keys = append(keys, k)
		}
	}
	for _, k := range keys {
		if n, ok := news[k]; ok && n != none && olds[k] != none {
			offer(olds[k], n)
		}
	}
}

func (p *pairing) byName() {
	byUniqueKey(p, func(s *side, i int32) (string, bool) { return s.Functions[i].Symbol, s.Functions[i].Symbol != "" },
		func(o, n int32) { p.add(o, n, link{method: ByName}) })
}

// namedApart reports whether the files give two functions different names.
func (p *pairing) namedApart(o, n int32) bool {
	a, b := p.older.Functions[o].Symbol, p.newer.Functions[n].Symbol
	return a != "" && b != "" && stem(a) != stem(b)
}

// stem drops the suffix that a compiler gives its copies of a function, such as .isra.0 or .llvm.123.
func stem(symbol string) string {
	for _, suffix := range []string{".isra.", ".constprop.", ".part.", ".llvm.", ".lto_priv."} {
		symbol, _, _ = strings.Cut(symbol, suffix)
	}
	return symbol
}
