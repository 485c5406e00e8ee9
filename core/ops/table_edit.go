package ops

import (
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
)

// AnnotateFunction is the name of [AnnotateFunctionOp].
const AnnotateFunction = "annotate_native_function"

// AnnotateFunctionOp is the row of annotate_native_function.
var AnnotateFunctionOp = define[AnnotateParams, result.Annotation](editTopic, Operation{
	Name: AnnotateFunction, Group: EditGroup, Mutates: true, Impact: Destroys,
	Summary: "Rename or comment a function",
	Use:     "Use it to keep what you learn: callers then show the new name." + editNote,
	Example: `{"procedure":"_grade","name":"letter_grade"}`,
})

// AnnotateParams say what to change about a function. A nil comment stays as it is.
type AnnotateParams struct {
	FunctionParams
	Name          string  `json:"name,omitzero" help:"New name"`
	Comment       *string `json:"comment,omitzero" help:"Comment above the entry; empty clears it"`
	InlineComment *string `json:"inline_comment,omitzero" help:"Comment beside the entry; empty clears it"`
}

func (p AnnotateParams) check() *fault.Issue {
	if p.Name == "" && p.Comment == nil && p.InlineComment == nil {
		return new(fault.MissingArgument.Issue("", "Give at least one of the arguments name, comment and inline_comment."))
	}
	return nil
}

// SetAddressName is the name of [SetAddressNameOp].
const SetAddressName = "set_address_name"

// SetAddressNameOp is the row of set_address_name.
var SetAddressNameOp = define[SetNameParams, bool](editTopic, Operation{
	Name: SetAddressName, Group: EditGroup, Mutates: true, Impact: Destroys,
	Summary: "Name an address",
	Use:     "Use it for a global or a label; at a function's entry it renames the function." + editNote,
	Example: `{"address":"` + exampleEntry + `","name":"growth"}`,
})

// SetNameParams give one address a name.
type SetNameParams struct {
	Address string `json:"address" place:"resolved" help:"Address, or the name that it has now"`
	Name    string `json:"name" help:"New name"`
	DocumentParams
}

// SetAddressesNames is the name of [SetAddressesNamesOp].
const SetAddressesNames = "set_addresses_names"

// SetAddressesNamesOp is the row of set_addresses_names.
var SetAddressesNamesOp = define[SetNamesParams, map[string]bool](editTopic, Operation{
	Name: SetAddressesNames, Group: EditGroup, Mutates: true, Impact: Destroys,
	Summary: "Name several addresses",
	Use:     "Use it in place of many single calls. Each address succeeds or fails alone." + editNote,
	Example: `{"names":{"` + exampleEntry + `":"growth"}}`,
})

// SetNamesParams give several addresses names.
type SetNamesParams struct {
	Names map[string]string `json:"names" place:"resolved" help:"New name for each address"`
	DocumentParams
}

const editNote = " The edit never touches the file and ends when the target is closed; until then the cache and snapshots are off."
