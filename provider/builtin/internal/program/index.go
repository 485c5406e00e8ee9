package program

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"github.com/rea-conform/rea/internal/plumbing/parallel"
)

// index is what takes a pass over all the code.
type index struct {
	functions  []*Function // of the image
	discovered layout
	// refs holds every reference but the jumps within a function. Each batch is
	// sorted by target; merging them would double the memory for no gain.
	refs [][]Ref
	// offsets maps each entry of a table of offsets to the table.
	offsets map[uint64]uint64
	// strays holds what unread code seems to refer to, sorted by target.
	strays        []Ref
	straysByPlace func() map[Place][]Ref
}

// harvest is what walking some functions gives.
type harvest struct {
	refs, strays []Ref
	offsetTables []uint64
}

func (p *Program) buildIndex() *index {
	x := new(index)
	stated := p.sized.functions()
	var offsetTables []uint64
	collect := func(functions []*Function) {
		for _, h := range p.walkAll(functions) {
			x.refs, x.strays, offsetTables = append(x.refs, h.refs), append(x.strays, h.strays...), append(offsetTables, h.offsetTables...)
		}
	}
	collect(stated)
	x.refs = append(x.refs, p.pointerRefs())
	var unread []Range
	x.discovered, unread = p.discover(x.refs)
	found := x.discovered.functions()
	collect(found)
	x.refs = append(x.refs, p.scanRefs())
	x.refs = append(x.refs, p.offsetRefs(x, offsetTables))
	x.strays = append(x.strays, p.sweep(unread)...)
	slices.SortFunc(x.strays, compareTargets)
	x.straysByPlace = sync.OnceValue(func() map[Place][]Ref { return p.groupStrays(x.strays) })
	x.functions = slices.Concat(stated, found)
	slices.SortFunc(x.functions, func(a, b *Function) int { return cmp.Compare(a.Entry, b.Entry) })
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

// walkAll walks the functions on every core.
func (p *Program) walkAll(functions []*Function) []harvest {
	const functionsPerBatch = 1024
	if p.NoCode != "" {
		return nil
	}
	batches := slices.Collect(slices.Chunk(functions, functionsPerBatch))
	collected := make([]harvest, len(batches))
	type scratch struct {
		*Tracer
		kept []Ref
	}
	_ = parallel.Each(len(batches), func(w *scratch, i int) error { // no step fails
		w.kept = w.kept[:0]
		if w.Tracer == nil {
			w.Tracer = p.indexTracer()
		}
		for _, f := range batches[i] {
			w.Trace(f)
			f.exit = w.exitOf(f)
			collected[i].strays = append(collected[i].strays, p.sweep(w.unread)...)
			collected[i].offsetTables = append(collected[i].offsetTables, w.offsetTables...)
			for _, ref := range w.refs {
				if !ref.Kind.isJump() || !w.Holds(ref.To) {
					w.kept = append(w.kept, ref)
				}
			}
		}
		slices.SortFunc(w.kept, compareTargets)
		collected[i].refs = slices.Clone(w.kept)
		return nil
	})
	return collected
}

// between appends the references whose target is from first up to, not including, limit.
func (x *index) between(refs []Ref, first, limit Ref) []Ref {
	for _, batch := range x.refs {
		refs = append(refs, between(batch, first, limit)...)
	}
	return refs
}

func between(sorted []Ref, first, limit Ref) []Ref {
	sorted = sorted[sort.Search(len(sorted), func(i int) bool { return compareTargets(sorted[i], first) >= 0 }):]
	return sorted[:sort.Search(len(sorted), func(i int) bool { return compareTargets(sorted[i], limit) >= 0 })]
}

func (x *index) refsTo(addr uint64) []Ref { return x.between(nil, Ref{To: addr}, Ref{To: addr + 1}) }

// RefsTo lists the references to exactly one address, by source.
func (p *Program) RefsTo(addr uint64) []Ref {
	refs := p.index().refsTo(addr)
	if f := p.Around(addr); f != nil {
		for _, ref := range p.walk(f, nil).refs {
			if ref.To == addr && ref.Import == 0 {
				refs = append(refs, ref)
			}
		}
	}
	return sortRefs(refs)
}

// refsWithin lists the references to any address in a range of data, by source.
func (p *Program) refsWithin(r Range) []Ref {
	return sortRefs(p.index().between(nil, Ref{To: r.Start}, Ref{To: r.End}))
}

// RefsToImport lists the references to an import, by source.
func (p *Program) RefsToImport(number int32) []Ref {
	return sortRefs(p.index().between(nil, Ref{Import: number}, Ref{Import: number + 1}))
}

// RefsPastEntry lists the calls and jumps that lead into a function's body anywhere but at its entry, by source.
func (p *Program) RefsPastEntry(f *Function) (refs []Ref) {
	for _, part := range f.parts {
		refs = p.index().between(refs, Ref{To: part.Start}, Ref{To: part.End})
	}
	return sortRefs(slices.DeleteFunc(refs, func(ref Ref) bool { return !ref.Kind.IsFlow() || ref.To == f.Entry || !holds(p.Ranges(f), ref.To) }))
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
