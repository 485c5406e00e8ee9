package version

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
)

// Code names the running code, in a form that fits a file name. Every build of one release or
// of one clean commit has the same name, on any system. Any other build shares its name only with its copies.
func Code() string { return code() }

var code = sync.OnceValue(func() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		if name := released(build); name != "" && !builtInWorktree() {
			return name
		}
	}
	return "build-" + short(executable())
})

func short(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// released names a build whose module version pins all of its code, and is empty for any other.
func released(build *debug.BuildInfo) string {
	for _, module := range append([]*debug.Module{&build.Main}, build.Deps...) {
		if !strings.HasPrefix(module.Version, "v") || strings.HasSuffix(module.Version, "dirty") || module.Replace != nil {
			return ""
		}
	}
	command := build.Path
	for _, setting := range build.Settings {
		if setting.Key == "-tags" {
			command += " " + setting.Value
		}
	}
	return withoutBase(build.Main.Version) + "-" + short(command)[:8]
}

// withoutBase reduces a pseudo-version to its time and commit. The tag that it starts with is missing from a shallow clone.
func withoutBase(version string) string {
	const form = "yyyymmddhhmmss-abcdefabcdef"
	end := version[max(0, len(version)-len(form)):]
	if when, commit, _ := strings.Cut(end, "-"); len(when) == 14 && len(commit) == 12 && strings.Trim(when, "0123456789") == "" {
		return end
	}
	return version
}

// builtInWorktree is true if the source lies in a linked Git worktree. Go gives
// such a build the version of whichever checkout encloses it, whatever the code.
func builtInWorktree() bool {
	_, file, _, _ := runtime.Caller(0)
	info, err := os.Stat(filepath.Join(file, "../../../../.git"))
	return filepath.IsAbs(file) && err == nil && !info.IsDir()
}
