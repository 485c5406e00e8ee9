package result

import "github.com/go-json-experiment/json/jsontext"

// Bytes is the result of read_bytes.
type Bytes struct {
	Address        string `json:"address"`
	RequestedBytes int    `json:"requested_bytes"`
	ReturnedBytes  int    `json:"returned_bytes"`
	BytesHex       string `json:"bytes_hex"`
	Complete       bool   `json:"complete"`
}

// FileOffset is the result of address_to_file_offset.
type FileOffset struct {
	Address    string `json:"address"`
	FileOffset int64  `json:"file_offset"`
}

// ByteSearch is the result of search_bytes.
type ByteSearch struct {
	Matches    []ByteMatch `json:"matches"`
	Searched   Searched    `json:"searched"`
	Complete   bool        `json:"complete"`
	NextCursor *string     `json:"next_cursor"`
}

// ByteMatch is one place where a byte pattern occurs.
type ByteMatch struct {
	Address    string        `json:"address"`
	Segment    string        `json:"segment"`
	FileOffset *int64        `json:"file_offset"`
	Procedure  *ProcedureRef `json:"procedure"`
}

// Searched says which memory a byte search covered and which it left out.
type Searched struct {
	Blocks               []SearchedRange `json:"blocks"`
	Bytes                int64           `json:"bytes"`
	SkippedUninitialized []SearchedRange `json:"skipped_uninitialized"`
	SkippedNotLoaded     []SearchedRange `json:"skipped_not_loaded"`
}

// SearchedRange is a part of one segment. End is inclusive.
type SearchedRange struct {
	Segment string `json:"segment"`
	Start   string `json:"start"`
	End     string `json:"end"`
	Bytes   int64  `json:"bytes"`
}

// LoadImage is the result of inspect_native_load_image. An image with a header
// has the status "unsupported" and a Reason; a raw image is "verified" or
// "mismatch" and has Checks.
type LoadImage struct {
	Status       string           `json:"status"`
	Reason       string           `json:"reason,omitzero"`
	Format       string           `json:"format,omitzero"`
	EntryPoint   string           `json:"entry_point,omitzero"`
	Checks       []LoadCheck      `json:"checks,omitempty"`
	Observations LoadObservations `json:"observations"`
	Limitations  []string         `json:"limitations"`
}

// LoadCheck compares one fact about a loaded raw image with its file.
type LoadCheck struct {
	Name     string `json:"name"`
	Matched  bool   `json:"matched"`
	Expected string `json:"expected"`
	Observed string `json:"observed"`
}

// LoadObservations says how a provider laid the file out in memory.
type LoadObservations struct {
	ExecutableFormat    string         `json:"executable_format"`
	LanguageID          string         `json:"language_id"`
	CompilerSpecID      string         `json:"compiler_spec_id"`
	ImageBase           string         `json:"image_base"`
	DefaultAddressSpace string         `json:"default_address_space"`
	SourceFiles         []SourceFile   `json:"source_files"`
	Mappings            []Mapping      `json:"mappings"`
	Relocations         []Relocation   `json:"relocations"`
	EntryPoints         []string       `json:"entry_points"`
	EntryContext        []EntryContext `json:"entry_context"`
	MetadataRecovery    jsontext.Value `json:"metadata_recovery,omitzero"`
}

// SourceFile is a file whose bytes were loaded.
type SourceFile struct {
	Name           string `json:"name"`
	Size           int64  `json:"size"`
	OriginalSHA256 string `json:"original_sha256"`
	ModifiedSHA256 string `json:"modified_sha256"`
}

// Mapping ties a range of memory to its source. End is inclusive.
type Mapping struct {
	Block           string  `json:"block"`
	Start           string  `json:"start"`
	End             string  `json:"end"`
	AddressSpace    string  `json:"address_space"`
	Initialized     bool    `json:"initialized"`
	Loaded          bool    `json:"loaded"`
	Overlay         bool    `json:"overlay"`
	Length          int64   `json:"length"`
	SourceFileIndex *int    `json:"source_file_index"`
	FileOffset      *int64  `json:"file_offset"`
	SHA256          *string `json:"sha256"`
}

// Relocation is one fixup. Segment and Offset are set in segmented spaces only.
type Relocation struct {
	Address string `json:"address"`
	Segment *int   `json:"segment"`
	Offset  *int   `json:"offset"`
	Status  string `json:"status"`
	Type    int64  `json:"type"`
	// Values are left as written: a 64-bit one does not fit a JSON number.
	Values           []jsontext.Value `json:"values"`
	OriginalBytesHex *string          `json:"original_bytes_hex"`
	MemoryBytesHex   *string          `json:"memory_bytes_hex"`
}

// EntryContext holds the registers that are known at an entry point.
type EntryContext struct {
	Address   string          `json:"address"`
	Registers []RegisterValue `json:"registers"`
}

// RegisterValue is the value of one register.
type RegisterValue struct {
	Name     string `json:"name"`
	ValueHex string `json:"value_hex"`
}
