package builtin

import (
	"context"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/edsrzf/mmap-go"

	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

// Survey is what the headers of a file say of its contents.
type Survey struct {
	// CodeBytes counts the code that the provider can disassemble.
	CodeBytes uint64
	// DWARF is set if there is enough of it to describe much of the code. Less comes from a few libraries that were linked in.
	DWARF bool
	// Metadata is set if a Go, Objective-C or Swift compiler has described the program's types in it.
	Metadata bool
}

// codePerDWARFByte leaves a wide margin: the DWARF of a whole program is larger than its code, unless it is compressed.
const codePerDWARFByte = 10

// metadataSections are how the sections with such descriptions begin. Only Go gives a PE file a .symtab.
var metadataSections = []string{".go.buildinfo", "__go_buildinfo", ".symtab", "__objc_classlist", "__objc_selrefs", "__swift5_", "swift5_", ".sw5"}

// SurveyOf reads only the headers, since even a command that a cache answers waits for it.
// For the same reason it does not check the file's digest, so no answer may rest on it.
func SurveyOf(t target.Target) (Survey, error) {
	return guarded(context.Background(), t, func() (found Survey, _ error) {
		debug.SetPanicOnFault(true) // the file may shrink while it is mapped
		file, _, err := userfile.Open(t.Path)
		if err != nil {
			return found, err
		}
		defer file.Close()
		mapped, err := mmap.Map(file, mmap.RDONLY, 0)
		if err != nil {
			return found, err
		}
		defer mapped.Unmap() //nolint:errcheck // nothing was written
		image, err := objfile.Open(mapped[t.Offset:][:t.Size], t)
		if err != nil {
			return found, err
		}
		for _, s := range image.Sections {
			if s.HoldsCode() && image.NoCode == "" {
				found.CodeBytes += s.Size
			}
			found.Metadata = found.Metadata || slices.ContainsFunc(metadataSections, func(name string) bool { return strings.HasPrefix(s.Name, name) })
		}
		found.DWARF = image.DWARFBytes > found.CodeBytes/codePerDWARFByte
		return found, nil
	})
}
