package ops

import (
	"errors"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
)

// TraceFeature is the name of [TraceFeatureOp].
const TraceFeature = "trace_feature"

// TraceFeatureOp is the row of trace_feature.
var TraceFeatureOp = define[TraceParams, any](searchTopic, Operation{
	Name: TraceFeature, Commands: []string{"trace"}, Group: MainGroup,
	Parts: []string{SearchStrings, SearchProcedures, Xrefs, ResolveContainingProcedure}, Revision: 4,
	Summary: "Find a text in strings and function names, and the code that uses it",
	Use:     "Use it to go from an error message or a keyword to the function behind it in one step.",
	Example: `{"query":"grade"}`,
})

// TraceParams give the text to trace.
type TraceParams struct {
	Query string `json:"query" help:"Text to find in strings and function names"`
	CaseParams
}

// CaseParams say how text is matched.
type CaseParams struct {
	CaseSensitive bool `json:"case_sensitive" default:"false" help:"Match upper and lower case exactly"`
}

// SearchStrings is the name of [SearchStringsOp].
const SearchStrings = "search_strings"

// SearchStringsOp is the row of search_strings.
var SearchStringsOp = define[SearchParams, []result.Row](searchTopic, Operation{
	Name: SearchStrings, Lists: true,
	Summary: "Find strings that contain a pattern",
	Use:     "Use it to locate a message. It searches the strings that list_strings reports. To scan all memory, use search_bytes.",
	Example: `{"pattern":"total"}`,
	Expect:  `"total: %d\n"`,
	Sweep:   searchSweep,
})

// SearchParams give a pattern of text.
type SearchParams struct {
	Pattern string `json:"pattern" help:"Text to find, in any position"`
	Mode    string `json:"mode" enum:"literal,regex" default:"literal" help:"How to read the pattern"`
	CaseParams
	DocumentParams
}

// check catches the mistakes that every dialect refuses; the provider has the last word on the rest.
func (p SearchParams) check() *fault.Issue {
	if p.Mode != "regex" || strings.Count(p.Pattern, "[") > 1 { // Java nests classes
		return nil
	}
	universal := []syntax.ErrorCode{syntax.ErrMissingParen, syntax.ErrUnexpectedParen, syntax.ErrMissingBracket, syntax.ErrTrailingBackslash, syntax.ErrMissingRepeatArgument}
	var mistake *syntax.Error
	if _, err := syntax.Parse(p.Pattern, syntax.Perl); errors.As(err, &mistake) && slices.Contains(universal, mistake.Code) {
		return new(fault.InvalidFormat.Issue("pattern", "The argument pattern takes a regular expression in regex mode: %s.", mistake.Code))
	}
	return nil
}

var searchSweep = []Question{{About: Binary, With: `{"pattern":"e"}`}}

// SearchProcedures is the name of [SearchProceduresOp].
const SearchProcedures = "search_procedures"

// SearchProceduresOp is the row of search_procedures.
var SearchProceduresOp = define[SearchParams, []result.Row](searchTopic, Operation{
	Name: SearchProcedures, Lists: true,
	Summary: "Find functions whose name contains a pattern",
	Use:     "Use it when you know part of a name.",
	Example: `{"pattern":"grade"}`,
	Expect:  `"_grade_label"`,
	Sweep:   searchSweep,
})

// Xrefs is the name of [XrefsOp].
const Xrefs = "xrefs"

// XrefsOp is the row of xrefs.
var XrefsOp = define[XrefsParams, []string](searchTopic, Operation{
	Name: Xrefs, Group: MainGroup, Lists: true,
	Summary: "List the places that refer to an address or a symbol",
	Use:     "Use it to see who uses a string, a global or a function. resolve_containing_procedure names the function at each one.",
	Example: `{"address":"_percent_change"}`,
	Expect:  `"0x1000`,
	Sweep:   []Question{{About: EachFunction}},
})

// XrefsParams choose an address, which is the cursor's if it is empty.
type XrefsParams struct {
	Address string `json:"address,omitzero" place:"any" cursor:"true" help:"Address, or the name of a symbol"`
	DocumentParams
}

// FindUses is the name of [FindUsesOp].
const FindUses = "find_uses"

// FindUsesOp is the row of find_uses.
var FindUsesOp = define[UsesParams, result.Uses](searchTopic, Operation{
	Name: FindUses, Internal: true,
	Summary: "List the references to the string, import or table at an address",
	Use:     "trace_feature and find_xrefs_to_name are built from it.",
	Example: exampleAddress,
	Expect:  `"target_address":"` + exampleEntry + `"`,
	Sweep:   []Question{{About: EachFunction}},
})

// UsesParams choose the thing whose uses are wanted.
type UsesParams struct {
	Address string `json:"address" place:"any" help:"Address, or the name of a symbol"`
}

// FindXrefsToName is the name of [FindXrefsToNameOp].
const FindXrefsToName = "find_xrefs_to_name"

// FindXrefsToNameOp is the row of find_xrefs_to_name.
var FindXrefsToNameOp = define[SymbolParams, any](searchTopic, Operation{
	Name:  FindXrefsToName,
	Parts: []string{ListNames, Xrefs}, Revision: 2,
	Summary: "Look up a symbol and list the addresses that refer to it",
	Use:     "Use it when the symbol may not exist. Unlike xrefs, it gives no error for an unknown name.",
	Example: `{"name":"_percent_change"}`,
})

// SymbolParams name a symbol, which need not exist.
type SymbolParams struct {
	Name string `json:"name" help:"Name of a function, an import or another symbol"`
}

// GetCallGraph is the name of [GetCallGraphOp].
const GetCallGraph = "get_call_graph"

// GetCallGraphOp is the row of get_call_graph.
var GetCallGraphOp = define[CallGraphParams, any](searchTopic, Operation{
	Name: GetCallGraph, Short: "graph", Group: CommonGroup,
	Parts: []string{ProcedureCallees, ProcedureCallers, ProcedureAddress}, Revision: 3,
	Summary: "Show the tree of calls from or to a function",
	Use:     "Use it to map what a function reaches. It has no limit on depth. For one level, use procedure_callers or procedure_callees.",
	Example: `{"address":"_main"}`,
})

// CallGraphParams say where a walk starts.
type CallGraphParams struct {
	Address string `json:"address" place:"any" help:"Function to start from: a name or an address"`
	WalkParams
}

// WalkParams say which way a walk follows calls.
type WalkParams struct {
	Direction string `json:"direction" enum:"forward,backward" default:"forward" help:"forward follows callees, backward follows callers"`
}

// TraceCallPath is the name of [TraceCallPathOp].
const TraceCallPath = "trace_call_path"

// TraceCallPathOp is the row of trace_call_path.
var TraceCallPathOp = define[CallPathParams, any](searchTopic, Operation{
	Name: TraceCallPath, Short: "call-path", Group: CommonGroup,
	Parts: []string{ProcedureCallees, ProcedureCallers, ProcedureAddress}, Revision: 1,
	Summary: "Find a shortest chain of calls between two functions",
	Use:     "Use it to learn whether, and how, one function reaches another.",
	Example: `{"start":"_main","goal":"_percent_change"}`,
})

// CallPathParams say where a walk starts and ends.
type CallPathParams struct {
	Start string `json:"start" place:"any" help:"Function to start from: a name or an address"`
	Goal  string `json:"goal,omitzero" place:"any" help:"Function to stop at: a name or an address"`
	WalkParams
}
