package version

import (
	"fmt"
	"os"
	"runtime"
)

// Executable fingerprints the running program, or is empty if that cannot be found. Any rebuild
// or upgrade changes its size or time; hashing it would cost more than most answers.
func Executable() string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	running := path
	if runtime.GOOS == "linux" { // right even after an upgrade has replaced the file
		running = "/proc/self/exe"
	}
	info, err := os.Stat(running)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%q %d %d", path, info.Size(), info.ModTime().UnixNano())
}
