package ghidra

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// supportedMajor is the series of Ghidra releases that the bridge is written for.
const supportedMajor = 12

// environment looks up a variable, as os.Getenv does.
type environment func(name string) string

// installation is an unpacked Ghidra release.
type installation struct {
	dir         string
	application properties // Ghidra/application.properties
	launch      properties // support/launch.properties
}

func readInstallation(dir string) (*installation, error) {
	// Ghidra itself works with resolved paths, and a link that moves must not move under a worker.
	dir, err := resolve(dir)
	if err != nil {
		return nil, err
	}
	in := &installation{dir: dir}
	if in.application, err = readProperties(in.path("Ghidra/application.properties")); err != nil {
		return nil, err
	}
	in.launch, _ = readProperties(in.path("support/launch.properties")) // a check reports its absence
	return in, nil
}

func (in *installation) path(relative string) string {
	return filepath.Join(in.dir, filepath.FromSlash(relative))
}

func (in *installation) version() string { return in.application.first("application.version") }

func (in *installation) supported() bool { return versionNumbers(in.version())[0] == supportedMajor }

// platforms lists the folders that may hold native programs for this machine, in Ghidra's order.
func platforms() []string {
	system := cmp.Or(map[string]string{"darwin": "mac", "windows": "win"}[runtime.GOOS], runtime.GOOS)
	switch {
	case runtime.GOARCH == "amd64":
		return []string{system + "_x86_64"}
	case runtime.GOARCH != "arm64":
		return nil
	case system == "mac" || system == "win": // both emulate x86-64
		return []string{system + "_arm_64", system + "_x86_64"}
	}
	return []string{system + "_arm_64"}
}

// decompiler returns the native decompiler for this machine, or "".
func (in *installation) decompiler() string {
	for _, platform := range platforms() {
		for _, folder := range []string{"build/os/", "os/"} {
			if path := in.path("Ghidra/Features/Decompiler/" + folder + platform + "/" + executable("decompile")); isFile(path) {
				return path
			}
		}
	}
	return ""
}

// launchValues returns the values of a launch.properties key, with those for this system, as LaunchSupport does.
func (in *installation) launchValues(env environment, key string) []string {
	system := cmp.Or(map[string]string{"darwin": "MACOS"}[runtime.GOOS], strings.ToUpper(runtime.GOOS))
	values := slices.Concat(in.launch[key], in.launch[key+"_"+system])
	for i, value := range values {
		values[i] = expand(env, value)
	}
	return values
}

func expand(env environment, value string) string {
	if !strings.Contains(value, "${") {
		return value
	}
	return os.Expand(value, func(name string) string { return cmp.Or(env(name), "${"+name+"}") })
}

// userSettings returns the folder in which this user's Ghidra keeps its settings, or "".
func (in *installation) userSettings(env environment) string {
	home := env("HOME")
	base, name := env("XDG_CONFIG_HOME"), "ghidra"
	for _, option := range in.launchValues(env, "VMARGS") {
		if dir, ok := strings.CutPrefix(option, "-Dapplication.settingsdir="); ok {
			base = cmp.Or(dir, base)
		}
	}
	if runtime.GOOS == "windows" {
		home = env("USERPROFILE")
	}
	switch {
	case base != "":
		if relative, err := filepath.Rel(home, base); err != nil || !filepath.IsLocal(relative) {
			name = cmp.Or(env("USER"), env("USERNAME"), env("LOGNAME"), filepath.Base(home)) + "-ghidra"
		}
	case home == "":
		return ""
	case runtime.GOOS == "windows":
		base = env("APPDATA")
	case runtime.GOOS == "darwin":
		base = filepath.Join(home, "Library")
	default:
		base = filepath.Join(home, ".config")
	}
	release := strings.ToUpper(strings.ReplaceAll(in.application.first("application.release.name"), " ", ""))
	return filepath.Join(base, name, "ghidra_"+in.version()+"_"+release)
}
