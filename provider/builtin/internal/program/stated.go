package program

import (
	"cmp"
	"slices"

	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

// layOutStatedFunctions turns the extents, which repeat and overlap, into disjoint functions.
func (p *Program) layOutStatedFunctions() {
	extents := p.withStubs(p.Extents)
	p.Extents = nil
	slices.SortFunc(extents, func(a, b objfile.Extent) int {
		if a.Start != b.Start {
			return cmp.Compare(a.Start, b.Start)
		}
		return cmp.Or(cmp.Compare(b.Size, a.Size), cmp.Compare(a.Parent, b.Parent))
	})
	extents = slices.CompactFunc(extents, func(a, b objfile.Extent) bool { return a.Start == b.Start })

	p.sized = make(layout, 0, len(extents))
	parents := make([]uint64, 0, len(extents))
	var outerEnd uint64
	for i, e := range extents {
		end := e.Start + min(e.Size, p.SectionAt(e.Start).End()-e.Start)
		if e.Size == 0 {
			end = outerEnd // a second entry takes the rest of the function around it
		}
		if end <= e.Start {
			p.unsized = append(p.unsized, e.Start)
			continue
		}
		outerEnd = end
		if i+1 < len(extents) {
			end = min(end, extents[i+1].Start)
		}
		r := Range{e.Start, end}
		p.sized = append(p.sized, part{r, &Function{Entry: e.Start, parts: []Range{r}, sized: true}})
		parents = append(parents, e.Parent)
	}
	p.joinParts(parents)
}

// joinParts gives each part that has a parent to that function.
func (p *Program) joinParts(parents []uint64) {
	joined := map[*Function]bool{}
	for i, entry := range parents {
		if entry == 0 {
			continue
		}
		child := p.sized[i].function
		if parent := p.sized.at(entry); parent != nil && parent.Entry == entry && parent != child && !joined[child] {
			p.sized[i].function, joined[parent] = parent, true
			parent.parts = append(parent.parts, p.sized[i].Range)
		}
	}
	for f := range joined {
		sortRanges(f.parts)
		parts := f.parts
		f.parts = nil
		for _, r := range parts {
			f.parts = extend(f.parts, r)
		}
	}
}
