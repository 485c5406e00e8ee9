package match

import (
	"math"
	"slices"
)

// Change is a respect in which a function changed.
type Change string

// The changes.
const (
	ConditionChange Change = "condition"
	CalleeChange    Change = "callee"
	StringChange    Change = "string"
	ConstantChange  Change = "constant"
	OffsetChange    Change = "offset" // of a field
	DataChange      Change = "data"   // another variable or initial value, or other contents of a table
	CodeChange      Change = "code"   // only other instructions, registers or order
)

// interest says how much each change smells of a fix. Offsets shift in every user of a structure that grew.
var interest = map[Change]float64{ConditionChange: 4, CalleeChange: 3, StringChange: 2, ConstantChange: 2, DataChange: 1, OffsetChange: 0.5, CodeChange: 0.25}

// describe says how a pair changed, and how likely that is to be a fix: most fixes add a check to a function and leave the rest.
func (c *Comparison) describe(row *Row) {
	p := c.pairing
	a, b := p.older.sketches[row.Old], p.newer.sketches[row.New]
	older, newer := &c.Old.Functions[row.Old], &c.New.Functions[row.New]
	refs := c.changedRefs(older, newer)
	note := func(change Change, seen bool) {
		if seen {
			row.Changes, row.interest = append(row.Changes, change), row.interest+interest[change]
		}
	}
	note(ConditionChange, !slices.Equal(a.Conditions, b.Conditions))
	note(CalleeChange, refs[Callee] || refs[Import])
	note(StringChange, refs[Text])
	note(ConstantChange, refs[Constant] || !slices.Equal(a.Constants, b.Constants))
	note(OffsetChange, !slices.Equal(slices.Compact(slices.Clone(a.Offsets)), slices.Compact(slices.Clone(b.Offsets))))
	note(DataChange, refs[Table] || refs[Variable] || c.editedTables(older, newer) != nil)
	note(CodeChange, row.Changes == nil)
	if len(b.Conditions) > len(a.Conditions) {
		row.interest += interest[ConditionChange]
	}
	similarity := likeness(a.tokens, b.tokens)
	row.Similarity, row.interest = min(0.99, math.Round(100*similarity)/100), row.interest*similarity
}

// changedRefs says of each kind of reference whether two functions differ in it.
func (c *Comparison) changedRefs(a, b *Function) (changed [Variable + 1]bool) {
	if sameCode(a, b) {
		for i, x := range a.Refs {
			if !c.sameRef(a, b, i) {
				changed[x.role()], changed[b.Refs[i].role()] = true, true
			}
		}
		return changed
	}
	olds, news := c.pairing.older.refsByKind(a), c.pairing.newer.refsByKind(b)
	for kind := range changed {
		changed[kind] = !slices.Equal(olds[kind], news[kind])
	}
	return changed
}

// role is the kind that a change counts under. A library's variable is no callee, and like a table is known by its Content.
func (r Ref) role() Kind {
	if r.IsData {
		return Table
	}
	return r.Kind
}

// refsByKind lists what a function refers to, each thing once, by numbers that both builds share.
func (s *side) refsByKind(f *Function) (ids [Variable + 1][]uint64) {
	for _, ref := range f.Refs {
		id := ref.Content
		switch ref.Kind {
		case Callee:
			if id = s.pairID(int32(ref.Target)); id == 0 && s.isOld {
				id = math.MaxUint64 // a removed function is no added one
			}
		case Variable:
			id = s.variableID(ref.Target)
		}
		ids[ref.role()] = append(ids[ref.role()], id)
	}
	for kind := range ids {
		slices.Sort(ids[kind])
		ids[kind] = slices.Compact(ids[kind])
	}
	return ids
}
