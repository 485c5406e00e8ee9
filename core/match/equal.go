package match

// tellingSize is the number of instructions from which equal code is no coincidence.
const tellingSize = 12

// byEqualCode matches functions whose code only moved. Each pair tells more callees and callers apart.
func (p *pairing) byEqualCode() {
	const maxRounds = 32 // a chain of equal wrappers would otherwise take one for each
	for round, before := 0, none; round < maxRounds && p.pairs > before; round++ {
		before = p.pairs
		byUniqueKey(p, (*side).codeKey, func(o, n int32) {
			if p.agree(o, n) {
				p.add(o, n, link{method: ByCode})
			}
		})
		p.followReferences()
	}
}

// codeKey digests a function with what it refers to. It reports false if that says too little to match by.
func (s *side) codeKey(function int32) (key uint64, telling bool) {
	f := &s.Functions[function]
	key, telling = f.Code, f.Instructions >= tellingSize
	for _, ref := range f.Refs {
		id := ref.Content
		switch ref.Kind {
		case Callee:
			id = s.pairID(int32(ref.Target))
		case Variable:
			id = s.variableID(ref.Target)
		}
		key, telling = Mix(key, id), telling || ref.Kind == Text
	}
	return key, telling
}

// agree reports whether two functions have the same code, and nothing known so far sets their references apart.
func (p *pairing) agree(o, n int32) bool {
	a, b := &p.older.Functions[o], &p.newer.Functions[n]
	if !sameCode(a, b) {
		return false
	}
	for i, x := range a.Refs {
		y := b.Refs[i]
		switch {
		case x.Kind == Callee && y.Kind == Callee:
			if to := p.older.partner[x.Target]; to != int32(y.Target) && (to != none || p.newer.partner[y.Target] != none) {
				return false
			}
		case x.Kind == Variable && y.Kind == Variable:
			if p.older.variableID(x.Target) != p.newer.variableID(y.Target) {
				return false
			}
		case !p.sameContent(x, y):
			return false
		}
	}
	return true
}

func sameCode(a, b *Function) bool { return a.Code == b.Code && len(a.Refs) == len(b.Refs) }

// sameContent compares two references that are not both callees or both variables.
func (p *pairing) sameContent(x, y Ref) bool {
	isData := func(r Ref) bool { return r.Kind == Text || r.Kind == Table }
	switch {
	case x.Kind == Opaque || y.Kind == Opaque:
		return x.Kind != Import && y.Kind != Import
	case isData(x) && isData(y) && x.Content == y.Content:
		return true
	case isData(x) && isData(y) && (x.Kind == Table || y.Kind == Table):
		a, b := p.older.Data(x.Target), p.newer.Data(y.Target)
		return sameTable(a, b) && (x.Kind == y.Kind || len(a) > 0 && len(b) > 0)
	}
	return x.Kind == y.Kind && x.Content == y.Content
}

// followReferences goes through the new pairs that have the same code. What such a pair refers to at
// the same instruction is the same thing, unless another pair says otherwise.
func (p *pairing) followReferences() {
	for len(p.fresh) > 0 {
		forward, backward, doubtful := sole[int32]{}, sole[int32]{}, map[int32]bool{}
		var proposed []int32
		for _, caller := range p.fresh {
			a, b := &p.older.Functions[caller], &p.newer.Functions[p.older.partner[caller]]
			if !sameCode(a, b) {
				continue
			}
			for i, x := range a.Refs {
				switch y := b.Refs[i]; {
				case x.Kind != y.Kind:
				case x.Kind == Variable && p.older.variableID(x.Target) == 0 && p.newer.variableID(y.Target) == 0:
					p.older.variables[x.Target], p.newer.variables[y.Target] = y.Target, x.Target
				case x.Kind == Callee && (p.older.partner[x.Target] == none || p.newer.partner[y.Target] == none):
					o, n := int32(x.Target), int32(y.Target)
					forward.add(o, n)
					backward.add(n, o)
					was, seen := doubtful[o]
					proposed, doubtful[o] = append(proposed, o), p.links[caller].doubtful && (was || !seen)
				}
			}
		}
		p.fresh = nil
		for _, o := range proposed {
			if n := forward[o]; n != none && backward[n] == o && p.bothFree(o, n) && !p.namedApart(o, n) && p.agree(o, n) {
				p.add(o, n, link{ByCalls, doubtful[o]})
			}
		}
	}
}

func (p *pairing) bothFree(o, n int32) bool {
	return p.older.partner[o] == none && p.newer.partner[n] == none
}

// byRuns matches the functions between two pairs, if both builds have the same ones there in the same order.
func (p *pairing) byRuns() {
	olds, news := p.older.partner, p.newer.partner
	for start := int32(0); int(start) < len(olds); start++ {
		if olds[start] != none || start > 0 && olds[start-1] == none {
			continue
		}
		first := int32(0)
		if start > 0 {
			first = olds[start-1] + 1
		}
		o, n := start, first
		for int(o) < len(olds) && int(n) < len(news) && p.bothFree(o, n) && !p.namedApart(o, n) && p.agree(o, n) {
			o, n = o+1, n+1
		}
		if int(o) == len(olds) && int(n) == len(news) || int(o) < len(olds) && olds[o] == n {
			for i := range o - start {
				p.add(start+i, first+i, link{method: ByPosition})
			}
		}
	}
}

// byOrder pairs what is left of each group of equal functions. Any choice among them gives the same statuses.
func (p *pairing) byOrder() {
	if !p.tidy() {
		return
	}
	waiting, keys := map[uint64][]int32{}, make([]uint64, len(p.older.unmatched))
	for _, n := range p.newer.unmatched {
		key, _ := p.newer.codeKey(n)
		waiting[key] = append(waiting[key], n)
	}
	for i, o := range p.older.unmatched {
		keys[i], _ = p.older.codeKey(o)
	}
	const maxTries = 16
	for i, o := range p.older.unmatched {
		queue := waiting[keys[i]]
		for len(queue) > 0 && p.newer.partner[queue[0]] != none {
			queue = queue[1:]
		}
		waiting[keys[i]] = queue
		for _, n := range queue[:min(len(queue), maxTries)] {
			if p.bothFree(o, n) && p.agree(o, n) && (!p.namedApart(o, n) || p.older.Functions[o].Instructions >= tellingSize) {
				p.add(o, n, link{ByOrder, true})
				p.followReferences()
			}
		}
	}
}
