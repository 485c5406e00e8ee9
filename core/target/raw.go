package target

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/fault"
)

// RawArchitectures lists the short names of the processors that a raw image may be for.
// Any other is named by its language in Ghidra.
var RawArchitectures = []string{MOS6502, X86, AMD64, ARM, Thumb, ARM64, M68K}

// RawChoices says, for a help text or a message, what the architecture of a raw image may be.
var RawChoices = strings.Join(RawArchitectures, ", ") + ", or a Ghidra language id such as MIPS:BE:32:default"

var rawProcessors = map[string]struct{ lastAddress, alignment uint64 }{
	MOS6502: {math.MaxUint16, 1},
	X86:     {math.MaxUint32, 1},
	AMD64:   {math.MaxUint64, 1},
	ARM:     {math.MaxUint32, 4},
	Thumb:   {math.MaxUint32, 2},
	ARM64:   {math.MaxUint64, 4},
	M68K:    {math.MaxUint32, 2},
}

// Language is what the id of one of Ghidra's languages states.
type Language struct {
	BigEndian bool
	Bits      int
}

// ParseLanguage reads an id of the form processor:endianness:bits:variant.
func ParseLanguage(id string) (_ Language, ok bool) {
	if !strings.Contains(id, ":") {
		return Language{}, false
	}
	parts := regexp.MustCompile(`^[\w./+-]{1,40}:(LE|BE|LEBE):(\d{1,2}):[\w ./+-]{1,60}$`).FindStringSubmatch(id)
	if parts == nil {
		return Language{}, false
	}
	bits, _ := strconv.Atoi(parts[2])
	return Language{parts[1] != "LE", bits}, true
}

// languageProcessors gives the short name of the languages that have one.
var languageProcessors = map[string]string{
	"x86:LE:32:default": X86, "x86:LE:64:default": AMD64, "AARCH64:LE:64:v8A": ARM64, "AARCH64:LE:64:AppleSilicon": ARM64,
	"ARM:LE:32:Cortex": Thumb, "ARM:LE:32:v8-m": Thumb,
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
	if _, named := ParseLanguage(o.Architecture); !known && !named {
		return o, invalidOption("architecture", fault.InvalidValue, "A raw image needs an architecture: %s.", RawChoices)
	}
	digits, prefixed := strings.CutPrefix(strings.ToLower(o.EntryPoint), "0x")
	entry, err := strconv.ParseUint(digits, 16, 64)
	if !prefixed || err != nil || len(digits) > 16 {
		return o, invalidOption("entry_point", fault.InvalidFormat, "A raw image needs an entry point, the address of its first byte: 0x and 1 to 16 hex digits.")
	}
	if known && entry%processor.alignment != 0 {
		return o, invalidOption("entry_point", fault.InvalidValue, "An entry point for %s is the address of the image's first byte, and must be a multiple of %d.", o.Architecture, processor.alignment)
	}
	o.EntryPoint = fmt.Sprintf("%#x", entry)
	return o, nil
}

func (t *Target) placeRaw(file *io.SectionReader) error {
	if err := t.refuseHexText(file); err != nil {
		return err
	}
	base, _ := strconv.ParseUint(t.EntryPoint, 0, 64) // checked with the options
	last := uint64(math.MaxUint64)                    // only Ghidra knows the space of a language
	if processor, known := rawProcessors[t.Architecture]; known {
		last = processor.lastAddress
	}
	if base > last || uint64(t.Size-1) > last-base {
		return invalidOption("entry_point", fault.OutOfRange, "%d bytes at %s do not fit the address space of %s.", t.Size, t.EntryPoint, t.Architecture)
	}
	t.Architectures = []string{t.Architecture}
	vectors := readVectorTable(file)
	handlers := vectors.handlers(base)
	switch {
	case t.Architecture == ARM && (vectors.evident() || handlers != nil):
		return invalidOption("architecture", fault.InvalidValue, "%s starts with a Cortex-M vector table, so its code is Thumb. %s To decode it as ARM all the same, give the architecture ARM:LE:32:v7.",
			t.Name(), vectors.advice())
	case t.Architecture == Thumb && vectors.evident() && handlers == nil:
		return invalidOption("entry_point", fault.InvalidValue, "The vector table of %s puts its reset handler at %#x, which is not in the code of an image at %s. %s",
			t.Name(), vectors.words[1]-1, t.EntryPoint, vectors.advice())
	case t.Processor() == Thumb:
		t.Handlers, t.ReadOnly = handlers, handlers != nil && base < sramStart && vectors.words[0]>>28 != uint32(base>>28)
	}
	return nil
}

// refuseHexText stops the text that a programmer takes from being decoded as machine code.
func (t *Target) refuseHexText(file *io.SectionReader) error {
	start := make([]byte, 1024)
	n, _ := file.ReadAt(start, 0)
	record := regexp.MustCompile(`^\x{feff}?\s*(:|S[0-3])[[:xdigit:]]{8,}[ \t]*[\r\n]`).FindSubmatch(start[:n])
	if record == nil {
		return nil
	}
	name, format := "a Motorola S-record", "srec"
	if record[1][0] == ':' {
		name, format = "an Intel HEX", "ihex"
	}
	return fault.New(fault.UnsupportedTarget, "%s is %s file: text that spells out an image, not the image itself.", t.Path, name).
		Remedy("Convert it with `objcopy -I %s -O binary FILE image.bin`. Open image.bin with the format raw-binary, an architecture (thumb for a Cortex-M) "+
			"and, as the entry point, the lowest address that `objdump -h FILE` shows.", format)
}
