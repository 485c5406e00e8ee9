package result

// NativeAPI is a function's calling boundary as a decompiler sees it. It has
// either a Boundary, or a Reason and ResidualUnknowns.
type NativeAPI struct {
	Available        bool     `json:"available"`
	Reason           string   `json:"reason,omitzero"`
	ResidualUnknowns []string `json:"residual_unknowns,omitzero"`
	*Boundary
}

// Boundary holds the members of an available [NativeAPI].
type Boundary struct {
	Provenance          string           `json:"provenance"`
	SignatureSource     string           `json:"signature_source"`
	CallingConvention   string           `json:"calling_convention"`
	ReturnType          BoundaryValue    `json:"return_type"`
	Parameters          []BoundaryValue  `json:"parameters"`
	JumpTables          []JumpTable      `json:"jump_tables"`
	Pseudocode          PseudocodeStatus `json:"pseudocode"`
	DecompilerArtifacts []string         `json:"decompiler_artifacts"`
	Limitations         []string         `json:"limitations"`
}

// BoundaryValue is a return value or a parameter.
type BoundaryValue struct {
	Role                string   `json:"role"`
	Ordinal             *int     `json:"ordinal"`
	Name                *string  `json:"name"`
	DataType            string   `json:"data_type"`
	SizeBytes           *int     `json:"size_bytes"`
	Storage             *string  `json:"storage"`
	Confidence          string   `json:"confidence"`
	Evidence            []Ground `json:"evidence"`
	DecompilerArtifacts []string `json:"decompiler_artifacts"`
}

// Ground is one reason to believe a recovered fact.
type Ground struct {
	Kind   string `json:"kind"`
	Source string `json:"source"`
	Detail string `json:"detail"`
}

// PseudocodeStatus says what pseudocode is, and is not.
type PseudocodeStatus struct {
	Classification string `json:"classification"`
	Compilable     bool   `json:"compilable"`
}

// JumpTable is a recovered switch.
type JumpTable struct {
	DispatchAddress string        `json:"dispatch_address"`
	DataSources     []JumpSource  `json:"data_sources"`
	Mappings        []JumpCase    `json:"mappings"`
	DefaultTargets  []JumpDefault `json:"default_targets"`
	Limitations     []string      `json:"limitations"`
}

// JumpSource is memory that a switch reads its targets from.
type JumpSource struct {
	Address        string   `json:"address"`
	Provenance     string   `json:"provenance"`
	EntrySizeBytes *int     `json:"entry_size_bytes"`
	EntryCount     *int     `json:"entry_count"`
	Confidence     string   `json:"confidence"`
	Evidence       []Ground `json:"evidence"`
}

// JumpCase is one target of a switch, with its case value if that is known.
type JumpCase struct {
	CaseValue     *int64   `json:"case_value"`
	TargetAddress string   `json:"target_address"`
	Confidence    string   `json:"confidence"`
	Evidence      []Ground `json:"evidence"`
}

// JumpDefault is the target of a switch's default case.
type JumpDefault struct {
	TargetAddress string   `json:"target_address"`
	Confidence    string   `json:"confidence"`
	Evidence      []Ground `json:"evidence"`
}

// ValueFlow is a function's data flow as a decompiler sees it. It has either a
// FlowGraph or a Reason.
type ValueFlow struct {
	Available bool   `json:"available"`
	Reason    string `json:"reason,omitzero"`
	*FlowGraph
	Limitations []string `json:"limitations"`
}

// FlowGraph holds the members of an available [ValueFlow].
type FlowGraph struct {
	Provenance                  string          `json:"provenance"`
	Operations                  []FlowOperation `json:"operations"`
	DefUse                      []DefUse        `json:"def_use"`
	Effects                     []FlowEffect    `json:"effects"`
	Parameters                  []FlowParameter `json:"parameters"`
	ParameterUses               []ParameterUse  `json:"parameter_uses"`
	Truncated                   bool            `json:"truncated"`
	OmittedOperationsLowerBound int             `json:"omitted_operations_lower_bound"`
	KnownOmittedInputs          int             `json:"known_omitted_inputs"`
	KnownOmittedEdges           int             `json:"known_omitted_edges"`
}

// FlowOperation is one p-code operation.
type FlowOperation struct {
	ID              string    `json:"id"`
	Address         string    `json:"address"`
	Sequence        int       `json:"sequence"`
	Opcode          string    `json:"opcode"`
	IsDead          bool      `json:"is_dead"`
	BlockMembership string    `json:"block_membership"`
	Inputs          []Varnode `json:"inputs"`
	Output          *Varnode  `json:"output"`
}

// Varnode is an input or output of a p-code operation.
type Varnode struct {
	Kind        string  `json:"kind"`
	SizeBytes   int     `json:"size_bytes"`
	Location    *string `json:"location"`
	ConstantHex *string `json:"constant_hex"`
}

// DefUse links an operation's output to an input of another.
type DefUse struct {
	Definition string `json:"definition"`
	Use        string `json:"use"`
	InputIndex int    `json:"input_index"`
}

// FlowEffect marks an operation that touches memory, branches or calls.
type FlowEffect struct {
	Operation    string `json:"operation"`
	Kind         string `json:"kind"`
	OperandInput *int   `json:"operand_input"`
	ValueInput   *int   `json:"value_input"`
}

// FlowParameter is a parameter of the function.
type FlowParameter struct {
	Ordinal  int    `json:"ordinal"`
	Name     string `json:"name"`
	DataType string `json:"data_type"`
}

// ParameterUse links a parameter to an input of an operation.
type ParameterUse struct {
	Ordinal    int    `json:"ordinal"`
	Use        string `json:"use"`
	InputIndex int    `json:"input_index"`
}
