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
	if l.target.Size <= quickCompilerLimit || l.atlas != nil {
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
		"-XX:-UsePerfData", "-XX:+DisableAttachMechanism", "-XX:-CreateCoredumpOnCrash",
		"-XX:+DisplayVMOutputToStderr", "-Xlog:disable", "-Xlog:all=error:stderr",
		"-Djava.awt.headless=true",
		"-Djava.io.tmpdir="+folder.private(),
		"-Dapplication.tempdir="+folder.private(),
		"-Dapplication.cachedir="+folder.private(),
		// The user's preferences, files, libraries, name and place are in no profile, so they must not reach an answer.
		"-Dapplication.settingsdir="+folder.private(),
		"-Duser.home="+folder.private(), "-Djava.library.path="+folder.private(),
		"-Duser.name=rea", "-Duser.timezone=UTC", "-Duser.language=en", "-Duser.country=US",
		"-Djdk.net.hosts.file="+os.DevNull, // so no host's name is looked up, not even this one's
		"-Dghidra.external.modules="+strings.Join(userExtensions, listSeparator),
		"-Drea.scratch="+string(folder),
		fmt.Sprint("-Drea.idle.ms=", idleLimit.Milliseconds()),
	)
	options = append(append(options, archiveOptions...), "rea.bridge.Main")
	if registration != "" {
		options = append(options, registration)
	}
	command := exec.Command(l.java.tool("java"), options...)
	command.Dir, command.Env = string(folder), l.javaEnvironment(classPath, folder)
	return command
}

// javaEnvironment holds none of the user's variables, which are in no profile.
func (s *setup) javaEnvironment(classPath []string, folder scratch) []string {
	// Later entries win. The PATH holds no program, since Ghidra runs swift if it finds it.
	variables := append(s.launchValues(s.env, "ENVVARS"),
		"CLASSPATH="+strings.Join(classPath, listSeparator), "PATH="+folder.private(), "HOME="+folder.private(), "TZ=UTC0")
	switch runtime.GOOS {
	case "windows": // os/exec adds SystemRoot
		return append(variables, "TEMP="+folder.private(), "TMP="+folder.private())
	case "darwin":
		return variables
	}
	// In the C locale Java cannot open a path with an accent.
	return append(variables, "LC_ALL=C.UTF-8")
}
