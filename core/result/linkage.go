package result

// The values of [LinkageRow.Kind].
const (
	FunctionSymbol = "function"
	DataSymbol     = "data"
	UnknownSymbol  = "unknown"
)

// LinkageRow is a row of list_imports or list_exports.
type LinkageRow struct {
	Address string `json:"address"`
	// CallerCount is the length of the function's procedure_callers. For data it counts the
	// functions that refer to it. It is nil if the provider cannot read this file's code.
	CallerCount *int   `json:"caller_count"`
	Kind        string `json:"kind"`
	// Library is where an import comes from, or where an export is forwarded to. It is nil if the file does not say.
	Library *string `json:"library"`
	Value   string  `json:"value"` // without the library
}

// Uses is the result of find_uses: the references to the thing that an address belongs to.
//
//   - At the start of a string, they are the references to any of its bytes but the terminator.
//   - At a function or an import, or at a stub or slot of one, they are the references to any
//     of these, less the ones with which the stubs and slots lead to each other.
//   - At a pointer in data, they are the references to the pointer and to the table that holds it.
//     The table starts where a sized symbol that covers the pointer starts. Failing that, it starts
//     at the nearest earlier address in the segment that is taken or indexed, and not only read.
//   - Anywhere else, they are the references to exactly that address.
type Uses struct {
	Address string `json:"address"` // as asked, or what the name stands for
	Uses    []Use  `json:"uses"`    // by source, then target
}

// Use is one reference in [Uses].
type Use struct {
	Source string `json:"source_address"`
	Target string `json:"target_address"`
	// Text is the rest of a string from the target on, if the target is not its start.
	Text string `json:"text,omitzero"`
}
