package result

// Edit is the result of annotate_native_variable and annotate_native_address.
type Edit struct {
	Annotations Annotated `json:"annotations"`
	// Pseudocode is that of the function with the variable or the address, if there is one.
	Pseudocode *string           `json:"pseudocode"`
	Effects    AnnotationEffects `json:"effects"`
}

// Annotated is all that is now annotated about an address, or about a variable of the function there.
type Annotated struct {
	Address  string  `json:"address"`
	Variable string  `json:"variable,omitzero"` // its place, as in Variable
	Name     *string `json:"name"`
	Type     *string `json:"type"`
	Comment  *string `json:"comment"`
}

// Definition is the result of define_native_data_types.
type Definition struct {
	Types   []DataTypeRow     `json:"types"` // those that the declarations define
	Removed []string          `json:"removed"`
	Effects AnnotationEffects `json:"effects"`
}

// DataTypeRow is a row of list_native_data_types.
type DataTypeRow struct {
	ID        string `json:"id"` // its path
	Name      string `json:"name"`
	Kind      string `json:"kind"` // struct, union, enum or typedef
	SizeBytes *int64 `json:"size_bytes"`
	Annotated bool   `json:"annotated"` // it comes from the annotations
}

// Variables is the result of list_native_variables.
type Variables struct {
	Procedure string `json:"procedure"` // its entry
	// Parameters says where they all live, as an annotations file does.
	Parameters string     `json:"parameters"`
	Variables  []Variable `json:"variables"`
}

// Variable is a parameter, a local or a global that a function's pseudocode shows.
type Variable struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Place is how an annotations file knows it. A global has an Address in its stead.
	Place   string `json:"place,omitzero"`
	Address string `json:"address,omitzero"`
}
