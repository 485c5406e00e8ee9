package result

// NotePrefix starts every limitation that is an observation about one answer.
// A limitation without it is fixed prose, which may be reworded freely.
const NotePrefix = "Observed: "

// Wrapped is the raw reply of the operations that attach notes to their value.
type Wrapped[T any] struct {
	Value       T          `json:"value"`
	Limitations []string   `json:"limitations"`
	Coverage    *Coverage  `json:"relationship_coverage,omitzero"`
	Selection   *Selection `json:"selection,omitzero"`
}

// Selection says how a file offset led to a function.
type Selection struct {
	FileOffset       int64  `json:"file_offset"`
	MappedAddress    string `json:"mapped_address"`
	ProcedureAddress string `json:"procedure_address"`
}

// The values of [Coverage.Status].
const (
	CoverageComplete = "complete"
	CoveragePartial  = "partial"
	CoverageUnknown  = "unknown"
)

// The members of [Coverage.LimitedDirections], in their order.
const (
	DirectionCallers = "callers"
	DirectionCallees = "callees"
)

// Coverage says whether a set of callers or callees accounts for every call.
type Coverage struct {
	Status            string   `json:"status"`
	Reason            string   `json:"reason,omitzero"`
	Limitations       []string `json:"limitations,omitempty"`
	LimitedDirections []string `json:"limited_directions,omitempty"`
	Diagnostics       []string `json:"diagnostics,omitempty"`
}

// Availability says whether a part of an answer is present, and if not, why.
type Availability struct {
	Available bool   `json:"available"`
	Reason    string `json:"reason,omitzero"`
}
