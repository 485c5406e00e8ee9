package ops

import (
	"reflect"
	"slices"
	"sync"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
)

// topic is a part of the table, and has a file of its own. The order is the manual's.
type topic int

const (
	overviewTopic topic = iota
	searchTopic
	inventoryTopic
	functionTopic
	inspectTopic
	memoryTopic
	editTopic
	topics
)

var table [topics][]*row

// CompareFunctions works on two records, not on a target, so it is not in the table.
const CompareFunctions = "compare_functions"

// The examples are about the function _percent_change.
const (
	exampleName      = `"_percent_change"`
	exampleEntry     = "0x100000638"
	exampleProcedure = `{"procedure":` + exampleName + `}`
	exampleAddress   = `{"address":"` + exampleEntry + `"}`
)

// row holds an operation, and reads its parameter type only when that is needed: most commands need one.
type row struct {
	Operation
	paramsType reflect.Type
	read       sync.Once
	params     []Param
}

func (r *row) whole() Operation {
	r.read.Do(func() { r.params = paramsOf(r.paramsType) })
	op := r.Operation
	op.Params = r.params
	return op
}

// Typed is a row of the table, with the Go types of its parameters and its result.
// The result of a composed operation has its type in package workflow, and is any here.
type Typed[P, R any] struct{ row *row }

// define adds a row to the table.
func define[P, R any](in topic, op Operation) Typed[P, R] {
	op.Result = reflect.TypeFor[R]()
	if _, checked := any((*P)(nil)).(checker); checked {
		op.check = check[P]
	}
	r := &row{Operation: op, paramsType: reflect.TypeFor[P]()}
	table[in] = append(table[in], r)
	return Typed[P, R]{r}
}

// Name returns the operation's name.
func (t Typed[P, R]) Name() string { return t.row.Name }

// Capability returns what follows from the row for any provider that serves it exactly.
func (t Typed[P, R]) Capability() Capability { return t.row.Capability() }

// Decode reads normalized parameters.
func (t Typed[P, R]) Decode(parameters canon.Value) (params P, err error) {
	if err := parameters.Decode(&params); err != nil {
		return params, fault.Invalid(t.row.Name, undecodable(err))
	}
	return params, nil
}

// checker is a parameter type with a rule that no one field states.
type checker interface{ check() *fault.Issue }

func check[P any](parameters canon.Value) *fault.Issue {
	var params P
	if err := parameters.Decode(&params); err != nil {
		return new(undecodable(err))
	}
	return any(params).(checker).check()
}

func undecodable(err error) fault.Issue {
	return fault.InvalidType.Issue("", "The arguments cannot be read: %v.", err)
}

func rows(yield func(*row) bool) {
	for _, topic := range &table {
		for _, r := range topic {
			if !yield(r) {
				return
			}
		}
	}
}

// All returns the table, in the order of the manual.
func All() (all []Operation) {
	for r := range rows {
		all = append(all, r.whole())
	}
	return all
}

// Find returns the operation with the given name.
func Find(name string) (Operation, bool) {
	if r := findRow(name); r != nil {
		return r.whole(), true
	}
	return Operation{}, false
}

// FindCommand returns the operation that has a CLI command or alias of the given name.
func FindCommand(name string) (Operation, bool) {
	for r := range rows {
		if slices.Contains(r.CommandNames(), name) {
			return r.whole(), true
		}
	}
	return Operation{}, false
}

func findRow(name string) *row {
	for r := range rows {
		if r.Name == name {
			return r
		}
	}
	return nil
}
