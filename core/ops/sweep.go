package ops

import (
	"cmp"
	"slices"

	"github.com/rea-conform/rea/core/canon"
)

// Question is one way in which a sweep asks an operation.
type Question struct {
	About Subject
	With  string // the other parameters, as canonical JSON
}

// Subject is what a sweep asks a question about.
type Subject int

// The subjects.
const (
	Binary        Subject = iota // asked once
	EachFunction                 // by its entry address
	EachFirstCall                // the first call instruction of each function
)

// Ask returns the parameters of a question. Its subject, an address, fills the first positional one.
func (op Operation) Ask(question Question, subject string) canon.Value {
	parameters := canon.Value(cmp.Or(question.With, "{}"))
	if i := slices.IndexFunc(op.Params, Param.Positional); i >= 0 && question.About != Binary {
		return parameters.With(op.Params[i].Name, canon.Quote(subject))
	}
	return parameters
}
