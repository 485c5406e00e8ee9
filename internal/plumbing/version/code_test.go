package version

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/testenv"
)

func TestOnlyAVersionThatPinsTheCodeNamesIt(t *testing.T) {
	name := func(change func(*debug.BuildInfo)) string {
		build := &debug.BuildInfo{Path: "m/cmd/rea", Main: debug.Module{Version: "v1.2.3"}, Deps: []*debug.Module{{Version: "v0.1.0"}}}
		change(build)
		return released(build)
	}
	release := name(func(*debug.BuildInfo) {})
	elsewhere := name(func(b *debug.BuildInfo) {
		b.GoVersion, b.Main.Sum, b.Settings = "go1.99", "h1:x", []debug.BuildSetting{{Key: "GOOS", Value: "darwin"}, {Key: "-trimpath", Value: "true"}}
		b.Deps = append(b.Deps, &debug.Module{Version: "v1.0.0"}) // one system's own
	})
	if !strings.HasPrefix(release, "v1.2.3-") || elsewhere != release {
		t.Errorf("one release is named %q and %q", release, elsewhere)
	}
	for cause, change := range map[string]func(*debug.BuildInfo){
		"version": func(b *debug.BuildInfo) { b.Main.Version = "v1.2.4" },
		"command": func(b *debug.BuildInfo) { b.Path = "other/cmd/rea" },
		"tags":    func(b *debug.BuildInfo) { b.Settings = []debug.BuildSetting{{Key: "-tags", Value: "x"}} },
	} {
		if got := name(change); got == release || got == "" {
			t.Errorf("another %s is named %q", cause, got)
		}
	}
	for cause, change := range map[string]func(*debug.BuildInfo){
		"edits":             func(b *debug.BuildInfo) { b.Main.Version += "+dirty" },
		"no repository":     func(b *debug.BuildInfo) { b.Main.Version = "(devel)" },
		"a workspace":       func(b *debug.BuildInfo) { b.Deps[0].Version = "(devel)" },
		"a replaced module": func(b *debug.BuildInfo) { b.Deps[0].Replace = &debug.Module{Path: "../x"} },
	} {
		if got := name(change); got != "" {
			t.Errorf("a build with %s is named %q", cause, got)
		}
	}
}

// TestBuildsOfOneCommitShareAName builds this package's own source, as the Go command stamps it.
func TestBuildsOfOneCommitShareAName(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil || testing.Short() {
		t.Skip("it needs git, and links four programs")
	}
	dir := t.TempDir()
	run := func(in string, args ...string) string {
		command := exec.Command(args[0], args[1:]...)
		command.Dir, command.Env = filepath.Join(dir, in), append(os.Environ(), "GOWORK=off", "GIT_CONFIG_GLOBAL="+os.DevNull)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", args, err, output)
		}
		return string(output)
	}
	write := func(path, content string) {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, path), []byte(content), 0o600))
	}
	name := func(in string) string { return run(in, "go", "run", "-buildvcs=true", ".") }
	commit := []string{"git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-qm", "A commit"}

	testenv.Must(t, os.CopyFS(filepath.Join(dir, "full/internal/plumbing/version"), os.DirFS(".")))
	write("full/go.mod", "module example.com/m\ngo 1.26\n")
	write("full/main.go", `package main; import "example.com/m/internal/plumbing/version"; func main() { print(version.Code()) }`)
	write("full/.gitignore", "/nested")
	for _, step := range [][]string{{"git", "init", "-q"}, {"git", "add", "."}, commit, {"git", "tag", "v1.0.0"}, commit,
		{"git", "clone", "-q", "--depth=1", "--no-local", ".", "../shallow"}, {"git", "worktree", "add", "-q", "nested"}} {
		run("full", step...)
	}
	want := name("full")
	if got := name("shallow"); got != want {
		t.Errorf("two clones are named %q and %q", want, got)
	}
	for _, edited := range []string{"shallow", "full/nested"} {
		if write(edited+"/more.go", "package main"); name(edited) == want {
			t.Errorf("other code in %s has the same name", edited)
		}
	}
}

func TestBuildIDIsTheLinkers(t *testing.T) {
	self, err := os.Executable()
	testenv.Must(t, err)
	printed, err := exec.Command("go", "tool", "buildid", self).Output()
	testenv.Must(t, err)
	want := strings.TrimSpace(string(printed))
	if got := executable(); got != want || got == "" {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := findBuildID([]byte("MZ\xff Go build ID: \"" + want + "\"\n \xff")); got != want {
		t.Errorf("outside ELF: got %q", got)
	}
	if got := findBuildID([]byte("Go\x00\x00redacted" + strings.Repeat("\x00", 100))); got != "" {
		t.Errorf("a fixed word gave %q", got)
	}
}
