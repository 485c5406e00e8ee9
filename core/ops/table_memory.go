package ops

import (
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/result"
)

// ReadBytes is the name of [ReadBytesOp].
const ReadBytes = "read_bytes"

// ReadBytesOp is the row of read_bytes.
var ReadBytesOp = define[ReadBytesParams, result.Bytes](memoryTopic, Operation{
	Name: ReadBytes, Short: "bytes", Group: CommonGroup,
	Summary: "Read the bytes at an address",
	Use:     "Use it for tables and constants. It stops early, and says so, at memory that the file does not fill, such as .bss.",
	Example: `{"address":"0x100000000","length":32}`,
	Expect:  `"bytes_hex":"cffaedfe`,
	Sweep:   []Question{{About: EachFunction, With: `{"length":16}`}},
})

// ReadBytesParams choose a run of memory.
type ReadBytesParams struct {
	Address string `json:"address" place:"address" help:"Address, such as 0x401000"`
	Length  int    `json:"length" default:"256" min:"1" max:"16777216" help:"Number of bytes"`
	DocumentParams
}

// SearchBytes is the name of [SearchBytesOp].
const SearchBytes = "search_bytes"

// SearchBytesOp is the row of search_bytes.
var SearchBytesOp = define[SearchBytesParams, result.ByteSearch](memoryTopic, Operation{
	Name:    SearchBytes,
	Summary: "Find a byte pattern in memory",
	Use:     "Use it for constants, signatures, and text that is not a known string.",
	Example: `{"pattern":"c0 03 5f d6"}`,
	Expect:  exampleName,
	Sweep:   []Question{{About: Binary, With: `{"limit":16,"pattern":"01 ?? 00"}`}},
})

// SearchBytesParams give a pattern of bytes, and where to look for it.
type SearchBytesParams struct {
	Pattern string `json:"pattern" help:"Bytes in hex, with ?? for any byte, such as 48 8b ?? 10"`
	Mask    string `json:"mask,omitzero" help:"Bytes in hex, whose set bits are those of the pattern that must match"`
	Start   string `json:"start,omitzero" place:"address" help:"First address to search"`
	End     string `json:"end,omitzero" place:"address" help:"Last address to search"`
	Limit   int    `json:"limit" default:"100" min:"1" max:"1000" help:"Most matches to return"`
	Cursor  string `json:"cursor,omitzero" help:"next_cursor of the previous answer"`
	DocumentParams
}

func (p SearchBytesParams) check() *fault.Issue {
	if _, err := lookup.ParseBytePattern(p.Pattern, p.Mask); err != nil {
		return new(fault.InvalidFormat.Issue("pattern", "The argument pattern takes hex pairs and ??, and mask as many hex pairs: %v.", err))
	}
	return nil
}

// AddressToFileOffset is the name of [AddressToFileOffsetOp].
const AddressToFileOffset = "address_to_file_offset"

// AddressToFileOffsetOp is the row of address_to_file_offset.
var AddressToFileOffsetOp = define[AddressParams, result.FileOffset](memoryTopic, Operation{
	Name:    AddressToFileOffset,
	Summary: "Give the file offset of an address",
	Use:     "Use it before patching or carving the file.",
	Example: exampleAddress,
	Expect:  `"file_offset":1592`,
	Sweep:   []Question{{About: EachFunction}},
})

// InspectLoadImage is the name of [InspectLoadImageOp].
const InspectLoadImage = "inspect_native_load_image"

// InspectLoadImageOp is the row of inspect_native_load_image.
var InspectLoadImageOp = define[NoParams, result.LoadImage](memoryTopic, Operation{
	Name:    InspectLoadImage,
	Summary: "Show how the file was loaded: mappings, relocations and entry points",
	Use:     "Use it when addresses look wrong, or to verify how a raw image was mapped.",
	Example: `{}`,
	Expect:  `"mappings":[{`,
	Sweep:   []Question{{About: Binary}},
})
