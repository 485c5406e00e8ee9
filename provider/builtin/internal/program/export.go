package program

import (
	"cmp"
	"slices"
)

// Parts returns the bounds of a function's code, ascending.
func (f *Function) Parts() []Range { return f.parts }

// DataUses returns, by target, a few references to each address that is read, written or taken:
// the last reads and writes, or else one that takes it.
func (p *Program) DataUses() []Ref {
	const kept = 3
	var refs []Ref
	for _, batch := range p.index().refs {
		for _, ref := range batch {
			if ref.Import == 0 && !ref.Kind.IsFlow() {
				refs = append(refs, ref)
			}
		}
	}
	slices.SortFunc(refs, func(a, b Ref) int {
		if a.To != b.To {
			return cmp.Compare(a.To, b.To)
		}
		return cmp.Or(cmp.Compare(min(b.Kind, Read), min(a.Kind, Read)), cmp.Compare(b.From, a.From))
	})
	uses, run := refs[:0], 0
	for _, ref := range refs {
		if len(uses) == 0 || uses[len(uses)-1].To != ref.To {
			uses, run = append(uses, ref), 1
		} else if run < kept && ref.Kind != Data {
			uses, run = append(uses, ref), run+1
		}
	}
	return uses
}
