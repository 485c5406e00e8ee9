package diff

import "github.com/rea-conform/rea/core/canon"

// Kind says how much a difference means.
type Kind string

// The kinds of difference.
const (
	Observation Kind = "observation"
	Renumbering Kind = "renumbering" // an observation in which only variables or p-code temporaries are renumbered
	Prose       Kind = "prose"
)

// Difference is one place in which two answers differ.
type Difference struct {
	Path  string `json:"path"`  // such as $.result.callees[2].name
	Field string `json:"field"` // the path without its indexes: result.callees[].name
	Kind  Kind   `json:"kind"`
	// Old and New are nil on a side that lacks the value, and when Lines is set.
	Old canon.Value `json:"old,omitzero"`
	New canon.Value `json:"new,omitzero"`
	// Lines holds the hunks of a unified diff, for text of several lines.
	Lines string `json:"lines,omitzero"`
	// Moved marks an element that is out of its old order. Old and New are then its indexes.
	Moved bool `json:"moved,omitzero"`
	// More counts further differences in this field of this case, which are not listed.
	More int `json:"more,omitzero"`
	// About holds the addresses that this difference and those in More describe, such as
	// a caller's entry or a reference's source. It is empty unless each of them has one.
	About []string `json:"about,omitzero"`
}
