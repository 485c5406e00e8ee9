package lookup

import (
	"slices"
	"strconv"
	"strings"
)

// SplitOffset reads "main+0x1c", and "+0x1170", whose empty base stands for the image base.
func SplitOffset(text string) (base string, offset uint64, ok bool) {
	at := strings.LastIndex(text, "+0x")
	if at < 0 {
		return "", 0, false
	}
	offset, err := strconv.ParseUint(text[at+len("+0x"):], 16, 64)
	return text[:at], offset, err == nil
}

// WithoutFile takes a file's name out of a backtrace's "app+0x1170", "./app(+0x1170)" or
// "./app(main+0x1c)". The name is not part of a query id, so no answer may depend on it.
// Even in a file named main, "main+0x1c" counts from the function, as objdump prints it.
func WithoutFile(text, fileName string) string {
	isFile := func(path string) bool { return path[strings.LastIndexAny(path, `/\`)+1:] == fileName }
	if path, rest, found := strings.Cut(text, "("); found && isFile(path) {
		inner, closed := strings.CutSuffix(rest, ")")
		if _, _, ok := SplitOffset(inner); ok && closed {
			return inner
		}
	}
	if base, _, ok := SplitOffset(text); ok && isFile(base) && base != "main" {
		return text[len(base):]
	}
	return text
}

var generatedPrefixes = []string{"DAT", "LAB", "FUN", "SUB", "UNK", "EXT", "PTR", "BYTE", "WORD", "DWORD", "QWORD", "s", "u"}

// GeneratedAddress returns the address that a made-up name such as DAT_00104010 or
// s_usage_00102004 ends in. Pseudocode shows some that are not symbols.
func GeneratedAddress(name string) (uint64, bool) {
	prefix, _, _ := strings.Cut(strings.TrimPrefix(name, "_"), "_")
	digits := name[strings.LastIndexByte(name, '_')+1:]
	address, err := strconv.ParseUint(digits, 16, 64)
	return address, err == nil && len(digits) >= 4 && slices.Contains(generatedPrefixes, prefix)
}
