package userfile

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// ExpandHome replaces the ~ of "~" or "~/…" with the home folder, for a path that
// no shell has seen. Any other path, or any path if there is no home, stays as it is.
func ExpandHome(path string) string {
	rest, marked := strings.CutPrefix(path, "~")
	if !marked || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return path
	}
	return home + rest
}

// Clean is filepath.Clean for a user's path: it names the file that the kernel would open,
// so a ".." leaves the folder that a symbolic link leads to. filepath.Join and Dir are safe
// on the result. A path that the kernel would refuse stays as it is, and is refused when used.
func Clean(path string) string {
	if runtime.GOOS == "windows" { // it removes ".." before it follows links
		return filepath.Clean(path)
	}
	if strings.HasSuffix(path, "/") || strings.HasSuffix(path, "/.") {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return path
		}
	}
	last := strings.LastIndex("/"+path+"/", "/../")
	if last < 0 {
		return filepath.Clean(path)
	}
	end := last + len("..")
	folder, err := filepath.EvalSymlinks(path[:end])
	if err != nil {
		return path
	}
	return filepath.Join(folder, path[end:])
}

// Absolute is Clean in absolute form. A path stays as it is if it is empty or the working folder is gone.
func Absolute(path string) string {
	switch {
	case path == "":
		return path
	case runtime.GOOS == "windows":
		absolute, _ := filepath.Abs(path)
		return cmp.Or(absolute, path)
	case filepath.IsAbs(path):
		return Clean(path)
	}
	folder, err := os.Getwd()
	if err != nil {
		return path
	}
	return Clean(folder + "/" + path)
}

// SameFile reports whether two paths lead to one existing file.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
