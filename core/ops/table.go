package ops

// MaxReadBytes is the most that one read_bytes call returns.
const MaxReadBytes = 16 << 20

var (
	document      = Param{Name: "document", Help: "Document name; needed only if the provider holds several"}
	procedure     = Param{Name: "procedure", Place: ProviderResolves, Required: true, Help: "Function name, or an address in the function"}
	address       = Param{Name: "address", Kind: Address, Place: AddressOnly, Required: true, Help: "Address, such as 0x401000"}
	addressFilter = Param{Name: "address", Kind: Address, Place: AddressOnly, Help: "Only the rows at exactly this address"}
	caseSensitive = Param{Name: "case_sensitive", Kind: Bool, Default: "false", Help: "Tell upper case from lower"}
	walk          = Param{Name: "direction", Enum: []string{"forward", "backward"}, Default: `"forward"`, Help: "forward follows callees, backward follows callers"}
	search        = []Param{
		{Name: "pattern", Required: true, Help: "Text to find anywhere in a value"},
		{Name: "mode", Enum: []string{"literal", "regex"}, Default: `"literal"`, Help: "How to read the pattern"},
		caseSensitive, document,
	}
)

const (
	exampleProcedure = `{"procedure":"_percent_change"}`
	exampleAddress   = `{"address":"` + exampleEntry + `"}`
	exampleEntry     = "0x100000638"
)

