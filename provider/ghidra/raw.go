package ghidra

import (
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
)

// rawLanguages gives Ghidra's language and compiler for a raw image, which has no header to name them.
var rawLanguages = map[string][2]string{
	target.X86:     {"x86:LE:32:default", "gcc"},
	target.AMD64:   {"x86:LE:64:default", "gcc"},
	target.ARM:     {"ARM:LE:32:v7", "default"},
	target.Thumb:   {"ARM:LE:32:Cortex", "default"},
	target.ARM64:   {"AARCH64:LE:64:v8A", "default"},
	target.MOS6502: {"6502:LE:16:default", "default"},
	target.M68K:    {"68000:BE:32:default", "default"},
}

// defaultCompiler stands in a profile for whichever compiler the language lists first.
const defaultCompiler = "language-default"

// rawLanguage returns no compiler for an architecture that is itself a language's id.
func rawLanguage(architecture string) (language, compiler string) {
	if known, ok := rawLanguages[architecture]; ok {
		return known[0], known[1]
	}
	return architecture, ""
}

// rawStarts returns the addresses at which the code of a raw image is entered.
func rawStarts(t target.Target) (starts []string) {
	if t.Handlers == nil {
		return []string{t.EntryPoint}
	}
	for _, handler := range t.Handlers {
		starts = append(starts, result.FormatAddress(handler))
	}
	return starts
}
