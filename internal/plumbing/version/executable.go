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
	info, err := os.Stat(running(path))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%q %d %d", path, info.Size(), info.ModTime().UnixNano())
}

// running names the executable so that, on Linux, it is right even after an upgrade has replaced the file.
func running(path string) string {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe"
	}
	return path
}
