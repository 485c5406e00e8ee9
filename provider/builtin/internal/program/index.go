package program

import (
	"cmp"
	"slices"
	"sort"

	"github.com/rea-conform/rea/internal/parallel"
)

// index is what takes a pass over all the code.
type index struct {
	functions  []*Function
	discovered layout
	// refs holds every reference but the jumps within a function. Each batch is
	// sorted by target; merging them would double the memory for no gain.
	refs [][]Ref
}

func (p *Program) buildIndex() *index {
	x := new(index)
	stated := p.sized.functions()
	x.refs = append(p.collectRefs(stated), p.pointerRefs())
	x.discovered = p.discover(x.refs)
	found := x.discovered.functions()
	x.refs = append(x.refs, p.collectRefs(found)...)
	x.refs = append(x.refs, p.scanRefs())
	own := slices.Concat(stated, found)
	slices.SortFunc(own, func(a, b *Function) int { return cmp.Compare(a.Entry, b.Entry) })
	x.functions = append(slices.DeleteFunc(slices.Clone(p.external), func(f *Function) bool { return f == nil }), own...)
	return x
}

func (p *Program) pointerRefs() []Ref {
	refs := make([]Ref, 0, len(p.Pointers))
	for _, pointer := range p.Pointers {
		// A pointer in code is an operand or a switch entry, which the walk reports.
		if from := p.SectionAt(pointer.Addr); from != nil && !from.HoldsCode() && (pointer.Import != 0 || p.SectionAt(pointer.Target) != nil) {
			refs = append(refs, Ref{From: pointer.Addr, To: pointer.Target, Import: pointer.Import, Kind: Data})
		}
	}
	slices.SortFunc(refs, compareTargets)
	return refs
}

// collectRefs walks the functions on every core.
func (p *Program) collectRefs(functions []*Function) [][]Ref {
	const functionsPerBatch = 1024
	if p.NoCode != "" {
		return nil
	}
	batches := slices.Collect(slices.Chunk(functions, functionsPerBatch))
	collected := make([][]Ref, len(batches))
	type scratch struct {
		walker
		kept []Ref
	}
	_ = parallel.Each(len(batches), func(w *scratch, i int) error { // no step fails
		w.kept = w.kept[:0]
		if w.p == nil {
			w.walker = walker{p: p, region: new(region)}
		}
		for _, f := range batches[i] {
			w.walkFunction(f)
			for _, ref := range w.refs {
				if !ref.Kind.isJump() || !w.Holds(ref.To) {
					w.kept = append(w.kept, ref)
				}
			}
		}
		slices.SortFunc(w.kept, compareTargets)
		collected[i] = slices.Clone(w.kept)
		return nil
	})
	return collected
}

// between appends the references whose target is from first up to, not including, limit.
func (x *index) between(refs []Ref, first, limit Ref) []Ref {
	for _, batch := range x.refs {
		batch = batch[sort.Search(len(batch), func(i int) bool { return compareTargets(batch[i], first) >= 0 }):]
		refs = append(refs, batch[:sort.Search(len(batch), func(i int) bool { return compareTargets(batch[i], limit) >= 0 })]...)
	}
	return refs
}

func (x *index) refsTo(addr uint64) []Ref { return x.between(nil, Ref{To: addr}, Ref{To: addr + 1}) }

// RefsTo lists the references to exactly one address, by source.
func (p *Program) RefsTo(addr uint64) []Ref {
	refs := p.index().refsTo(addr)
	if f := p.around(addr); f != nil {
		for _, ref := range p.walk(f, nil).refs {
			if ref.To == addr && ref.Import == 0 {
				refs = append(refs, ref)
			}
		}
	}
	return sortRefs(refs)
}

// RefsWithin lists the references to any address in a range of data, by source.
func (p *Program) RefsWithin(r Range) []Ref {
	return sortRefs(p.index().between(nil, Ref{To: r.Start}, Ref{To: r.End}))
}

// RefsToImport lists the references to an import, by source.
func (p *Program) RefsToImport(number int32) []Ref {
	return sortRefs(p.index().between(nil, Ref{Import: number}, Ref{Import: number + 1}))
}

// RefsInto lists the references to any part of a function's body, by source.
func (p *Program) RefsInto(body *Body) []Ref {
	if number := body.Function.Import; number != 0 {
		return p.RefsToImport(number)
	}
	refs := slices.DeleteFunc(slices.Clone(body.Refs), func(ref Ref) bool { return ref.Import != 0 || !body.Holds(ref.To) })
	for _, r := range body.Ranges {
		refs = p.index().between(refs, Ref{To: r.Start}, Ref{To: r.End})
	}
	return sortRefs(refs)
}
