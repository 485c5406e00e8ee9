package ghidra

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// jdk is a Java development kit that the installation accepts.
type jdk struct{ home, version string }

func (j jdk) tool(name string) string { return filepath.Join(j.home, "bin", executable(name)) }

// javaRange is the Java releases that a Ghidra runs on; a zero newest leaves the range open.
type javaRange struct{ oldest, newest int }

func (in *installation) javaRange() javaRange {
	return javaRange{
		versionNumbers(in.application.first("application.java.min"))[0],
		versionNumbers(in.application.first("application.java.max"))[0],
	}
}

func (r javaRange) String() string {
	if r.newest == 0 {
		return fmt.Sprintf("a 64-bit JDK %d or newer", r.oldest)
	}
	return fmt.Sprintf("a 64-bit JDK from %d to %d", r.oldest, r.newest)
}

// findJDK returns the first JDK that fits. Its error says what was wrong with each that it passed over.
func findJDK(env environment, in *installation, usual []string) (jdk, error) {
	var passed []string
	for home := range javaHomes(env, in, usual) {
		j, err := readJDK(home, in.javaRange())
		if err == nil {
			return j, nil
		}
		if reason := fmt.Sprintf("%s %v", home, err); !slices.Contains(passed, reason) {
			passed = append(passed, reason)
		}
	}
	if len(passed) == 0 {
		passed = []string{"no Java was found through JAVA_HOME, on PATH or in the usual folders"}
	}
	return jdk{}, errors.New(strings.Join(passed, "; "))
}

// whyNotJavaHome returns a clause for doctor if JAVA_HOME names another JDK than the chosen one.
func whyNotJavaHome(env environment, in *installation, chosen jdk) string {
	home := env("JAVA_HOME")
	if home == "" || home == chosen.home {
		return ""
	}
	switch named, err := readJDK(home, in.javaRange()); {
	case err != nil:
		return fmt.Sprintf("; JAVA_HOME is not used, because %s %v", home, err)
	case named != chosen:
		return "; JAVA_HOME is not used, because Ghidra's support/launch.properties sets JAVA_HOME_OVERRIDE"
	}
	return ""
}

// javaHomes yields candidates, the most deliberate choice first, and looks no further than it is asked to.
func javaHomes(env environment, in *installation, usual []string) iter.Seq[string] {
	sources := []func() []string{
		func() []string {
			override := cmp.Or(in.launchValues(env, "JAVA_HOME_OVERRIDE")...)
			return []string{strings.Trim(override, `"`), env("JAVA_HOME")}
		},
		func() (homes []string) {
			for _, java := range onPath(env, executable("java")) {
				homes = append(homes, filepath.Dir(filepath.Dir(java)))
			}
			return homes
		},
		func() []string { // what the user once told Ghidra's own launcher
			if settings := in.userSettings(env); settings != "" {
				saved, _ := userfile.ReadText(filepath.Join(settings, "java_home.save"))
				return []string{strings.TrimSpace(string(saved))}
			}
			return nil
		},
		func() []string { return glob(usual) },
	}
	return func(yield func(string) bool) {
		for _, source := range sources {
			for _, home := range source() {
				if home != "" && !yield(home) {
					return
				}
			}
		}
	}
}

func usualJavaFolders(env environment) []string {
	managed := below(env("HOME"), ".sdkman/candidates/java/*", ".jdks/*", ".asdf/installs/java/*", ".local/share/mise/installs/java/*")
	switch runtime.GOOS {
	case "windows":
		return below(env("ProgramFiles"), "Java/*", "Eclipse Adoptium/*", "Microsoft/jdk*", "Amazon Corretto/*", "Zulu/*")
	case "darwin":
		return slices.Concat([]string{"/Library/Java/JavaVirtualMachines/*/Contents/Home",
			"/opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home", "/usr/local/opt/openjdk*/libexec/openjdk.jdk/Contents/Home"},
			below(env("HOME"), "Library/Java/JavaVirtualMachines/*/Contents/Home"), managed)
	}
	return append([]string{"/usr/lib/jvm/*", "/usr/lib64/jvm/*", "/usr/java/*", "/opt/java/*", "/opt/jdk*"}, managed...)
}

// readJDK judges a JDK by its release file, since asking java itself takes longer than a stored answer.
func readJDK(home string, accepted javaRange) (jdk, error) {
	home, err := resolve(home)
	if err != nil {
		return jdk{}, errors.New("does not exist")
	}
	release, _ := readProperties(filepath.Join(home, "release"))
	j := jdk{home, strings.Trim(release.first("JAVA_VERSION"), `"`)}
	feature := versionNumbers(strings.TrimPrefix(j.version, "1."))[0]
	processor := strings.Trim(release.first("OS_ARCH"), `"`)
	switch {
	case j.version == "" || !isRunnable(j.tool("java")):
		return jdk{}, errors.New("is not a Java home")
	case feature < accepted.oldest || accepted.newest != 0 && feature > accepted.newest:
		return jdk{}, fmt.Errorf("is Java %d", feature)
	case !isRunnable(j.tool("javac")):
		return jdk{}, errors.New("is a JRE, which has no compiler")
	case slices.Contains([]string{"x86", "i386", "i586", "i686", "arm"}, processor):
		return jdk{}, errors.New("is a 32-bit Java")
	}
	return j, nil
}
