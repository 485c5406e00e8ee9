package ghidra

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/session"
)

// The bridge watches Ghidra's helper processes through a class that it replaces and through
// private fields (see LostWork.java). Any release, or a patch, may move them.

const (
	decompilerJar     = "Ghidra/Features/Decompiler/lib/Decompiler.jar"
	demanglerJar      = "Ghidra/Features/GnuDemangler/lib/GnuDemangler.jar"
	decompilerFactory = "ghidra/app/decompiler/DecompileProcessFactory"
)

// watchHooks are the names that a compiled class must mention.
var watchHooks = []struct {
	jar, class string
	names      []string
}{
	{decompilerJar, "ghidra/app/decompiler/DecompInterface", []string{decompilerFactory}},
	{decompilerJar, "ghidra/app/decompiler/DecompileProcess", []string{"nativeProcess"}},
	{demanglerJar, "ghidra/app/util/demangler/gnu/GnuDemanglerNativeProcess", []string{"processesByName", "process", "writer"}},
}

// unwatchable says why the watch cannot attach to this installation, or is "".
func (in *installation) unwatchable() string {
	patches := glob(below(in.dir, "Ghidra/patch/*.jar"))
	patched := func(class string) bool {
		return isFile(in.path("Ghidra/patch/"+class+".class")) ||
			slices.ContainsFunc(patches, func(jar string) bool { return readFromJar(jar, class+".class") != "" })
	}
	if patched(decompilerFactory) {
		return "Ghidra/patch replaces " + filepath.Base(decompilerFactory)
	}
	for _, hook := range watchHooks {
		if patched(hook.class) {
			return "Ghidra/patch replaces " + filepath.Base(hook.class)
		}
		code := readFromJar(in.path(hook.jar), hook.class+".class")
		for _, name := range hook.names {
			// A class file gives each name's length before it. Without the class, the bridge does not compile.
			if code != "" && !strings.Contains(code, string([]byte{0, byte(len(name))})+name) {
				return filepath.Base(hook.class) + " does not mention " + filepath.Base(name)
			}
		}
	}
	return ""
}

// Examine makes the checks that are too slow for every command, and that do not stop Ghidra from answering.
func (p *Provider) Examine() []session.Check {
	var s survey
	if found := p.survey().setup; found != nil {
		if reason := found.unwatchable(); reason != "" {
			s.fail("ghidra-watch", unwatched, "rea cannot watch this Ghidra for work that it loses, so its answers are not kept: %s", reason)
		}
	}
	return s.checks
}
