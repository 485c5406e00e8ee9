package result

// DataType is the result of inspect_native_data_type.
type DataType struct {
	Status           string       `json:"status"`
	Reason           *string      `json:"reason"`
	ID               *string      `json:"id"`
	Name             *string      `json:"name"`
	Address          *string      `json:"address"`
	Source           string       `json:"source"`
	SourceArchive    *string      `json:"source_archive"`
	Kind             string       `json:"kind"`
	SizeBytes        *int64       `json:"size_bytes"`
	AlignmentBytes   *int64       `json:"alignment_bytes"`
	PackingEnabled   *bool        `json:"packing_enabled"`
	ReferencedType   *string      `json:"referenced_type"`
	ArrayCount       *int64       `json:"array_count"`
	ArrayStrideBytes *int64       `json:"array_stride_bytes"`
	Fields           []Field      `json:"fields"`
	Members          []EnumMember `json:"members"`
	TotalFields      int          `json:"total_fields"`
	Truncated        bool         `json:"truncated"`
	Limitations      []string     `json:"limitations"`
}

// Field is a member of a struct or union.
type Field struct {
	Ordinal      int     `json:"ordinal"`
	Name         *string `json:"name"`
	OffsetBytes  int64   `json:"offset_bytes"`
	SizeBytes    int64   `json:"size_bytes"`
	TypeID       string  `json:"type_id"`
	BitSize      *int    `json:"bit_size"`
	BitOffset    *int    `json:"bit_offset"`
	Status       string  `json:"status"`
	FlexibleTail string  `json:"flexible_tail"`
}

// EnumMember is a named constant. Value is a signed decimal.
type EnumMember struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}
