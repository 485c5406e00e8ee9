package ops

import "reflect"

// CompareBinaries is the name of [CompareBinariesOp].
const CompareBinaries = "compare_binaries"

// CompareBinariesOp is about two targets, so it is not in the table.
func CompareBinariesOp() Operation {
	return Operation{
		Name: CompareBinaries, Lists: true, Params: paramsOf(reflect.TypeFor[CompareParams]()),
		Summary: "List the functions that changed between two open builds, the likeliest fix first",
		Use:     "It needs no symbols and waits for no analysis. Code that only moved counts as unchanged. To see the diff of one function, give function.",
		Example: `{"old":"t01b5d0","new":"t7c3e91"}`,
	}
}

// CompareParams choose two targets, and the pairs whose code is compared.
type CompareParams struct {
	Old      string `json:"old" help:"The target handle of the older build"`
	New      string `json:"new" help:"The target handle of the newer build"`
	Function string `json:"function,omitzero" help:"Only this function, with a diff of its code: a name or entry address in either build"`
	All      bool   `json:"all" default:"false" help:"Add a diff of the code of every changed function"`
}
