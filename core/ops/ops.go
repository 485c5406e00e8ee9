package ops

import (
	"reflect"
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

	// In the table, these two come from the row's types.
	Params []Param
	Result reflect.Type

	Example string // valid parameters, as JSON, for fixtures/ledger-arm64-O1
	Expect  string // text that any provider's result for the example holds

	// Parts are the provider operations that a composed operation is built from.
	Parts []string
	// Revision is the version of a composed operation's logic, for its profile.
	Revision int

	Mutates    bool // edits the analysis
	Stateful   bool // depends on more than the target, so is never cached
	Costly     bool // is worth keeping even when it was only asked as a part
	Decompiles bool // may take longer than a client waits, so it goes on for a while after a cancellation
	Lists      bool // answers with an array, which may be read in pages

	// Short is the command that people type. It is ours alone, so another rea may lack it.
	Short string
	// Commands are further CLI names, which come before the hyphenated Name.
	Commands []string
	Group    Group

	Internal bool // feeds other operations, and has no MCP tool

	// Sweep is what a conformance baseline asks. It has no composed operation, since a replay builds those again.
	Sweep []Question

	check func(parameters canon.Value) *fault.Issue // rules that span parameters
}

// Group is the heading under which the CLI's help lists a command.
type Group int

// The groups.
const (
	DetailGroup Group = iota
	MainGroup
	CommonGroup
	EditGroup
)

// Composed reports whether rea builds the answer from other operations.
func (op Operation) Composed() bool { return len(op.Parts) > 0 }

// CommandNames returns the operation's CLI command, then its aliases.
func (op Operation) CommandNames() []string {
	if op.Short == "" {
		return op.PortableCommands()
	}
	return append([]string{op.Short}, op.PortableCommands()...)
}

// PortableCommands returns the names of the command without its short one, for a rea of any release.
func (op Operation) PortableCommands() []string {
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

// FollowsCursor reports whether a call with these parameters leaves its address to the provider's cursor.
func (op Operation) FollowsCursor(parameters canon.Value) bool {
	return slices.ContainsFunc(op.Params, func(p Param) bool { return p.Cursor && parameters.Get(p.Name) == nil })
}
