package result

// The values of [Instruction.Status].
const (
	Decoded                = "decoded"
	OutsideMemory          = "outside-memory"
	NotInstructionBoundary = "not-instruction-boundary"
	Data                   = "data"
	Undecodable            = "undecodable"
)

// Instruction is the result of inspect_native_instruction.
type Instruction struct {
	Address            string      `json:"address"`
	Procedure          *string     `json:"procedure"`
	Architecture       string      `json:"architecture"`
	Mode               string      `json:"mode"`
	Status             string      `json:"status"`
	Bytes              *string     `json:"bytes"`
	Length             *int        `json:"length"`
	Mnemonic           *string     `json:"mnemonic"`
	RawDisassembly     *string     `json:"raw_disassembly"`
	Operands           []Operand   `json:"operands"`
	Flow               Flow        `json:"flow"`
	References         []Reference `json:"references"`
	IncomingReferences []Reference `json:"incoming_references"`
	Limitations        []string    `json:"limitations"`
}

// Operand is one operand of an instruction.
type Operand struct {
	Index            int         `json:"index"`
	Raw              string      `json:"raw"`
	ProviderType     int         `json:"provider_type"`
	MemoryAddressing string      `json:"memory_addressing"`
	Components       []Component `json:"components"`
}

// Component is a register, immediate or address inside an operand.
type Component struct {
	Kind     string  `json:"kind"`
	Text     string  `json:"text"`
	Value    *string `json:"value"`
	BitWidth *int    `json:"bit_width"`
}

// Flow says where execution goes after an instruction.
type Flow struct {
	Kind                   string       `json:"kind"`
	Conditional            bool         `json:"conditional"`
	Computed               bool         `json:"computed"`
	DirectDestinations     []string     `json:"direct_destinations"`
	ClassificationEvidence []FlowGround `json:"classification_evidence"`
}

// FlowGround is one reason for a flow's kind.
type FlowGround struct {
	Source string `json:"source"`
	Value  string `json:"value"`
}

// Reference is a reference from or to one instruction.
type Reference struct {
	SourceAddress string `json:"source_address"`
	TargetAddress string `json:"target_address"`
	Type          string `json:"type"`
	Call          bool   `json:"call"`
	Jump          bool   `json:"jump"`
	Indirect      bool   `json:"indirect"`
	Computed      bool   `json:"computed"`
	OperandIndex  int    `json:"operand_index"`
	Data          bool   `json:"data"`
	Read          bool   `json:"read"`
	Write         bool   `json:"write"`
	Primary       bool   `json:"primary"`
	Provenance    string `json:"provenance"`
	Source        string `json:"source"`
}

// CallTargets is the result of resolve_native_call_targets.
type CallTargets struct {
	CallSite    string       `json:"call_site"`
	Procedure   *string      `json:"procedure"`
	Status      string       `json:"status"`
	Mechanism   string       `json:"mechanism"`
	Targets     []CallTarget `json:"targets"`
	Limitations []string     `json:"limitations"`
}

// CallTarget is one destination of a call.
type CallTarget struct {
	Address    string      `json:"address"`
	Procedure  *string     `json:"procedure"`
	Status     string      `json:"status"`
	Basis      string      `json:"basis"`
	References []Reference `json:"references"`
}
