package ghidra

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rea-conform/rea/core/target"
)

// processorModules names the module that describes each architecture.
var processorModules = map[string]string{
	target.X86: "x86", target.AMD64: "x86", target.ARM: "ARM", target.ARM64: "AARCH64", target.MIPS: "MIPS", target.RISCV: "RISCV",
	target.PowerPC: "PowerPC", target.Hexagon: "Hexagon", target.MOS6502: "6502", target.M68K: "68000",
}

// fingerprint tells installations apart, and notices when a file that shapes answers about an
// architecture is replaced. Every stored answer pays for it, so it goes by size and time, and
// looks at about two hundred files of the thousands. With no architecture it covers them all.
func (s *setup) fingerprint(architecture string) string {
	sum := sha256.New()
	fmt.Fprintln(sum, s.bridge(), s.dir, s.java, s.application, s.launch)
	for _, group := range moduleGroups {
		for _, module := range subfolders(s.path(group)) {
			stamp(sum, filepath.Join(module, "lib", filepath.Base(module)+".jar"))
		}
	}
	trees := []string{
		s.decompiler(), s.path("Ghidra/patch"), s.path("Ghidra/Features/Base/data/typeinfo"), s.path("Ghidra/Features/FunctionID/data"),
		s.path("Ghidra/Processors"),
	}
	if module, known := processorModules[architecture]; known {
		trees[len(trees)-1] = s.path("Ghidra/Processors/" + module + "/data")
	}
	for _, e := range s.extensions {
		trees = append(trees, e.dir)
	}
	for _, tree := range trees {
		stampTree(sum, tree)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func stampTree(w io.Writer, root string) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		// Ghidra compiles a .sla file from its source when it needs to, which changes nothing.
		generated := strings.HasSuffix(path, ".sla") && isFile(path+"spec") || strings.HasSuffix(path, ".lock")
		if err == nil && !entry.IsDir() && !generated {
			stamp(w, path)
		}
		return nil
	})
}

func stamp(w io.Writer, path string) {
	if info, err := os.Stat(path); err == nil {
		fmt.Fprintln(w, path, info.Size(), info.ModTime().UnixNano())
	} else {
		fmt.Fprintln(w, path)
	}
}
