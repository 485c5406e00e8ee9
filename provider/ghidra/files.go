package ghidra

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// onPath returns every file on PATH with one of the names, links resolved.
func onPath(env environment, names ...string) []string {
	var found []string
	for _, dir := range filepath.SplitList(env("PATH")) {
		if !filepath.IsAbs(dir) { // the current folder may be a sample's
			continue
		}
		for _, name := range names {
			if path := filepath.Join(dir, name); isFile(path) {
				if path, err := resolve(path); err == nil {
					found = append(found, path)
				}
			}
		}
	}
	return found
}

// below returns the patterns under a folder, or nothing if the folder is not set.
func below(folder string, patterns ...string) []string {
	if folder == "" {
		return nil
	}
	literal := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(folder)
	paths := make([]string, len(patterns))
	for i, pattern := range patterns {
		paths[i] = filepath.Join(literal, pattern)
	}
	return paths
}

func glob(patterns []string) []string {
	var paths []string
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		paths = append(paths, matches...)
	}
	return paths
}

func resolve(path string) (string, error) {
	return filepath.EvalSymlinks(userfile.Absolute(userfile.ExpandHome(path)))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isRunnable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && (runtime.GOOS == "windows" || info.Mode()&0o111 != 0)
}

func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}
