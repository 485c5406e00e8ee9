package ops

import (
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
)

// BinaryOverview is the name of [BinaryOverviewOp].
const BinaryOverview = "binary_overview"

// BinaryOverviewOp is the row of binary_overview.
var BinaryOverviewOp = define[NoParams, any](overviewTopic, Operation{
	Name: BinaryOverview, Commands: []string{"analyze", "inspect"}, Group: MainGroup,
	Parts: []string{ReadInventorySummary}, Revision: 4,
	Summary: "Summarise a binary: its segments, and how many functions and strings it has",
	Use:     "Start here on an unfamiliar binary.",
	Example: `{}`,
})

// AnalyzeFunction is the name of [AnalyzeFunctionOp].
const AnalyzeFunction = "analyze_function"

// AnalyzeFunctionOp is the row of analyze_function.
var AnalyzeFunctionOp = define[FunctionParams, result.Dossier](overviewTopic, Operation{
	Name: AnalyzeFunction, Costly: true, Decompiles: true, Commands: []string{"function"}, Group: MainGroup,
	Summary: "Show a function's pseudocode, callers, callees and strings",
	Use:     "Use it to understand a function. The full record, called a dossier, is large: it adds assembly, basic blocks, references, types and data flow.",
	Example: exampleProcedure,
	Expect:  exampleEntry + ": ",
	Sweep:   []Question{{About: EachFunction}},
})

// ProcedurePseudoCode is the name of [ProcedurePseudoCodeOp].
const ProcedurePseudoCode = "procedure_pseudo_code"

// ProcedurePseudoCodeOp is the row of procedure_pseudo_code.
var ProcedurePseudoCodeOp = define[PseudoCodeParams, *string](overviewTopic, Operation{
	Name: ProcedurePseudoCode, Costly: true, Decompiles: true, Commands: []string{"decompile"}, Group: MainGroup,
	Summary: "Decompile one function to C",
	Use:     "Use it when the pseudocode is all you need. An import has no code, so its result is null.",
	Example: exampleProcedure,
	Expect:  "percent_change",
	Sweep:   []Question{{About: EachFunction}},
})

// PseudoCodeParams choose a function, perhaps by its place in the file.
type PseudoCodeParams struct {
	Procedure string `json:"procedure" place:"any" help:"Function name, an address in the function, or file-offset:0x<hex>"`
	DocumentParams
}

// BatchDecompile is the name of [BatchDecompileOp].
const BatchDecompile = "batch_decompile"

// BatchDecompileOp is the row of batch_decompile.
var BatchDecompileOp = define[BatchParams, any](overviewTopic, Operation{
	Name:  BatchDecompile,
	Parts: []string{ProcedurePseudoCode, ResolveContainingProcedure, ProcedureAddress}, Revision: 4,
	Summary: "Decompile several functions in parallel",
	Use:     "Use it in place of many single calls. If one function fails, its item holds the error, and the others are still decompiled.",
	Example: `{"addresses":["_grade","_total"]}`,
})

// BatchParams choose several functions.
type BatchParams struct {
	Addresses []string `json:"addresses" place:"any" help:"Function names or addresses"`
}

func (p BatchParams) check() *fault.Issue {
	if len(p.Addresses) == 0 {
		return new(fault.InvalidValue.Issue("addresses", "The argument addresses takes at least one function."))
	}
	return nil
}
