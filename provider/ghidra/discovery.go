package ghidra

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
)

var errNotInstalled = errors.New("no Ghidra was found through GHIDRA_INSTALL_DIR, on PATH or in the usual folders")

// findInstallation takes GHIDRA_INSTALL_DIR at its word. Otherwise it takes the first supported
// release on PATH, or the newest in the usual folders.
func findInstallation(env environment, usual []string) (*installation, error) {
	if dir := env("GHIDRA_INSTALL_DIR"); dir != "" {
		return readInstallation(dir)
	}
	var unsupported *installation
	supported := func(dir string) *installation {
		in, err := readInstallation(dir)
		if err != nil {
			return nil
		}
		if !in.supported() {
			unsupported = in
			return nil
		}
		return in
	}
	for _, launcher := range onPath(env, "ghidraRun", "analyzeHeadless", "ghidra", "ghidraRun.bat", "analyzeHeadless.bat") {
		// Homebrew and Nix put a wrapper in bin, beside the release.
		for _, relative := range []string{".", "..", "../libexec", "../lib/ghidra"} {
			if in := supported(filepath.Join(filepath.Dir(launcher), relative)); in != nil {
				return in, nil
			}
		}
	}
	var found []*installation
	for _, dir := range glob(usual) {
		if in := supported(dir); in != nil {
			found = append(found, in)
		}
	}
	switch {
	case len(found) > 0:
		return slices.MaxFunc(found, func(a, b *installation) int {
			return slices.Compare(versionNumbers(a.version()), versionNumbers(b.version()))
		}), nil
	case unsupported != nil:
		return nil, fmt.Errorf("%w, except for version %s in %s", errNotInstalled, unsupported.version(), unsupported.dir)
	}
	return nil, errNotInstalled
}

func usualGhidraFolders(env environment) []string {
	switch runtime.GOOS {
	case "windows":
		return slices.Concat(below(env("ProgramFiles"), "[Gg]hidra*"), below(env("SystemDrive"), `\[Gg]hidra*`),
			below(env("ProgramData"), "chocolatey/lib/ghidra/tools/ghidra*"), below(env("USERPROFILE"), "ghidra*", "scoop/apps/ghidra/current"))
	case "darwin":
		return append(below(env("HOME"), "ghidra*", "Applications/ghidra*"),
			"/opt/homebrew/opt/ghidra/libexec", "/usr/local/opt/ghidra/libexec", "/Applications/ghidra*", "/opt/ghidra*")
	}
	return append(below(env("HOME"), "ghidra*"), "/opt/ghidra*", "/opt/ghidra/ghidra*", "/usr/share/ghidra", "/usr/local/ghidra*",
		"/snap/ghidra/current/ghidra*", "/home/linuxbrew/.linuxbrew/opt/ghidra/libexec")
}
