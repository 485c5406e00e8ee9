//go:build unix

package ghidra

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
)

func (w *world) check(name string) session.Check {
	checks := w.provider(ephemeral).Describe().Checks
	at := slices.IndexFunc(checks, func(c session.Check) bool { return c.Name == name })
	if at < 0 {
		w.t.Fatalf("there is no check %s in %v", name, checks)
	}
	return checks[at]
}

func (w *world) bindError() error {
	_, err := w.provider(ephemeral).Bind(w.image("app", "code"))
	return err
}

func TestDoctorListsItsChecksAndStartsNothing(t *testing.T) {
	w := fakeWorld(t)
	var passed []string
	for _, check := range w.provider(stored).Describe().Checks {
		if check.OK {
			passed = append(passed, strings.TrimPrefix(check.Name, "ghidra-"))
		}
	}
	if got, want := strings.Join(passed, " "), "ghidra platform architecture installation version headless native_decompiler java"; got != want {
		t.Errorf("passed %q, want %q", got, want)
	}
	w.bind(withWorkers, w.image("app", "code"))
	if left := slices.Concat(w.scratches(), glob(below(w.dir, "jdk/events", "jdk/command"))); len(left) > 0 {
		t.Errorf("describing and binding left %v", left)
	}
}

func TestGhidraIsFoundByVariableThenPathThenUsualFolder(t *testing.T) {
	w := fakeWorld(t)
	for _, version := range []string{"12.2", "12.10", "13.0"} {
		w.installGhidra("usual/ghidra_"+version, version)
	}
	w.installGhidra("brew/libexec", "12.0.4")
	w.write("brew/bin/ghidraRun", "")
	testenv.Must(t, os.Mkdir(w.path("links"), 0o700))
	testenv.Must(t, os.Symlink(w.path("brew/bin/ghidraRun"), w.path("links/ghidraRun")))
	w.vars["PATH"] = w.installGhidra("old", "11.4") + ":" + w.path("links")
	for _, step := range [][2]string{{"", "12.1.4"}, {"GHIDRA_INSTALL_DIR", "12.0.4"}, {"PATH", "12.10"}} {
		delete(w.vars, step[0])
		if got := w.provider(ephemeral).Describe().Provider.Version; got != step[1] {
			t.Errorf("without %q found %s, want %s", step[0], got, step[1])
		}
	}
}

func TestMissingGhidraMayBePassedOverButABrokenOneMayNot(t *testing.T) {
	for name, c := range map[string]struct {
		change    func(*world)
		installed bool
		phrase    string
	}{
		"none": {func(w *world) { delete(w.vars, "GHIDRA_INSTALL_DIR") }, false, "no Ghidra was found"},
		"only an old one": {func(w *world) {
			delete(w.vars, "GHIDRA_INSTALL_DIR")
			w.installGhidra("usual/ghidra", "11.4")
		}, false, "11.4"},
		"wrong folder":           {func(w *world) { w.vars["GHIDRA_INSTALL_DIR"] = w.dir }, true, "not a Ghidra release"},
		"old version":            {func(w *world) { w.installGhidra("ghidra", "11.4") }, true, "version 11.4"},
		"source checkout":        {func(w *world) { os.Remove(w.path("ghidra/Ghidra/Features/Base/lib/Base.jar")) }, true, "Base.jar is missing"},
		"exclamation in path":    {func(w *world) { w.vars["GHIDRA_INSTALL_DIR"] = w.installGhidra("gh!dra", "12.1") }, true, "'!'"},
		"no native decompiler":   {func(w *world) { os.Remove(w.path(fakeDecompiler("ghidra"))) }, true, "no native decompiler"},
		"decompiler lost x mode": {func(w *world) { _ = os.Chmod(w.path(fakeDecompiler("ghidra")), 0o600) }, true, "not executable"},
	} {
		t.Run(name, func(t *testing.T) {
			w := fakeWorld(t)
			c.change(w)
			described := w.provider(ephemeral).Describe()
			if described.Installed != c.installed {
				t.Errorf("Installed is %v", described.Installed)
			}
			if !slices.ContainsFunc(described.Checks, func(check session.Check) bool {
				return !check.OK && strings.Contains(check.Detail, c.phrase) && check.Remediation != ""
			}) {
				t.Errorf("doctor does not say %q: %v", c.phrase, described.Checks)
			}
			wantFault(t, w.bindError(), fault.ProviderUnavailable, c.phrase)
		})
	}
}

