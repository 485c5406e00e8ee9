package annotations

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/fault"
)

// Change is what one edit does. It can be applied to any set about the same target.
type Change struct {
	Facts      []Fact // an empty value removes one
	Declared   []Declaration
	Undeclared []string
}

// Apply returns the set after a change.
func (s *Set) Apply(change Change) (*Set, error) {
	for _, name := range change.Undeclared {
		s, _ = s.Undeclare(name)
	}
	if len(change.Declared) > 0 {
		given := slices.Concat(s.Declarations(), change.Declared)
		s = s.Declare(change.Declared...)
		if err := s.requireTypesOf(given); err != nil {
			return nil, err
		}
	}
	s, err := s.With(change.Facts...)
	if err != nil {
		return nil, err
	}
	// Where the parameters live is kept only while it is needed, so that the order of edits leaves no trace.
	var needless []Fact
	for _, fact := range change.Facts {
		key := Key{Address: fact.Address, Kind: Parameters}
		needed := s.Get(Key{Address: fact.Address, Kind: Signature}) == "" && slices.ContainsFunc(s.At(fact.Address), Fact.IsParameter)
		if !needed && s.Get(key) != "" {
			needless = append(needless, Fact{Key: key})
		}
	}
	return s.With(needless...)
}

// requireTypesOf refuses to lose a type in passing, as replacing a declaration that declares several names can.
func (s *Set) requireTypesOf(given []Declaration) error {
	held := map[string]bool{}
	for _, d := range s.Declarations() {
		for _, name := range d.names {
			held[name] = true
		}
	}
	for _, d := range given {
		for i, name := range d.names {
			if isType := i < len(d.parsed.Typedefs) || strings.Contains(name, " "); isType && !held[name] {
				return fmt.Errorf("the type %.60s would be lost, since a new declaration has a name that is declared with it; declare them together, choose another name, or remove the type", name)
			}
		}
	}
	return nil
}

// Problem says why an engine cannot apply an entry.
type Problem struct {
	ID     string `json:"id"`
	Reason string `json:"reason"` // a sentence
}

type problemDetails struct {
	Problems []Problem `json:"annotation_problems"`
}

// Inapplicable is a provider's error for a request whose annotations it cannot all apply.
func Inapplicable(problems ...Problem) error {
	return fault.New(fault.ConfigurationInvalid, "The annotation %q cannot be applied: %s", problems[0].ID, problems[0].Reason).
		Remedy("Correct or remove it.").With(problemDetails{problems})
}

// ProblemsOf returns what Inapplicable was given, or nil for any other error.
func ProblemsOf(err error) []Problem {
	var details problemDetails
	if fault.Is(err, fault.ConfigurationInvalid) {
		_ = fault.From(err).Details.Decode(&details) // other details leave it empty
	}
	return details.Problems
}

// LineOf returns the line of the entry with an id, or zero if an edit has just made it.
func (s *Set) LineOf(id string) int {
	for _, entry := range s.meaning() {
		if entry.ID == id {
			return entry.line
		}
	}
	return 0
}
