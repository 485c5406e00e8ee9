package ops

// Operations that providers answer.
const (
	ListProcedures             = "list_procedures"
	ListStrings                = "list_strings"
	ListNames                  = "list_names"
	ListImports                = "list_imports"
	ListExports                = "list_exports"
	FindUses                   = "find_uses"
	ListDocuments              = "list_documents"
	ListSegments               = "list_segments"
	SearchStrings              = "search_strings"
	SearchProcedures           = "search_procedures"
	AddressName                = "address_name"
	ProcedureAddress           = "procedure_address"
	ResolveContainingProcedure = "resolve_containing_procedure"
	Xrefs                      = "xrefs"
	ReadBytes                  = "read_bytes"
	AddressToFileOffset        = "address_to_file_offset"
	SearchBytes                = "search_bytes"
	ReadInventorySummary       = "read_binary_inventory_summary"
	InspectLoadImage           = "inspect_native_load_image"
	ProcedureAssembly          = "procedure_assembly"
	ReadFunctionInstructions   = "read_function_instructions"
	ProcedurePseudoCode        = "procedure_pseudo_code"
	ProcedureInfo              = "procedure_info"
	ProcedureCallers           = "procedure_callers"
	ProcedureCallees           = "procedure_callees"
	ProcedureReferences        = "procedure_references"
	AnalyzeFunction            = "analyze_function"
	InspectInstruction         = "inspect_native_instruction"
	ResolveCallTargets         = "resolve_native_call_targets"
	InspectDataType            = "inspect_native_data_type"
	AnnotateFunction           = "annotate_native_function"
	SetAddressName             = "set_address_name"
	SetAddressesNames          = "set_addresses_names"
)

// Operations that rea composes from those above.
const (
	BinaryOverview  = "binary_overview"
	BatchDecompile  = "batch_decompile"
	GetCallGraph    = "get_call_graph"
	TraceCallPath   = "trace_call_path"
	FindXrefsToName = "find_xrefs_to_name"
	TraceFeature    = "trace_feature"
	InspectAPI      = "inspect_native_api"
)

// CompareFunctions works on two records, not on a target, so it is not in the table.
const CompareFunctions = "compare_functions"
