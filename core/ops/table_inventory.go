package ops

import (
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
)

// ListProcedures is the name of [ListProceduresOp].
const ListProcedures = "list_procedures"

// ListProceduresOp is the row of list_procedures.
var ListProceduresOp = define[DocumentParams, []result.ProcedureRow](inventoryTopic, Operation{
	Name: ListProcedures, Short: "functions", Costly: true, Group: MainGroup, Lists: true,
	Summary: "List all functions, including imports and linker stubs",
	Use:     "Use it to survey a small binary. On a large one, search_procedures gives a shorter reply.",
	Example: `{}`,
	Expect:  exampleName,
})

// ListImports is the name of [ListImportsOp].
const ListImports = "list_imports"

// ListImportsOp is the row of list_imports.
var ListImportsOp = define[DocumentParams, []result.LinkageRow](inventoryTopic, Operation{
	Name: ListImports, Short: "imports", Group: CommonGroup, Lists: true,
	Summary: "List the imported functions and variables, and how many callers each has",
	Use:     "Use it to learn what a binary can do. procedure_callers takes an import's name, and gives the functions that call it.",
	Example: `{}`,
	Expect:  `"value":"_puts"`,
	Sweep:   []Question{{About: Binary}},
})

// ListExports is the name of [ListExportsOp].
const ListExports = "list_exports"

// ListExportsOp is the row of list_exports.
var ListExportsOp = define[DocumentParams, []result.LinkageRow](inventoryTopic, Operation{
	Name: ListExports, Short: "exports", Group: CommonGroup, Lists: true,
	Summary: "List the exported functions and variables, and how many callers each has",
	Use:     "Use it to find a library's public interface.",
	Example: `{}`,
	Expect:  exampleName,
	Sweep:   []Question{{About: Binary}},
})

// ListStrings is the name of [ListStringsOp].
const ListStrings = "list_strings"

// ListStringsOp is the row of list_strings.
var ListStringsOp = define[StringsParams, []result.StringRow](inventoryTopic, Operation{
	Name: ListStrings, Short: "strings", Group: CommonGroup, Lists: true,
	Summary: "List the strings that the analysis found",
	Use:     "Use it to survey a small binary, or to read the string at an address.",
	Example: `{}`,
	Expect:  `"excellent"`,
	Sweep:   []Question{{About: Binary}},
})

// StringsParams may narrow the list of strings.
type StringsParams struct {
	Address string `json:"address,omitzero" place:"address" help:"Only the rows at exactly this address"`
	DocumentParams
}

// ListNames is the name of [ListNamesOp].
const ListNames = "list_names"

// ListNamesOp is the row of list_names.
var ListNamesOp = define[NamesParams, []result.NameRow](inventoryTopic, Operation{
	Name: ListNames, Short: "symbols", Group: CommonGroup, Lists: true,
	Summary: "List all symbols, including generated labels",
	Use:     "Use it to find globals, or every name at an address.",
	Example: `{}`,
	Expect:  exampleName,
	Sweep:   []Question{{About: Binary}},
})

// NamesParams may narrow the list of names.
type NamesParams struct {
	Address string `json:"address,omitzero" place:"address" help:"Only the rows at exactly this address"`
	Name    string `json:"name,omitzero" help:"Only the rows with exactly this name"`
	DocumentParams
}

func (p NamesParams) check() *fault.Issue {
	if p.Name != "" && p.Address != "" {
		return new(fault.InvalidValue.Issue("", "Give at most one of the arguments name and address."))
	}
	return nil
}

// ListSegments is the name of [ListSegmentsOp].
const ListSegments = "list_segments"

// ListSegmentsOp is the row of list_segments.
var ListSegmentsOp = define[DocumentParams, []result.Segment](inventoryTopic, Operation{
	Name: ListSegments, Short: "segments", Group: CommonGroup, Lists: true,
	Summary: "List memory blocks with their permissions",
	Use:     "Use it to tell code from constants and writable data. A block's end is the first address after it.",
	Example: `{}`,
	Expect:  `"executable":true`,
	Sweep:   []Question{{About: Binary}},
})

// ListDocuments is the name of [ListDocumentsOp].
const ListDocuments = "list_documents"

// ListDocumentsOp is the row of list_documents.
var ListDocumentsOp = define[NoParams, []string](inventoryTopic, Operation{
	Name: ListDocuments, Lists: true, Stateful: true,
	Summary: "List the programs, or documents, that the provider holds",
	Use:     "You need it only for a provider that holds several. It is never cached.",
	Example: `{}`,
	Expect:  `"`,
	Sweep:   []Question{{About: Binary}},
})

// ReadInventorySummary is the name of [ReadInventorySummaryOp].
const ReadInventorySummary = "read_binary_inventory_summary"

// ReadInventorySummaryOp is the row of read_binary_inventory_summary.
var ReadInventorySummaryOp = define[NoParams, result.InventorySummary](inventoryTopic, Operation{
	Name: ReadInventorySummary, Internal: true,
	Summary: "Read the segments and counts behind an overview",
	Use:     "binary_overview is built from it.",
	Example: `{}`,
	Expect:  `"executable":true`,
	Sweep:   []Question{{About: Binary}},
})