var table = []Operation{
	{
		Name: BinaryOverview, Commands: []string{"analyze", "inspect"}, Parts: []string{ReadInventorySummary}, Revision: 4,
		Summary: "Summarise a binary: segments, and counts of functions and strings",
		Use:     "Start here on an unfamiliar binary.",
		Example: `{}`,
	},
	{
		Name: AnalyzeFunction, Commands: []string{"function"}, Params: []Param{procedure},
		Summary: "Show everything about one function",
		Use:     "Use it to understand a function: signature, pseudocode, callers, callees and strings. The full record adds assembly, blocks, references, types and value flow, and is large.",
		Example: exampleProcedure,
	},
	{
		Name: ProcedurePseudoCode, Commands: []string{"decompile"},
		Params:  []Param{{Name: "procedure", Place: ProviderResolves, Required: true, Help: "Function name, an address in the function, or file-offset:0x<hex>"}, document},
		Summary: "Decompile one function to C",
		Use:     "Use it when the pseudocode is all you need. An import has none, and gives null.",
		Example: exampleProcedure,
	},
	{
		Name: BatchDecompile, Parts: []string{ProcedurePseudoCode, ResolveContainingProcedure, ProcedureAddress}, Revision: 4, check: checkSomeFunction,
		Params:  []Param{{Name: "addresses", Place: ProviderResolves, Kind: TextList, Required: true, Help: "Function names or addresses"}},
		Summary: "Decompile several functions side by side",
		Use:     "Use it in place of many single calls. A function that fails gets an error in its item, and the rest go on.",
		Example: `{"addresses":["_grade","_total"]}`,
	},
	{
		Name: TraceFeature, Commands: []string{"trace"}, Parts: []string{SearchStrings, SearchProcedures, Xrefs, ResolveContainingProcedure}, Revision: 4,
		Params:  []Param{{Name: "query", Required: true, Help: "Text to find in strings and function names"}, caseSensitive},
		Summary: "Find text in strings and function names, and the code that uses each match",
		Use:     "Use it to go from an error message or a keyword to the function behind it in one step.",
		Example: `{"query":"grade"}`,
	},
	{
		Name: SearchStrings, Params: search, Lists: true, check: checkRegex,
		Summary: "Find strings that contain a pattern",
		Use:     "Use it to locate a message. It searches the strings that list_strings reports; search_bytes scans all memory.",
		Example: `{"pattern":"total"}`,
	},
	{
		Name: SearchProcedures, Params: search, Lists: true, check: checkRegex,
		Summary: "Find functions whose name contains a pattern",
		Use:     "Use it when you know part of a name.",
		Example: `{"pattern":"grade"}`,
	},
	{
		Name: Xrefs, Lists: true,
		Params:  []Param{{Name: "address", Place: ProviderResolves, Cursor: true, Help: "Address, or the name of a symbol"}, document},
		Summary: "List the addresses that refer to an address",
		Use:     "Use it to see who uses a string, a global or a function. resolve_containing_procedure names the function at each one.",
		Example: `{"address":"_percent_change"}`,
	},
	{
		Name: FindUses, Internal: true,
		Params:  []Param{{Name: "address", Place: ProviderResolves, Required: true, Help: "Address, or the name of a symbol"}},
		Summary: "List the references to the string, import or table at an address",
		Use:     "It feeds trace_feature and find_xrefs_to_name.",
		Example: exampleAddress,
	},
	{
		Name: FindXrefsToName, Parts: []string{ListNames, Xrefs}, Revision: 2,
		Params:  []Param{{Name: "name", Required: true, Help: "Name of a function, an import or another symbol"}},
		Summary: "Look up a symbol and list the addresses that refer to it",
		Use:     "Use it when the symbol may not exist: an unknown name is an answer, not an error.",
		Example: `{"name":"_percent_change"}`,
	},
	{
		Name: GetCallGraph, Parts: []string{ProcedureCallees, ProcedureCallers, ProcedureAddress}, Revision: 3,
		Params:  []Param{{Name: "address", Place: ProviderResolves, Required: true, Help: "Function to start from: a name or an address"}, walk},
		Summary: "Walk all calls from or to a function",
		Use:     "Use it to map what a function reaches. The walk is unbounded; procedure_callers and procedure_callees give one level.",
		Example: `{"address":"_main"}`,
	},
	{
		Name: TraceCallPath, Parts: []string{ProcedureCallees, ProcedureCallers, ProcedureAddress}, Revision: 1,
		Params: []Param{
			{Name: "start", Place: ProviderResolves, Required: true, Help: "Function to start from: a name or an address"},
			{Name: "goal", Place: ProviderResolves, Help: "Function to stop at: a name or an address"}, walk,
		},
		Summary: "Find a shortest chain of calls between two functions",
		Use:     "Use it to learn whether, and how, one function reaches another.",
		Example: `{"start":"_main","goal":"_percent_change"}`,
	},
	{
		Name: ListProcedures, Params: []Param{document}, Lists: true,
		Summary: "List all functions, with imports and thunks",
		Use:     "Use it to survey a small binary; on a large one, search_procedures is shorter.",
		Example: `{}`,
	},
	{
		Name: ListImports, Params: []Param{document}, Lists: true,
		Summary: "List what the binary takes from libraries, with the number of callers of each",
		Use:     "Use it to learn what a binary can do. procedure_callers takes an import's name, and gives the functions that call it.",
		Example: `{}`,
	},
	{
		Name: ListExports, Params: []Param{document}, Lists: true,
		Summary: "List what the binary offers to other programs, with the number of callers of each",
		Use:     "Use it to find the ways into a library.",
		Example: `{}`,
	},
	{
		Name: ListStrings, Params: []Param{addressFilter, document}, Lists: true,
		Summary: "List the strings that the analysis found",
		Use:     "Use it to survey a small binary, or to read the string at an address.",
		Example: `{}`,
	},
	{
		Name: ListNames, Lists: true, check: checkOneFilter,
		Params:  []Param{addressFilter, {Name: "name", Help: "Only the rows with exactly this value"}, document},
		Summary: "List all symbols, generated labels included",
		Use:     "Use it to find globals, or every name at an address.",
		Example: `{}`,
	},
	{
		Name: ListSegments, Params: []Param{document}, Lists: true,
		Summary: "List memory blocks with their permissions",
		Use:     "Use it to tell code from constants and writable data. Ends are exclusive.",
		Example: `{}`,
	},
	{
		Name: ListDocuments, Lists: true,
		Summary: "List the documents that the provider holds",
		Use:     "Use it only if a call needs a document name. It is never cached.",
		Example: `{}`,
	},
	{
		Name: ReadInventorySummary, Internal: true,
		Summary: "Read the segments and counts behind an overview",
		Use:     "It feeds binary_overview.",
		Example: `{}`,
	},
	{
		Name: ProcedureInfo, Params: []Param{procedure, document},
		Summary: "Describe a function: signature, size, ranges and locals",
		Use:     "Use it for facts about a function without decompiling it.",
		Example: exampleProcedure,
	},
	{
		Name: ProcedureAssembly, Params: []Param{procedure, document},
		Summary: "Disassemble one function, as one text",
		Use:     "Use it when pseudocode is missing or in doubt.",
		Example: exampleProcedure,
	},
	{
		Name: ReadFunctionInstructions, Commands: []string{"instructions"}, Params: []Param{procedure, document},
		Summary: "Disassemble one function, line by line",
		Use:     "Use it to get the instructions together with the function's name and ranges.",
		Example: exampleProcedure,
	},
	{
		Name: ProcedureCallers, Params: []Param{procedure, document}, Lists: true,
		Summary: "List the functions that call a function",
		Use:     "Use it to step one level up. It gives entry addresses; relationship_coverage says whether calls may be missing.",
		Example: exampleProcedure,
	},
	{
		Name: ProcedureCallees, Params: []Param{procedure, document}, Lists: true,
		Summary: "List the functions that a function calls",
		Use:     "Use it to step one level down. It gives entry addresses; relationship_coverage says whether calls may be missing.",
		Example: `{"procedure":"_main"}`,
	},
	{
		Name: ProcedureReferences,
		Params: []Param{
			procedure,
			{Name: "direction", Enum: []string{"outgoing", "incoming"}, Default: `"outgoing"`, Help: "References from the function, or to it"},
			document,
		},
		Summary: "List a function's references with their kinds",
		Use:     "Use it to tell calls from jumps, reads and writes.",
		Example: exampleProcedure,
	},
	{
		Name: ProcedureAddress, Params: []Param{procedure, document},
		Summary: "Give a function's entry address",
		Use:     "Use it to turn a name into an address for the tools that take only addresses.",
		Example: exampleProcedure,
	},
	{
		Name: ResolveContainingProcedure, Params: []Param{address, document},
		Summary: "Find the function that holds an address",
		Use:     "Use it on the result of xrefs, or on an address from a crash.",
		Example: exampleAddress,
	},
	{
		Name:    AddressName,
		Params:  []Param{{Name: "address", Kind: Address, Place: AddressOnly, Cursor: true, Help: address.Help}, document},
		Summary: "Give the name at an address",
		Use:     "Use it to label an address. It gives the primary symbol, or null.",
		Example: exampleAddress,
	},
	{
		Name: InspectAPI, Parts: []string{AnalyzeFunction}, Revision: 1, Params: []Param{procedure},
		Summary: "Show a function's recovered parameters, return type and jump tables",
		Use:     "Use it to call or reimplement a function: each type comes with its storage and confidence.",
		Example: exampleProcedure,
	},
	{
		Name: InspectInstruction, Params: []Param{address, document},
		Summary: "Decode one instruction: bytes, operands, flow and references",
		Use:     "Use it to verify one instruction. An address that holds none gives a status, not an error.",
		Example: exampleAddress,
	},
	{
		Name: ResolveCallTargets, Params: []Param{address, document},
		Summary: "Say where one call instruction goes",
		Use:     "Use it on an indirect call, to see whether its target is known.",
		Example: `{"address":"0x10000073c"}`,
	},
	{
		Name: InspectDataType, check: checkTypeOrAddress,
		Params: []Param{
			{Name: "type", Help: "Name of a type, or its path, such as /int"},
			{Name: "address", Kind: Address, Place: AddressOnly, Help: "Start of defined data"}, document,
		},
		Summary: "Show the layout of a data type",
		Use:     "Use it for the fields of a struct or the members of an enum. Give either type or address.",
		Example: `{"address":"0x100000000"}`,
	},
	{
		Name: ReadBytes,
		Params: []Param{
			address,
			{Name: "length", Kind: Int, Default: "256", Min: 1, Max: MaxReadBytes, Help: "Number of bytes"}, document,
		},
		Summary: "Read loaded memory",
		Use:     "Use it for tables and constants. The read stops short, and says so, at memory that has no content.",
		Example: `{"address":"0x100000000","length":32}`,
	},
	{
		Name: SearchBytes, check: checkBytePattern,
		Params: []Param{
			{Name: "pattern", Required: true, Help: "Hex pairs, with ?? for any byte"},
			{Name: "mask", Help: "Hex pairs: the bits of the pattern that must match"},
			{Name: "start", Kind: Address, Place: AddressOnly, Help: "First address to search"},
			{Name: "end", Kind: Address, Place: AddressOnly, Help: "Last address to search"},
			{Name: "limit", Kind: Int, Default: "100", Min: 1, Max: 1000, Help: "Most matches to return"},
			{Name: "cursor", Help: "next_cursor of the previous answer"}, document,
		},
		Summary: "Find a byte pattern in memory",
		Use:     "Use it for constants, signatures, and text that is not a known string.",
		Example: `{"pattern":"c0 03 5f d6"}`,
	},
	{
		Name: AddressToFileOffset, Params: []Param{address, document},
		Summary: "Give the file offset of an address",
		Use:     "Use it before patching or carving the file.",
		Example: exampleAddress,
	},
	{
		Name:    InspectLoadImage,
		Summary: "Show how the file was loaded: mappings, relocations and entry points",
		Use:     "Use it when addresses look wrong, or to verify how a raw image was mapped.",
		Example: `{}`,
	},
	{
		Name: AnnotateFunction, Mutates: true, check: checkSomeAnnotation,
		Params: []Param{
			procedure,
			{Name: "name", Help: "New name"},
			{Name: "comment", Kind: OptionalText, Help: "Comment above the entry; empty clears it"},
			{Name: "inline_comment", Kind: OptionalText, Help: "Comment beside the entry; empty clears it"},
		},
		Summary: "Rename or comment a function",
		Use:     "Use it to keep what you learn: callers then show the new name." + editNote,
		Example: `{"procedure":"_grade","name":"letter_grade"}`,
	},
	{
		Name: SetAddressName, Mutates: true,
		Params: []Param{
			{Name: "address", Place: AddressOnly, Required: true, Help: "Address, or the name that it has now"},
			{Name: "name", Required: true, Help: "New name"}, document,
		},
		Summary: "Name an address",
		Use:     "Use it for a global or a label; at a function's entry it renames the function." + editNote,
		Example: `{"address":"` + exampleEntry + `","name":"growth"}`,
	},
	{
		Name: SetAddressesNames, Mutates: true,
		Params:  []Param{{Name: "names", Kind: NameMap, Place: AddressOnly, Required: true, Help: "New name for each address"}, document},
		Summary: "Name several addresses",
		Use:     "Use it in place of many single calls. Each address succeeds or fails alone." + editNote,
		Example: `{"names":{"` + exampleEntry + `":"growth"}}`,
	},
}

const editNote = " The edit never touches the file and ends when the target is closed; until then the cache and snapshots are off."
