package report

import (
	"cmp"
	"iter"
	"slices"

	"github.com/rea-conform/rea/core/result"
)

// Binary is the part of a report that is about one target.
type Binary struct {
	Name   string `json:"name"`   // the group of its cases
	Target string `json:"target"` // SHA-256
	// OldFunctions and NewFunctions count each side's functions. They are 0 where no list of them is known.
	OldFunctions int `json:"old_functions"`
	NewFunctions int `json:"new_functions"`

	functions []Function
	cases     packedCases
}

// Function says what the two sides know about a function whose answers differ.
type Function struct {
	// Address is its entry. It is empty if questions only ever name the function.
	Address string `json:"address,omitzero"`
	Name    string `json:"name,omitzero"`
	OldName string `json:"old_name,omitzero"` // if it was renamed
	// OldBody and NewBody are empty on a side that lacks the function, or does not say where its code is.
	OldBody []result.Range `json:"old_body,omitempty"`
	NewBody []result.Range `json:"new_body,omitempty"`
	// Fate is set if only one side has the function: to Merged, Vanished, Split or Appeared.
	Fate Change `json:"fate,omitzero"`
	// Holder is the function that has its code on the other side, if it is Merged or Split.
	Holder result.ProcedureRef `json:"holder,omitzero"`
	// HolderUnknown means that it Vanished, and that the new side does not say where every function's code is.
	HolderUnknown bool `json:"holder_unknown,omitzero"`
}

// Change is a way in which a function differs.
type Change string

// The changes.
const (
	Pseudocode   Change = "pseudocode"
	Extent       Change = "extent"
	Merged       Change = "merged"   // its code belongs to another function now
	Vanished     Change = "vanished" // no function holds its code now
	Split        Change = "split"    // it is new, and its code belonged to another function
	Appeared     Change = "appeared" // it is new, and no function held its code
	Renamed      Change = "renamed"
	OtherAnswers Change = "other"       // none of the above explains a difference
	Renumbered   Change = "renumbered"  // nothing but the numbers of variables or p-code operations
	Consequence  Change = "consequence" // nothing but what its answers say about functions that changed
)

// changes lists every change in the order of a report.
var changes = []Change{Pseudocode, Extent, Merged, Vanished, Split, Appeared, Renamed, OtherAnswers, Renumbered, Consequence}

// key is what a Case calls the function.
func (f Function) key() string { return cmp.Or(f.Address, f.Name) }

// Add appends a case.
func (b *Binary) Add(c Case) { b.cases.add(c) }

// Len returns the number of cases.
func (b *Binary) Len() int { return b.cases.total }

// Finish follows the last Add. Functions are those that a case differs about; their order does not matter.
func (b *Binary) Finish(functions []Function) {
	b.cases.seal()
	slices.SortStableFunc(functions, func(x, y Function) int { return result.CompareAddresses(x.key(), y.key()) })
	b.functions = slices.CompactFunc(functions, func(x, y Function) bool { return x.key() == y.key() })
}

// Functions returns what Finish was given, in the order of addresses.
func (b *Binary) Functions() []Function { return b.functions }

// Cases yields the cases in the order in which they were added.
func (b *Binary) Cases() iter.Seq[Case] {
	return func(yield func(Case) bool) {
		for _, c := range b.cases.walk(0, false) {
			if !yield(c) {
				return
			}
		}
	}
}
