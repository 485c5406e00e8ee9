package result

// ProcedureRef names a function in brief.
type ProcedureRef struct {
	Address string `json:"address"`
	Name    string `json:"name"`
}

// Identity says which function is meant. Name is fully qualified.
type Identity struct {
	Address        string         `json:"address"`
	Body           Body           `json:"body"`
	Classification Classification `json:"classification"`
	Name           string         `json:"name"`
}

// Classification tells imports and stubs from ordinary functions. ThunkTarget
// is one hop away.
type Classification struct {
	External    bool    `json:"external"`
	Provenance  string  `json:"provenance"`
	Thunk       bool    `json:"thunk"`
	ThunkTarget *string `json:"thunk_target"`
}

// Body is the set of addresses that a function owns.
type Body struct {
	Available     bool    `json:"available"`
	ContainsEntry bool    `json:"contains_entry"`
	NonContiguous bool    `json:"non_contiguous"`
	Provenance    string  `json:"provenance"`
	Ranges        []Range `json:"ranges"`
	SpanBytes     *int64  `json:"span_bytes"`
	TotalBytes    int64   `json:"total_bytes"`
}

// Range is a run of addresses. End is inclusive.
type Range struct {
	End   string `json:"end"`
	Start string `json:"start"`
}

// Local is a local variable.
type Local struct {
	Description string `json:"description"`
	Provenance  string `json:"provenance"`
}

// The values of [Containment.Reason].
const (
	NotInProcedure  = "not_in_procedure"
	OutsideSegments = "outside_segments"
)

// Containment is the result of resolve_containing_procedure.
type Containment struct {
	QueryAddress string    `json:"query_address"`
	Found        bool      `json:"found"`
	Procedure    *Identity `json:"procedure"`
	Reason       string    `json:"reason,omitzero"`
}

// FunctionInstructions is the result of read_function_instructions.
type FunctionInstructions struct {
	Procedure    Identity `json:"procedure"`
	Instructions []string `json:"instructions"`
	Limitations  []string `json:"limitations"`
}

// ProcedureInfo is the result of procedure_info.
type ProcedureInfo struct {
	Name            string         `json:"name"`
	Entrypoint      string         `json:"entrypoint"`
	BasicBlockCount int            `json:"basicblock_count"`
	Length          int64          `json:"length"`
	Body            Body           `json:"body"`
	Signature       string         `json:"signature"`
	Locals          []Local        `json:"locals"`
	Classification  Classification `json:"classification"`
}

// ProcedureReferences is the result of procedure_references.
type ProcedureReferences struct {
	Procedure               Identity         `json:"procedure"`
	Direction               string           `json:"direction"`
	References              []Edge           `json:"references"`
	ReferenceKindsAvailable bool             `json:"reference_kinds_available"`
	UnresolvedCalls         []UnresolvedCall `json:"unresolved_calls"`
}

// Edge is a reference, with the functions at its ends.
type Edge struct {
	Kind            ReferenceKind `json:"kind"`
	SourceAddress   string        `json:"source_address"`
	SourceProcedure *Identity     `json:"source_procedure"`
	TargetAddress   string        `json:"target_address"`
	TargetProcedure *Identity     `json:"target_procedure"`
}

// ReferenceKind says how a reference uses its target.
type ReferenceKind struct {
	Available    bool   `json:"available"`
	Call         bool   `json:"call"`
	Computed     bool   `json:"computed"`
	Conditional  bool   `json:"conditional"`
	Data         bool   `json:"data"`
	External     bool   `json:"external"`
	Flow         bool   `json:"flow"`
	Indirect     bool   `json:"indirect"`
	Jump         bool   `json:"jump"`
	OperandIndex int    `json:"operand_index"`
	Primary      bool   `json:"primary"`
	Provenance   string `json:"provenance"`
	Read         bool   `json:"read"`
	Terminal     bool   `json:"terminal"`
	Type         string `json:"type"`
	Write        bool   `json:"write"`
}

// UnresolvedCall is a call that leads to no known function.
type UnresolvedCall struct {
	Address string `json:"address"`
	Reason  string `json:"reason"`
}
