package result

// Dossier is the result of analyze_function.
type Dossier struct {
	Procedure          DossierProcedure  `json:"procedure"`
	Pseudocode         string            `json:"pseudocode"`
	Assembly           []string          `json:"assembly"`
	Comments           []Comment         `json:"comments"`
	Callers            []Identity        `json:"callers"`
	Callees            []Identity        `json:"callees"`
	IncomingReferences []Edge            `json:"incoming_references"`
	OutgoingReferences []Edge            `json:"outgoing_references"`
	UnresolvedCalls    []UnresolvedCall  `json:"unresolved_calls"`
	ReferencedStrings  []Referenced      `json:"referenced_strings"`
	ReferencedNames    []Referenced      `json:"referenced_names"`
	BasicBlocks        []BasicBlock      `json:"basic_blocks"`
	NativeAPI          NativeAPI         `json:"native_api"`
	NativeValueFlow    ValueFlow         `json:"native_value_flow"`
	FacetAvailability  FacetAvailability `json:"facet_availability"`
	Limitations        []string          `json:"limitations"`
}

// DossierProcedure is the function that a dossier is about.
type DossierProcedure struct {
	Identity
	Signature string  `json:"signature"`
	Locals    []Local `json:"locals"`
}

// Comment is a comment in a function's body. Kind is "inline" or "comment".
type Comment struct {
	Address string `json:"address"`
	Kind    string `json:"kind"`
	Text    string `json:"text"`
}

// Referenced is a string or a name that a function refers to.
type Referenced struct {
	Address       string `json:"address"`
	Value         string `json:"value"`
	SourceAddress string `json:"source_address"`
}

// BasicBlock is a node of a function's flow graph. End is exclusive.
type BasicBlock struct {
	Start      string   `json:"start"`
	End        string   `json:"end"`
	Successors []string `json:"successors"`
}

// FacetAvailability says which parts of a dossier could be observed.
type FacetAvailability struct {
	Pseudocode   Availability `json:"pseudocode"`
	Assembly     Availability `json:"assembly"`
	Comments     Availability `json:"comments"`
	Callers      Availability `json:"callers"`
	Callees      Availability `json:"callees"`
	References   Availability `json:"references"`
	StringsNames Availability `json:"strings_names"`
	CFG          Availability `json:"cfg"`
}

// Annotation is the result of annotate_native_function.
type Annotation struct {
	Annotations Annotations       `json:"annotations"`
	Dossier     Dossier           `json:"dossier"`
	Effects     AnnotationEffects `json:"effects"`
}

// Annotations are a function's name and comments, as read back after an edit.
type Annotations struct {
	Address       string  `json:"address"`
	Name          string  `json:"name"`
	Comment       *string `json:"comment"`
	InlineComment *string `json:"inline_comment"`
}

// AnnotationEffects says how far an edit reaches.
type AnnotationEffects struct {
	Scope               string `json:"scope"`
	SourceBytesModified bool   `json:"source_bytes_modified"`
	PersistsAfterClose  bool   `json:"persists_after_close"`
}
