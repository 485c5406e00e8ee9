// Package ops is the table of operations. CLI commands, MCP tools, validation,
// cacheability and the reference page all come from it.
package ops

import (
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
)

// Operation is one row of the table.
type Operation struct {
	Name    string
	Summary string // one line
	Use     string // when to choose it, and what it returns
	Params  []Param
	Example string // valid parameters, as JSON, for fixtures/ledger-arm64-O1

	// Commands are CLI names that come before the hyphenated Name.
	Commands []string
	// Parts are the provider operations that a composed operation is built from.
	Parts []string
	// Revision is the version of a composed operation's logic, for its profile.
	Revision int

	Mutates  bool // edits the analysis
	Lists    bool // answers with an array, which may be read in pages
	Internal bool // feeds other operations, and has no MCP tool

	check func(parameters canon.Value) *fault.Issue // rules that span parameters
}

// Kind is the type of a parameter.
type Kind int

// The kinds of parameter.
const (
	Text         Kind = iota // a string that is not empty
	OptionalText             // a string that may be empty
	Address                  // what result.ParseAddress reads
	Bool
	Int
	TextList
	NameMap // address to name
	JSON    // any value; its user checks it
)

// Param describes one parameter of an operation.
type Param struct {
	Name     string
	Kind     Kind
	Help     string
	Required bool
	Place    Place
	// Cursor marks an address that a provider with a cursor may do without.
	Cursor   bool
	Default  string // JSON, filled in before hashing
	Enum     []string
	Min, Max int64
}

// All returns the table, in the order of the manual. Do not modify it.
func All() []Operation { return table }

// Find returns the operation with the given name.
func Find(name string) (Operation, bool) {
	i := slices.IndexFunc(table, func(op Operation) bool { return op.Name == name })
	if i < 0 {
		return Operation{}, false
	}
	return table[i], true
}

// FindCommand returns the operation that has a CLI command or alias of the given name.
func FindCommand(name string) (Operation, bool) {
	i := slices.IndexFunc(table, func(op Operation) bool { return slices.Contains(op.CommandNames(), name) })
	if i < 0 {
		return Operation{}, false
	}
	return table[i], true
}

// Composed reports whether rea builds the answer from other operations.
func (op Operation) Composed() bool { return len(op.Parts) > 0 }

// CommandNames returns the operation's CLI command, then its aliases.
func (op Operation) CommandNames() []string {
	return append(slices.Clone(op.Commands), strings.ReplaceAll(op.Name, "_", "-"))
}

// Param returns the parameter with the given name.
func (op Operation) Param(name string) (Param, bool) {
	i := slices.IndexFunc(op.Params, func(p Param) bool { return p.Name == name })
	if i < 0 {
		return Param{}, false
	}
	return op.Params[i], true
}

// Positional reports whether the CLI takes the parameter as an argument after the path.
func (p Param) Positional() bool { return p.Required || p.Cursor || p.Kind == TextList }

// Flag returns the name of the parameter's CLI flag.
func (p Param) Flag() string { return strings.ReplaceAll(p.Name, "_", "-") }

// Words spells a value of the parameter as arguments of a command. An absent value has none.
func (p Param) Words(value canon.Value) (words []string) {
	switch {
	case value == nil:
	case p.Kind == TextList:
		for _, element := range value.Elements() {
			words = append(words, element.Text())
		}
	case p.Kind == NameMap:
		for address, name := range value.Members() {
			words = append(words, address+"="+name.Text())
		}
	case value.IsString():
		words = []string{value.Text()}
	default:
		words = []string{value.String()}
	}
	return words
}
