//go:build unix

package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/harness/engine"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/ghidra"
)

var update = flag.Bool("update", false, "record docs/tutorial/annotate.jsonl again")

var (
	// notRun are the commands that would run these tests again, use the network, or change the settings of another program.
	notRun = regexp.MustCompile(`(?m)^(go test \./\.\.\.|python3 -m venv .*|claude .*)$`)
	// ofOneGhidra is the output that differs between installations.
	ofOneGhidra = regexp.MustCompile(`\bev_[0-9a-f]+|\b12\.\d[.\d]*\b`)
)

// A reader follows pages of the manual. A heading says what the steps below it need.
type reader struct {
	bin       string
	hasGhidra bool
}

func newReader(t *testing.T, hasGhidra bool) reader {
	r := reader{t.TempDir(), hasGhidra}
	install := exec.CommandContext(t.Context(), "go", "install", "../...")
	install.Env = append(os.Environ(), "GOBIN="+r.bin)
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return r
}

func (r reader) skips(s step) bool {
	return strings.HasSuffix(s.heading, "(needs Ghidra)") && !r.hasGhidra ||
		strings.HasSuffix(s.heading, "(needs a second Ghidra)") && (!r.hasGhidra || os.Getenv("NEW_GHIDRA") == "") ||
		strings.HasSuffix(s.heading, "(only without Ghidra)") && r.hasGhidra
}

// shell starts at the top of a clone. Only the README, which builds the commands, needs the real one.
func (r reader) shell(t *testing.T, page string) *exec.Cmd {
	shell := exec.CommandContext(t.Context(), "sh")
	if shell.Dir = testenv.Root(t); page != "README.md" {
		shell.Dir = t.TempDir()
		for _, folder := range []string{"docs", "fixtures", "testdata"} {
			testenv.Must(t, os.Symlink(testenv.Root(t, folder), filepath.Join(shell.Dir, folder)))
		}
	}
	path := r.bin + ":" + os.Getenv("PATH")
	if python := os.Getenv("MCP_PYTHON"); filepath.IsAbs(python) {
		path = filepath.Dir(python) + ":" + path
	}
	shell.Env = append(engine.Environ(), "GOBIN="+r.bin, "PATH="+path, "REA_CACHE_DIR="+filepath.Join(r.bin, "cache"), "REA_STATE_DIR="+t.TempDir())
	if r.hasGhidra {
		shell.Env = append(shell.Env, "REA_EPHEMERAL=0")
		t.Cleanup(func() {
			stop := exec.Command(filepath.Join(r.bin, "rea"), "cache", "stop")
			stop.Env = shell.Env
			testenv.Must(t, stop.Run())
		})
	} else {
		shell.Env = append(shell.Env, "REA_ANALYSIS_PROVIDER=builtin")
	}
	return shell
}

// follow runs a page's commands after those of the prelude, and returns what each printed. Each must print what the page shows,
// and must succeed unless the page goes on to show its status.
func (r reader) follow(t *testing.T, page string, prelude ...step) (screens []string) {
	steps := slices.Concat(prelude, slices.DeleteFunc(stepsOf(testenv.Content(t, testenv.Root(t, page))), r.skips))
	if len(steps) == len(prelude) {
		t.Fatalf("%s has no commands", page)
	}
	for i := range steps {
		steps[i].command = notRun.ReplaceAllString(steps[i].command, ":")
	}
	for i, got := range typeInto(t, r.shell(t, page), steps) {
		s, expected := steps[i], true
		if s.shown != nil {
			if r.hasGhidra {
				*s.shown = ofOneGhidra.ReplaceAllString(*s.shown, "…")
			}
			expected = fits(*s.shown, got.screen)
		}
		if showsStatus := i+1 < len(steps) && steps[i+1].command == "echo $?\n"; !expected || got.status != "0" && !showsStatus {
			t.Errorf("%s:%d: %sexit status %s, with this output:\n%s", page, s.line, s.command, got.status, got.screen[max(0, len(got.screen)-4000):])
		}
		screens = append(screens, got.screen)
	}
	return screens
}

func (r reader) followTutorials(t *testing.T) {
	t.Run("annotate", func(t *testing.T) { r.follow(t, "docs/tutorial-annotate.md") })
	t.Run("upgrade", func(t *testing.T) { r.follow(t, "docs/tutorial-upgrade.md") })
	t.Run("agent", func(t *testing.T) {
		if err := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("MCP_PYTHON"), "python3"), "-c", "from mcp import Client").Run(); err != nil {
			t.Skipf("it needs the official MCP client (%v)", err)
		}
		answers := slices.DeleteFunc(r.follow(t, "docs/tutorial-agent.md"), func(screen string) bool { return !strings.Contains(screen, "See ev_") })
		if len(answers) < 2 || answers[0] != answers[1] {
			t.Errorf("the live and the replayed answer are not the same: %q", answers)
		}
	})
}

func TestTheManualWithoutGhidra(t *testing.T) {
	if testing.Short() {
		t.Skip("it installs both commands")
	}
	r := newReader(t, false)
	t.Run("README", func(t *testing.T) {
		if screens := r.follow(t, "README.md"); !strings.Contains(screens[0], "((param_2 - iVar2) * 100) / iVar2") {
			t.Error("the first command showed no pseudocode")
		}
	})
	t.Run("commands", func(t *testing.T) { r.follow(t, "docs/commands.md") })
	t.Run("cache", func(t *testing.T) {
		for _, tool := range []string{"jq", "sha256sum"} {
			if _, err := exec.LookPath(tool); err != nil {
				t.Skip(err)
			}
		}
		output := strings.Join(r.follow(t, "docs/cache.md"), "")
		if byHand := regexp.MustCompile(`([0-9a-f]{64})  -`).FindStringSubmatch(output); byHand == nil || !strings.Contains(output, "query_"+byHand[1]) {
			t.Errorf("the id that was built by hand is not the query id:\n%s", output)
		}
	})
	r.followTutorials(t)
}

// The step with a second Ghidra runs if NEW_GHIDRA is set, and shows what 12.2 changes from 12.1.4.
func TestTheTutorialsOnGhidra(t *testing.T) {
	if testing.Short() || !ghidra.New(ghidra.Options{}).Describe().Installed {
		testenv.SkipLive(t, "it needs GHIDRA_INSTALL_DIR, and is not short")
	}
	r := newReader(t, true)
	if !*update {
		r.followTutorials(t)
		return
	}
	recording := testenv.Root(t, "docs", "tutorial", "annotate.jsonl")
	testenv.Must(t, os.RemoveAll(recording))
	r.follow(t, "docs/tutorial-annotate.md", step{command: fmt.Sprintf("rea() { command rea \"$@\" --provider ghidra --record %q; }\n", recording)})
}

func TestTheTutorialQuotesItsPythonFiles(t *testing.T) {
	files := testenv.Content(t, testenv.Root(t, "docs", "tutorial", "agent.py")) + testenv.Content(t, testenv.Root(t, "docs", "tutorial", "test_agent.py"))
	quotes := regexp.MustCompile("(?s)```python\n(.*?)```").FindAllStringSubmatch(testenv.Content(t, testenv.Root(t, "docs", "tutorial-agent.md")), -1)
	if len(quotes) == 0 {
		t.Error("the page quotes no code")
	}
	for _, quote := range quotes {
		if !strings.Contains(files, quote[1]) {
			t.Errorf("neither file holds this:\n%s", quote[1])
		}
	}
}
