package program

import (
	"cmp"
	"slices"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
)

// Parts returns the bounds of a function's code, ascending.
func (f *Function) Parts() []Range { return f.parts }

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

// OnlyCalls returns the function that f calls with its first instruction, if that never returns; otherwise nil.
// A compiler splits many such calls off as cold.
func (p *Program) OnlyCalls(f *Function) *Function {
	in := p.InstAt(f.Entry)
	if in.Flow != disasm.Call || in.Via != disasm.Direct {
		return nil
	}
	callee := p.FunctionAt(in.Target)
	if returns, _ := p.Exit(callee); returns || callee == f {
		return nil
	}
	return callee
}
