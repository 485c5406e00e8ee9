package lookup

import (
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Respell finds the known name that another tool prints as the given one, for a provider to try
// when it has no such name. It knows "puts@plt" from objdump, "puts@GLIBC_2.2.5" and "ns::f(int)"
// from nm, and "puts" for the "_puts" of Mach-O and 32-bit Windows.
func Respell(name string, known []string) (string, bool) {
	unversioned, _, _ := strings.Cut(name, "@")
	for _, spelling := range []string{unversioned, "_" + unversioned} {
		if spelling != name && unversioned != "" && slices.Contains(known, spelling) {
			return spelling, true
		}
	}
	if !strings.ContainsAny(unversioned, "( :") {
		return "", false
	}
	return mangled(unversioned, known)
}

// mangled returns the first known name, in text order, that demangles to the given one.
// A class's constructors share a demangled name, and the first is the complete one.
func mangled(name string, known []string) (found string, ok bool) {
	wanted := withoutSpace(name)
	for _, candidate := range known {
		symbol := candidate[strings.LastIndex(candidate, ":")+1:]
		if strings.HasPrefix(symbol, "__Z") { // Mach-O
			symbol = symbol[1:]
		}
		if ok && candidate >= found || !strings.HasPrefix(symbol, "_Z") && !strings.HasPrefix(symbol, "_R") {
			continue
		}
		// The limit, a power of two, stops a short name from expanding without end.
		if text, err := demangle.ToString(symbol, demangle.MaxLength(16)); err == nil && withoutSpace(text) == wanted {
			found, ok = candidate, true
		}
	}
	return found, ok
}
