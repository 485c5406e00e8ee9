package registry

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// stateDir returns the folder for what rea keeps on the user's behalf, or "" if this user has none. Unlike the cache, it is never cleaned.
func stateDir() string {
	if dir := os.Getenv("REA_STATE_DIR"); dir != "" {
		return userfile.Absolute(userfile.ExpandHome(dir))
	}
	base := userfile.ExpandHome(os.Getenv("XDG_STATE_HOME"))
	switch {
	case filepath.IsAbs(base):
	case runtime.GOOS == "windows" || runtime.GOOS == "darwin":
		base, _ = os.UserConfigDir()
	default:
		base = userfile.ExpandHome("~/.local/state")
	}
	if !filepath.IsAbs(base) {
		return ""
	}
	return filepath.Join(userfile.Clean(base), "rea")
}
