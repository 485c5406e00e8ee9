package ops

import (
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
)

// SearchPseudocode is the name of [SearchPseudocodeOp].
const SearchPseudocode = "search_pseudocode"

// SearchPseudocodeOp is the row of search_pseudocode.
var SearchPseudocodeOp = define[CodeSearchParams, any](searchTopic, Operation{
	Name: SearchPseudocode, Lists: true,
	Parts: []string{ProcedurePseudoCode, ListProcedures, ProcedureAddress}, Revision: 1,
	Summary: "Search the pseudocode of every function",
	Use:     "Use it to find a constant, a call or an idiom. The first search is slow, because it decompiles everything. Later ones reuse that work, even after a cancellation.",
	Example: `{"pattern":"100"}`,
})

// CodeSearchParams give a pattern for lines of code.
type CodeSearchParams struct {
	Pattern string `json:"pattern" help:"Text to find within a line"`
	Mode    string `json:"mode" enum:"literal,regex" default:"literal" help:"How to read the pattern"`
	CaseParams
	Context int `json:"context" default:"1" min:"0" max:"20" help:"Lines to give before and after each match"`
}

func (p CodeSearchParams) check() *fault.Issue {
	if _, err := lookup.TextMatcher(p.Pattern, p.Mode == "regex", true); err != nil {
		return new(fault.InvalidFormat.Issue("pattern", "The argument pattern takes a regular expression in Go's syntax in regex mode: %.200v.", err))
	}
	return nil
}
