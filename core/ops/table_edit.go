package ops

import (
	"cmp"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
)

// AnnotateFunction is the name of [AnnotateFunctionOp].
const AnnotateFunction = "annotate_native_function"

// AnnotateFunctionOp is the row of annotate_native_function.
var AnnotateFunctionOp = define[AnnotateParams, result.Annotation](editTopic, Operation{
	Name: AnnotateFunction, Short: "annotate-function", Group: MainGroup, Mutates: true,
	Summary: "Set a function's name, prototype or comments",
	Use:     "The pseudocode of its callers then shows the new name and types." + removalNote + editNote,
	Example: `{"procedure":"_grade","name":"letter_grade"}`,
})

// AnnotateParams say what to change about a function. In every edit, nil leaves an annotation as it is, and empty text removes it.
type AnnotateParams struct {
	FunctionParams
	Name          *string `json:"name,omitzero" help:"New name"`
	Signature     *string `json:"signature,omitzero" help:"C prototype, such as int check(char *key)"`
	Comment       *string `json:"comment,omitzero" help:"Comment above the function"`
	InlineComment *string `json:"inline_comment,omitzero" help:"Comment beside its first instruction"`
}

func (p AnnotateParams) check() *fault.Issue {
	return needOne("name, signature, comment and inline_comment", p.Name, p.Signature, p.Comment, p.InlineComment)
}

func needOne(names string, values ...*string) *fault.Issue {
	if cmp.Or(values...) == nil {
		return new(fault.MissingArgument.Issue("", "Give at least one of the arguments %s.", names))
	}
	return nil
}

// AnnotateVariable is the name of [AnnotateVariableOp].
const AnnotateVariable = "annotate_native_variable"

// AnnotateVariableOp is the row of annotate_native_variable.
var AnnotateVariableOp = define[VariableParams, result.Edit](editTopic, Operation{
	Name: AnnotateVariable, Short: "annotate-variable", Group: EditGroup, Mutates: true,
	Summary: "Rename or retype a variable of a function",
	Use:     "Use it on a parameter, local or global." + removalNote + editNote,
	Example: `{"procedure":` + exampleName + `,"variable":"param_1","name":"before"}`,
})

// VariableParams say what to change about a variable.
type VariableParams struct {
	FunctionParams
	Variable string  `json:"variable" help:"Its name in the pseudocode now, such as iVar1"`
	Name     *string `json:"name,omitzero" help:"New name"`
	Type     *string `json:"type,omitzero" help:"C type, such as struct node *"`
}

func (p VariableParams) check() *fault.Issue { return needOne("name and type", p.Name, p.Type) }

// AnnotateAddress is the name of [AnnotateAddressOp].
const AnnotateAddress = "annotate_native_address"

// AnnotateAddressOp is the row of annotate_native_address.
var AnnotateAddressOp = define[AnnotateAddressParams, result.Edit](editTopic, Operation{
	Name: AnnotateAddress, Short: "annotate-address", Group: EditGroup, Mutates: true,
	Summary: "Give an address a name, a type or a comment",
	Use:     "Use it for a global, or to comment an instruction." + removalNote + editNote,
	Example: `{"address":"` + exampleEntry + `","comment":"Zero has no percentage."}`,
})

// AnnotateAddressParams say what to change about an address.
type AnnotateAddressParams struct {
	Address string  `json:"address" place:"resolved" help:"Address, or the name that it has now"`
	Name    *string `json:"name,omitzero" help:"New name"`
	Type    *string `json:"type,omitzero" help:"C type of the data there, such as int[16]"`
	Comment *string `json:"comment,omitzero" help:"Comment for that place in the pseudocode"`
}

func (p AnnotateAddressParams) check() *fault.Issue {
	return needOne("name, type and comment", p.Name, p.Type, p.Comment)
}

// DefineDataTypes is the name of [DefineDataTypesOp].
const DefineDataTypes = "define_native_data_types"

// DefineDataTypesOp is the row of define_native_data_types.
var DefineDataTypesOp = define[DefineParams, result.Definition](editTopic, Operation{
	Name: DefineDataTypes, Short: "define-types", Group: EditGroup, Mutates: true,
	Summary: "Define structs, unions, enums and typedefs in C",
	Use:     "Use it before you use a type in an annotation. It replaces a type of the same name." + editNote,
	Example: `{"declarations":"struct period { int before, after; };"}`,
})

// DefineParams add types, or remove one.
type DefineParams struct {
	Declarations string `json:"declarations,omitzero" help:"C declarations"`
	Remove       string `json:"remove,omitzero" help:"Types to remove, separated by commas"`
}

func (p DefineParams) check() *fault.Issue {
	if p == (DefineParams{}) {
		return needOne("declarations and remove")
	}
	return nil
}

// ListDataTypes is the name of [ListDataTypesOp].
const ListDataTypes = "list_native_data_types"

// ListDataTypesOp is the row of list_native_data_types.
var ListDataTypesOp = define[NoParams, []result.DataTypeRow](editTopic, Operation{
	Name: ListDataTypes, Short: "types", Group: CommonGroup, Lists: true,
	Summary: "List the structs, unions, enums and typedefs",
	Use:     "Use it to see which types an annotation can name.",
	Example: `{}`,
	Expect:  `[`,
	Sweep:   []Question{{About: Binary}},
})

// ListVariables is the name of [ListVariablesOp].
const ListVariables = "list_native_variables"

// ListVariablesOp is the row of list_native_variables.
var ListVariablesOp = define[FunctionParams, result.Variables](editTopic, Operation{
	Name: ListVariables, Short: "variables", Internal: true,
	Summary: "List a function's variables, and where each is stored",
	Use:     "Use it when you write an annotations file by hand. That file identifies a variable by its place, such as param_1 or local_18.",
	Example: exampleProcedure,
	Expect:  `"place":"param_2"`,
	Sweep:   []Question{{About: EachFunction}},
})

// SetAddressName is the name of [SetAddressNameOp].
const SetAddressName = "set_address_name"

// SetAddressNameOp is the row of set_address_name.
var SetAddressNameOp = define[SetNameParams, bool](editTopic, Operation{
	Name: SetAddressName, Short: "rename", Group: EditGroup, Mutates: true,
	Summary: "Rename a function, a global or a label",
	Use:     "It changes the name alone." + editNote,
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
	Name: SetAddressesNames, Group: EditGroup, Mutates: true,
	Summary: "Name several addresses",
	Use:     "Use it in place of many single calls. Each address succeeds or fails alone." + editNote,
	Example: `{"names":{"` + exampleEntry + `":"growth"}}`,
})

// SetNamesParams give several addresses names.
type SetNamesParams struct {
	Names map[string]string `json:"names" place:"resolved" help:"New name for each address"`
	DocumentParams
}

const editNote = " Without an annotations file, the edit applies until the target is closed."

const removalNote = " An empty value removes that annotation."
