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

// The subjects. A Sweep takes the first three, and a Census all but EachFirstCall.
const (
	Binary          Subject = iota // asked once
	EachFunction                   // by its entry address
	EachFirstCall                  // the first call instruction of each function
	EachName                       // in list_names
	EachAddress                    // of a segment, a string, a name or a function
	EachInstruction                // of every function
)

// CensusQuestions returns the operation's Census, or else its Sweep.
func (op Operation) CensusQuestions() []Question {
	if op.Census != nil {
		return op.Census
	}
	return op.Sweep
}

// Ask returns the parameters of a question. Its subject, an address or a name, fills the first positional one.
func (op Operation) Ask(question Question, subject string) canon.Value {
	parameters := canon.Value(cmp.Or(question.With, "{}"))
	if i := slices.IndexFunc(op.Params, Param.Positional); i >= 0 && question.About != Binary {
		return parameters.With(op.Params[i].Name, canon.Quote(subject))
	}
	return parameters
}
