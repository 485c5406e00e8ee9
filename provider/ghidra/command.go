package ghidra

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

const listSeparator = string(os.PathListSeparator)

// idleLimit is how long a worker waits for its next question. Tests shorten it.
var idleLimit = 10 * time.Minute

// quickCompilerLimit is the size of target up to which analysis ends before Java's optimising compiler has paid for itself.
const quickCompilerLimit = 256 << 10

// command returns the java command that Ghidra's launch script would build, less its two
// helper JVMs, and with every folder that Ghidra writes to moved into the scratch folder.
func (l *launcher) command(folder scratch, classPath, archiveOptions []string, registration string) *exec.Cmd {
	options := slices.DeleteFunc(l.launchValues(l.env, "VMARGS"), func(option string) bool {
		// The first two rule out a class-data archive, and a second collector is an error.
		return strings.HasPrefix(option, "-Djava.system.class.loader=") || strings.HasPrefix(option, "-Xshare:") ||
			strings.HasPrefix(option, "-XX:+Use") && strings.HasSuffix(option, "GC")
	})
	if l.settings.heap != "" {
		options = append(options, "-Xmx"+l.settings.heap)
	} else {
		options = append(options, "-XX:MaxRAMPercentage=50")
	}
	if l.target.Size <= quickCompilerLimit {
		options = append(options, "-XX:TieredStopAtLevel=1")
	}
	var userExtensions []string
	for _, e := range l.extensions {
		if e.user {
			userExtensions = append(userExtensions, e.dir)
		}
	}
	options = append(options,
		"-XX:+UseSerialGC",
		// Parts of Ghidra catch OutOfMemoryError and carry on with less than the whole answer.
		"-XX:+ExitOnOutOfMemoryError",
		"-XX:-UsePerfData", "-XX:-CreateCoredumpOnCrash",
		"-XX:+DisplayVMOutputToStderr", "-Xlog:disable", "-Xlog:all=error:stderr",
		"--add-opens=java.base/java.lang=ALL-UNNAMED", // for LostWork.java
		"-Djava.awt.headless=true",
		"-Djava.io.tmpdir="+folder.private(),
		"-Dapplication.tempdir="+folder.private(),
		"-Dapplication.cachedir="+folder.private(),
		// The user's Ghidra preferences are in no profile, so they must not reach an answer.
		"-Dapplication.settingsdir="+folder.private(),
		"-Dghidra.external.modules="+strings.Join(userExtensions, listSeparator),
		"-Drea.scratch="+string(folder),
		fmt.Sprint("-Drea.idle.ms=", idleLimit.Milliseconds()),
	)
	options = append(append(options, archiveOptions...), "rea.bridge.Main")
	if registration != "" {
		options = append(options, registration)
	}
	command := exec.Command(l.java.tool("java"), options...)
	command.Dir, command.Env = string(folder), l.javaEnvironment(classPath)
	return command
}

func (s *setup) javaEnvironment(classPath []string) []string {
	// Later entries win, so the user's own variables override launch.properties, as in Ghidra's script.
	variables := slices.DeleteFunc(append(s.launchValues(s.env, "ENVVARS"), os.Environ()...), func(variable string) bool {
		// Options that are in no profile must not reach the JVM.
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "JDK_JAVAC_OPTIONS"}, name)
	})
	if runtime.GOOS == "linux" {
		// In the C locale Java cannot open a path with an accent.
		variables = append(variables, "LC_ALL=C.UTF-8")
	}
	return append(variables, "CLASSPATH="+strings.Join(classPath, listSeparator))
}
