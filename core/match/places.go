package match

import (
	"math"

	"github.com/rea-conform/rea/internal/core/pseudocode"
)

// Align respells the new code of a pair with the names that the decompiler made up for the old, so that the two differ only where the code does.
func (c *Comparison) Align(row Row, before, after string) string {
	return pseudocode.Align(before, after, c.places(row)).Code(after)
}

// places tells what the comparison knows of the addresses in a pair's code.
func (c *Comparison) places(row Row) pseudocode.Places {
	olds, news := dataOf(&c.Old.Functions[row.Old]), dataOf(&c.New.Functions[row.New])
	p := c.pairing
	return pseudocode.Places{
		Old: c.Old.spanOf(row.Old), New: c.New.spanOf(row.New),
		Counterpart: func(address uint64) (uint64, bool) {
			if n, ok := c.New.FunctionAt(address); ok && p.newer.partner[n] != none {
				return c.Old.Functions[p.newer.partner[n]].Address, true
			}
			old, known := p.newer.variables[address]
			return old, known && c.moves[move{old, address}]
		},
		Differ: func(older, newer uint64) bool {
			o, isOld := c.Old.FunctionAt(older)
			if n, isNew := c.New.FunctionAt(newer); isOld && isNew {
				return !c.sameFunction(int32(o), int32(n))
			}
			x, hasOld := olds[older]
			y, hasNew := news[newer]
			switch {
			case !hasOld || !hasNew:
				return false
			case x.Kind != Variable || y.Kind != Variable:
				return !p.sameContent(x, y)
			}
			if same, judged := c.moves[move{older, newer}]; judged {
				return !same
			}
			return p.older.variableID(older) != 0 && p.newer.variableID(newer) != 0
		},
	}
}

func dataOf(f *Function) map[uint64]Ref {
	data := map[uint64]Ref{}
	for _, ref := range f.Refs {
		if ref.Kind != Callee {
			data[ref.Target] = ref
		}
	}
	return data
}

// spanOf returns the addresses from a function's entry to the next one's, within what its instructions could fill.
func (b *Build) spanOf(function int) pseudocode.Span {
	const longestInstruction = 16
	f, next := &b.Functions[function], uint64(math.MaxUint64)
	if function+1 < len(b.Functions) {
		next = b.Functions[function+1].Address
	}
	return pseudocode.Span{Start: f.Address, End: min(next, f.Address+uint64(f.Instructions)*longestInstruction)}
}
