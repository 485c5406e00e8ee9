package program

import (
	"cmp"
	"slices"
)

// DataStarts lists, in ascending order, the addresses outside code that a reference leads to or a symbol names.
func (p *Program) DataStarts() (starts []uint64) {
	for _, batch := range p.index().refs {
		last := uint64(0)
		for _, ref := range batch {
			if ref.Import == 0 && !ref.Kind.IsFlow() && ref.To != last {
				starts, last = append(starts, ref.To), ref.To
			}
		}
	}
	for _, s := range p.Symbols {
		if !s.Function {
			starts = append(starts, s.Addr)
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

// DataUses returns, by target, a few references to each address that is read, written or taken:
// the last that read just that address, or else any one, which then has the kind Data.
func (p *Program) DataUses() []Ref {
	const kept = 3
	var refs []Ref
	for _, batch := range p.index().refs {
		for _, ref := range batch {
			if ref.Import != 0 || ref.Kind.IsFlow() {
				continue
			}
			if ref.Indexed || ref.Kind != Read {
				ref.Kind = Data
			}
			refs = append(refs, ref)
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
