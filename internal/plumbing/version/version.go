// Package version names the running build.
package version

import "runtime/debug"

// stamped is set by the release build, through the linker.
var stamped string

// String returns the release's version, else the module version that Go recorded, else "devel".
func String() string {
	if stamped != "" {
		return stamped
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "devel"
}
