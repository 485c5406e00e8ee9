package ghidra

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
)

// survey is what a look at this machine found. Its setup is complete if every check passed.
type survey struct {
	installed bool
	version   string
	setup     *setup
	checks    []session.Check
}

// problem is the way in which a check fails.
type problem struct{ classification, code, remedy string }

const installRemedy = "Unpack a Ghidra 12 release from https://github.com/NationalSecurityAgency/ghidra/releases and set GHIDRA_INSTALL_DIR to the folder that holds ghidraRun."

var (
	notConfigured   = problem{"missing_analysis_engine", "not_configured", installRemedy}
	incomplete      = problem{"missing_analysis_engine", "executable_missing", installRemedy}
	wrongVersion    = problem{"config_drift", "unsupported_version", installRemedy}
	unreadVersion   = problem{"config_drift", "version_unresolved", installRemedy}
	unsupportedHost = problem{"unsupported_host", "unsupported_host", "Use Linux, macOS or Windows on x86-64 or arm64, or pass --provider builtin."}
	awkwardPath     = problem{"config_drift", "runtime_unavailable", "Move Ghidra to a folder without that character in its path."}
	unwatched       = problem{"config_drift", "unsupported_version", "Use a Ghidra without that change, or a newer rea."}
	noDecompiler    = problem{"missing_dependency", "executable_missing", `Build Ghidra's native programs for this machine, as "Building Native Components" in its GettingStarted guide describes.`}
)

func (s *survey) pass(name, detail string) {
	s.checks = append(s.checks, session.Check{Name: name, OK: true, Classification: "healthy", Detail: detail})
}

func (s *survey) fail(name string, p problem, format string, args ...any) {
	s.checks = append(s.checks, session.Check{Name: name, Classification: p.classification, Code: p.code, Remediation: p.remedy, Detail: fmt.Sprintf(format, args...)})
}

func (p *Provider) inspect() survey {
	in, err := findInstallation(p.env, p.usualGhidra)
	s := survey{installed: !errors.Is(err, errNotInstalled)}
	switch {
	case !s.installed:
		s.fail("ghidra", notConfigured, "%v", err)
	case err != nil:
		s.pass("ghidra", p.env("GHIDRA_INSTALL_DIR"))
	default:
		s.pass("ghidra", in.dir)
	}
	s.checkHost()
	switch {
	case !s.installed:
		return s
	case err != nil:
		s.fail("ghidra-installation", incomplete, "GHIDRA_INSTALL_DIR is not a Ghidra release: %v", err)
		return s
	}
	s.version = in.version()
	s.checkInstallation(in)
	java, err := findJDK(p.env, in, p.usualJava)
	if err != nil {
		remedy := fmt.Sprintf("Install %v, and set JAVA_HOME to it.", in.javaRange())
		s.fail("ghidra-java", problem{"missing_dependency", "runtime_missing", remedy}, "it needs %v, but %v", in.javaRange(), err)
		return s
	}
	s.pass("ghidra-java", fmt.Sprintf("JDK %s in %s%s", java.version, java.home, whyNotJavaHome(p.env, in, java)))
	s.setup = &setup{installation: in, java: java, bridge: bridgeDigest, extensions: in.extensions(p.env), env: p.env}
	return s
}

func (s *survey) checkHost() {
	if slices.Contains([]string{"linux", "darwin", "windows", "freebsd"}, runtime.GOOS) {
		s.pass("ghidra-platform", runtime.GOOS)
	} else {
		s.fail("ghidra-platform", unsupportedHost, "Ghidra does not run on %s", runtime.GOOS)
	}
	if len(platforms()) > 0 {
		s.pass("ghidra-architecture", runtime.GOARCH)
	} else {
		s.fail("ghidra-architecture", unsupportedHost, "Ghidra does not run on %s", runtime.GOARCH)
	}
}

func (s *survey) checkInstallation(in *installation) {
	// Java cannot name a resource in a jar whose path has "!", nor put the separator in a class path.
	if at := strings.IndexAny(in.dir, "!"+listSeparator); at >= 0 {
		s.fail("ghidra-installation", awkwardPath, "Ghidra cannot run from %s, because of the %q", in.dir, in.dir[at])
	} else {
		s.pass("ghidra-installation", in.path("Ghidra/application.properties"))
	}
	switch {
	case in.version() == "":
		s.fail("ghidra-version", unreadVersion, "%s names no version", in.path("Ghidra/application.properties"))
	case !in.supported():
		s.fail("ghidra-version", wrongVersion, "%s is version %s, and rea needs %d.x", in.dir, in.version(), supportedMajor)
	default:
		s.pass("ghidra-version", in.version())
	}
	needed := []string{"support/launch.properties", "Ghidra/Framework/Utility/lib/Utility.jar", "Ghidra/Features/Base/lib/Base.jar"}
	if at := slices.IndexFunc(needed, func(file string) bool { return !isFile(in.path(file)) }); at >= 0 {
		s.fail("ghidra-headless", incomplete, "%s is missing, as it is from a source checkout or a partial copy", in.path(needed[at]))
	} else {
		s.pass("ghidra-headless", in.path(needed[0]))
	}
	switch decompiler := in.decompiler(); {
	case decompiler == "":
		s.fail("ghidra-native_decompiler", noDecompiler, "%s has no native decompiler for %s/%s", in.dir, runtime.GOOS, runtime.GOARCH)
	case !isRunnable(decompiler):
		unpacked := problem{"missing_dependency", "executable_missing", "Unpack the release again with a tool that keeps file modes, such as unzip."}
		s.fail("ghidra-native_decompiler", unpacked, "the native decompiler %s is not executable", decompiler)
	default:
		s.pass("ghidra-native_decompiler", decompiler)
	}
}

// err returns the first failed check as an error.
func (s survey) err() error {
	type rejection struct {
		ProviderID string `json:"provider_id"`
		Code       string `json:"code"`
		Reason     string `json:"reason"`
	}
	for _, check := range s.checks {
		if !check.OK {
			return fault.New(fault.ProviderUnavailable, "Ghidra is not available: %s.", check.Detail).Remedy("%s", check.Remediation).
				With(struct {
					Rejections []rejection `json:"rejections"`
				}{[]rejection{{ID, check.Code, check.Detail}}})
		}
	}
	return nil
}
