package program

import (
	"cmp"
	"slices"
)

// Ref is a reference from an instruction or a pointer.
type Ref struct {
	From, To uint64
	Import   int32 // if set, the target in place of To
	Kind     Kind
	Indexed  bool // the instruction adds an index to To
}

// Kind says what a reference does with its target.
type Kind uint8

// The kinds. The first four equal those of [disasm.Access].
const (
	Data Kind = iota + 1
	Read
	Write
	ReadWrite
	Call
	ComputedCall // through a slot or a register
	Branch
	Jump
	ComputedJump // through a slot
	Case         // through a switch table
)

// IsFlow reports whether execution follows the reference.
func (k Kind) IsFlow() bool { return k >= Call }

// IsCall reports whether the reference is from a call instruction.
func (k Kind) IsCall() bool { return k == Call || k == ComputedCall }

// isJump reports whether the reference is from a jump or a branch.
func (k Kind) isJump() bool { return k >= Branch }

func compareTargets(a, b Ref) int {
	if a.Import != b.Import {
		return cmp.Compare(uint32(a.Import-1), uint32(b.Import-1)) // imports come first
	}
	return cmp.Compare(a.To, b.To)
}

// compareFlowFirst orders references by source, and puts first the one that execution follows.
func compareFlowFirst(a, b Ref) int {
	return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(b.Kind, a.Kind), compareTargets(a, b))
}

// sortRefs orders references by source, then target, and drops repeats.
func sortRefs(refs []Ref) []Ref {
	slices.SortFunc(refs, func(a, b Ref) int {
		return cmp.Or(cmp.Compare(a.From, b.From), compareTargets(a, b), cmp.Compare(a.Kind, b.Kind))
	})
	return slices.Compact(refs)
}
