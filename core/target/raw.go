package target

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/fault"
)

// RawArchitectures lists the processors that a raw image may be for.
var RawArchitectures = []string{MOS6502, X86, AMD64, ARM, ARM64, M68K}

var rawProcessors = map[string]struct{ lastAddress, alignment uint64 }{
	MOS6502: {math.MaxUint16, 1},
	X86:     {math.MaxUint32, 1},
	AMD64:   {math.MaxUint64, 1},
	ARM:     {math.MaxUint32, 4},
	ARM64:   {math.MaxUint64, 4},
	M68K:    {math.MaxUint32, 2},
}

// checked validates the options and spells the entry point canonically.
func (o Options) checked() (Options, error) {
	switch {
	case o.Format == "" && o.EntryPoint != "":
		return o, invalidOption("entry_point", fault.InvalidValue, "An entry point is only for the format raw-binary.")
	case o.Format == "":
		return o, nil
	case o.Format != Raw:
		return o, invalidOption("format", fault.InvalidValue, "The only format to ask for is raw-binary; the others are read from the header.")
	}
	processor, known := rawProcessors[o.Architecture]
	if !known {
		return o, invalidOption("architecture", fault.InvalidValue, "A raw image needs an architecture: %s.", strings.Join(RawArchitectures, ", "))
	}
	digits, prefixed := strings.CutPrefix(strings.ToLower(o.EntryPoint), "0x")
	entry, err := strconv.ParseUint(digits, 16, 64)
	if !prefixed || err != nil || len(digits) > 16 {
		return o, invalidOption("entry_point", fault.InvalidFormat, "A raw image needs an entry point: 0x and 1 to 16 hex digits.")
	}
	if entry%processor.alignment != 0 {
		return o, invalidOption("entry_point", fault.InvalidValue, "An entry point for %s must be a multiple of %d.", o.Architecture, processor.alignment)
	}
	o.EntryPoint = fmt.Sprintf("%#x", entry)
	return o, nil
}

func (t *Target) placeRaw() error {
	entry, _ := strconv.ParseUint(t.EntryPoint, 0, 64) // checked with the options
	if last := rawProcessors[t.Architecture].lastAddress; entry > last || uint64(t.Size-1) > last-entry {
		return invalidOption("entry_point", fault.OutOfRange, "%d bytes at %s do not fit the address space of %s.", t.Size, t.EntryPoint, t.Architecture)
	}
	t.Architectures = []string{t.Architecture}
	return nil
}
