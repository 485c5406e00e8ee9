package result

// Row is a match of search_strings or search_procedures.
type Row struct {
	Address string `json:"address"`
	Value   string `json:"value"`
}

// ProcedureRow is a row of list_procedures.
type ProcedureRow struct {
	Address   string        `json:"address"`
	Procedure ProcedureKind `json:"procedure"`
	Value     string        `json:"value"`
}

// ProcedureKind tells imports and stubs from ordinary functions.
type ProcedureKind struct {
	External    bool    `json:"external"`
	Thunk       bool    `json:"thunk"`
	ThunkTarget *string `json:"thunk_target"`
}

// StringRow is a row of list_strings.
type StringRow struct {
	Address string     `json:"address"`
	String  StringInfo `json:"string"`
	Value   string     `json:"value"`
}

// The values of [StringInfo.Termination].
const (
	TerminationMissing = "missing"
	TerminationPresent = "present_or_not_required"
)

// StringInfo says how a string is stored.
type StringInfo struct {
	ByteLength  int    `json:"byte_length"`
	Encoding    string `json:"encoding"`
	Termination string `json:"termination"`
}

// NameRow is a row of list_names.
type NameRow struct {
	Address string     `json:"address"`
	Symbol  SymbolInfo `json:"symbol"`
	Value   string     `json:"value"`
}

// SymbolInfo says what a name stands for and where it came from.
type SymbolInfo struct {
	Dynamic  bool   `json:"dynamic"`
	External bool   `json:"external"`
	Primary  bool   `json:"primary"`
	Source   string `json:"source"`
	Type     string `json:"type"`
}

// Segment is a row of list_segments. End is exclusive.
type Segment struct {
	Name         string      `json:"name"`
	Start        string      `json:"start"`
	End          string      `json:"end"`
	Readable     bool        `json:"readable"`
	Writable     bool        `json:"writable"`
	Executable   bool        `json:"executable"`
	Permissions  Permissions `json:"permissions"`
	Provenance   string      `json:"provenance"`
	AddressSpace string      `json:"address_space"`
	ImageBase    string      `json:"image_base"`
	Initialized  bool        `json:"initialized"`
	Overlay      bool        `json:"overlay"`
	Sections     []Segment   `json:"sections"`
}

// SegmentAt returns the first segment that holds an address, or nil.
func SegmentAt(segments []Segment, address Address) *Segment {
	for i, s := range segments {
		start, err := ParseAddress(s.Start)
		end, _ := ParseAddress(s.End) // an end of 2^64 does not parse, and as zero gives the right length
		if err == nil && start.Space == address.Space && address.Offset-start.Offset < end.Offset-start.Offset {
			return &segments[i]
		}
	}
	return nil
}

// Permissions says where a segment's permissions came from.
type Permissions struct {
	Available bool   `json:"available"`
	Source    string `json:"source"`
}

// InventorySummary is the result of read_binary_inventory_summary.
type InventorySummary struct {
	Document       string    `json:"document"`
	Segments       []Segment `json:"segments"`
	ProcedureCount int       `json:"procedure_count"`
	StringCount    int       `json:"string_count"`
}