func TestTheRightJDKIsFound(t *testing.T) {
	// A JDK on PATH is found through its links, so these need tools that are plain files.
	install := func(w *world, dir, version string, tools ...string) string {
		for _, tool := range tools {
			w.write(dir+"/bin/"+tool, "")
		}
		return w.installJava(dir, version)
	}
	for name, change := range map[string]func(w *world) (home string){
		"only JAVA_HOME": func(w *world) string { return w.vars["JAVA_HOME"] },
		"a JRE first on PATH": func(w *world) string {
			delete(w.vars, "JAVA_HOME")
			w.vars["PATH"] = install(w, "jre", "21", "java") + "/bin:" + install(w, "full", "25-ea", "java", "javac") + "/bin"
			return w.path("full")
		},
		"JAVA_HOME too old": func(w *world) string {
			w.vars["JAVA_HOME"] = install(w, "old", "1.8.0_402", "java", "javac")
			return install(w, "usual/jdk21", "21.0.2", "java", "javac")
		},
		"saved by Ghidra's launcher": func(w *world) string {
			delete(w.vars, "JAVA_HOME")
			w.vars["XDG_CONFIG_HOME"] = w.path("home/config")
			w.write("home/config/ghidra/ghidra_12.1.4_PUBLIC/java_home.save", w.path("jdk")+"\n")
			return w.path("jdk")
		},
		"overridden in launch.properties": func(w *world) string {
			w.write("ghidra/support/launch.properties", "JAVA_HOME_OVERRIDE="+install(w, "chosen", "22", "java", "javac"))
			return w.path("chosen")
		},
		"overridden in quotes": func(w *world) string {
			w.write("ghidra/support/launch.properties", `JAVA_HOME_OVERRIDE="`+install(w, "the chosen", "25", "java", "javac")+`"`)
			return w.path("the chosen")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := fakeWorld(t)
			home := change(w)
			if check := w.check("ghidra-java"); !check.OK || !strings.Contains(check.Detail+";", " in "+home+";") {
				t.Errorf("got %+v, want the JDK in %s", check, home)
			}
		})
	}
}

func TestDoctorSaysWhyJavaHomeIsNotUsed(t *testing.T) {
	w := fakeWorld(t)
	if check := w.check("ghidra-java"); strings.Contains(check.Detail, "JAVA_HOME") {
		t.Errorf("got %+v", check)
	}
	w.write("ghidra/support/launch.properties", "JAVA_HOME_OVERRIDE="+w.installJava("chosen", "22", "java", "javac"))
	for home, why := range map[string]string{w.path("jdk"): "JAVA_HOME_OVERRIDE", w.path("absent"): "absent does not exist"} {
		w.vars["JAVA_HOME"] = home
		if check := w.check("ghidra-java"); !check.OK || !strings.Contains(check.Detail, "JAVA_HOME is not used") || !strings.Contains(check.Detail, why) {
			t.Errorf("got %+v, want it to say %q", check, why)
		}
	}
}

func TestWithoutAFittingJDKOneMessageGivesTheRemedy(t *testing.T) {
	w := fakeWorld(t)
	delete(w.vars, "JAVA_HOME")
	wantFault(t, w.bindError(), fault.ProviderUnavailable, "no Java was found", "JDK 21 or newer", "JAVA_HOME")

	w.vars["JAVA_HOME"] = w.installJava("old", "17.0.9", "java", "javac")
	w.installJava("usual/jdk-jre", "21", "java")
	wantFault(t, w.bindError(), fault.ProviderUnavailable, "is Java 17", "is a JRE", "JAVA_HOME")

	w.write("ghidra/Ghidra/application.properties", "application.version=12.0\napplication.java.min=11\napplication.java.max=16")
	wantFault(t, w.bindError(), fault.ProviderUnavailable, "from 11 to 16", "is Java 17")
}

func TestATildeInASettingIsTheHomeFolder(t *testing.T) {
	w := emptyWorld(t)
	t.Setenv("HOME", w.vars["HOME"])
	w.installGhidra("home/ghidra", "12.1.4")
	w.installJava("home/jdk", "21", "java", "javac")
	w.write("home/tmp/notes", "")
	w.vars["GHIDRA_INSTALL_DIR"], w.vars["JAVA_HOME"], w.vars["TMPDIR"] = "~/ghidra", "~/jdk", "~/tmp"
	mustAsk(t, w.bind(ephemeral, w.image("app", "code")), "x")
	if folders := glob(below(w.dir, "home/tmp/"+scratchPrefix+"*")); len(folders) != 1 {
		t.Errorf("the scratch folders in ~/tmp are %v", folders)
	}
}

func TestClassPathFollowsGhidrasLauncher(t *testing.T) {
	w := fakeWorld(t)
	w.write("ghidra/Ghidra/Features/Base/Module.manifest", "FAT JAR: All.jar\n")
	for _, file := range []string{"Features/Base/lib/All.jar", "Features/NotAModule/lib/x.jar", "patch/fix.jar", "Extensions/A/Module.manifest", "Extensions/A/lib/A.jar"} {
		w.write("ghidra/Ghidra/"+file, "")
	}
	got := strings.ReplaceAll(strings.Join(w.provider(ephemeral).survey().setup.classPath(), " "), w.path("ghidra/Ghidra")+"/", "")
	if want := "Framework/Utility/lib/Utility.jar patch/fix.jar Features/Base/lib/Base.jar Extensions/A/lib/A.jar Features/Base/lib/All.jar"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
