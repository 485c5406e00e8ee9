package result

// ProcedureRef names a function in brief.
type ProcedureRef struct {
	Address string `json:"address"`
	Name    string `json:"name"`
}

// Identity says which function is meant. Name is fully qualified.
type Identity struct {
	Address        string         `json:"address"`
	Name           string         `json:"name"`
	Classification Classification `json:"classification"`
	Body           Body           `json:"body"`
}

// Classification tells imports and stubs from ordinary functions. ThunkTarget
// is one hop away.
type Classification struct {
	External    bool    `json:"external"`
	Thunk       bool    `json:"thunk"`
	ThunkTarget *string `json:"thunk_target"`
	Provenance  string  `json:"provenance"`
}

// Body is the set of addresses that a function owns.
type Body struct {
	Available     bool    `json:"available"`
	Provenance    string  `json:"provenance"`
	Ranges        []Range `json:"ranges"`
	TotalBytes    int64   `json:"total_bytes"`
	SpanBytes     *int64  `json:"span_bytes"`
	NonContiguous bool    `json:"non_contiguous"`
	ContainsEntry bool    `json:"contains_entry"`
}

// Range is a run of addresses. End is inclusive.
type Range struct {
	Start string `json:"start"`
	End   string `json:"end"`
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
	SourceAddress   string        `json:"source_address"`
	TargetAddress   string        `json:"target_address"`
	SourceProcedure *Identity     `json:"source_procedure"`
	TargetProcedure *Identity     `json:"target_procedure"`
	Kind            ReferenceKind `json:"kind"`
}

// ReferenceKind says how a reference uses its target.
type ReferenceKind struct {
	Available    bool   `json:"available"`
	Provenance   string `json:"provenance"`
	Type         string `json:"type"`
	Flow         bool   `json:"flow"`
	Call         bool   `json:"call"`
	Jump         bool   `json:"jump"`
	Data         bool   `json:"data"`
	Read         bool   `json:"read"`
	Write        bool   `json:"write"`
	Indirect     bool   `json:"indirect"`
	Computed     bool   `json:"computed"`
	Conditional  bool   `json:"conditional"`
	Terminal     bool   `json:"terminal"`
	Primary      bool   `json:"primary"`
	OperandIndex int    `json:"operand_index"`
	External     bool   `json:"external"`
}

// UnresolvedCall is a call that leads to no known function.
type UnresolvedCall struct {
	Address string `json:"address"`
	Reason  string `json:"reason"`
}
