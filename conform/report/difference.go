package report

import "github.com/rea-conform/rea/conform/diff"

type (
	// Difference is one place in which two answers differ.
	Difference = diff.Difference
	// Kind says how much a difference means.
	Kind = diff.Kind
)

// The kinds of difference.
const (
	Observation = diff.Observation
	Renumbering = diff.Renumbering
	Prose       = diff.Prose
)
