package conform_test

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/internal/harness/engine"
	"github.com/rea-conform/rea/internal/testenv"
)

// runPythonClient runs a script of testdata, whose first argument is the rea to drive, and returns the JSON that it prints.
func runPythonClient(t *testing.T, variables []string, script string, args ...string) canon.Value {
	t.Helper()
	python := cmp.Or(os.Getenv("MCP_PYTHON"), "python3")
	if err := exec.CommandContext(t.Context(), python, "-c", "from mcp import Client").Run(); err != nil {
		t.Skipf("%s lacks the official MCP client (%v); run `pip install 'mcp>=2'`, or set MCP_PYTHON", python, err)
	}
	rea := filepath.Join(t.TempDir(), "rea")
	if err := os.Symlink(self(t), rea); err != nil {
		t.Skipf("the engine cannot be given its name: %v", err)
	}
	cmd := exec.CommandContext(t.Context(), python, append([]string{filepath.Join("testdata", script), rea}, args...)...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = append(engine.Environ(), variables...), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	told, err := canon.Parse(output)
	testenv.Must(t, err)
	return told
}

// A second implementation of MCP must understand the server as our own client does.
func TestOfficialPythonClient(t *testing.T) {
	folder := t.TempDir()
	log := filepath.Join(folder, "provider.log")
	told := runPythonClient(t, []string{"REA_ANALYSIS_PROVIDER=replay", "REA_REPLAY_LOG=" + log},
		"client.py", testenv.Fixture(t, "ledger-arm64-O1"), filepath.Join(folder, "ledger.json"))
	asked, err := evidence.Parse(told.Get("asked"))
	if err != nil {
		t.Fatalf("the record does not verify after the client decoded it: %v", err)
	}
	for path, want := range map[string]canon.Value{
		"opened.result.format":           canon.Quote("mach-o"),
		"refused.error.code":             canon.Quote("invalid_request"),
		"saved.result.primitive_entries": canon.Value("1"),
		"reopened":                       told.Get("opened"),
		"replayed.evidence_id":           canon.Quote(string(asked.ID)),
		"replayed.limitations":           canon.MustMarshal(append(asked.Limitations, evidence.ReplaySentence)),
	} {
		if got := told.Get(strings.Split(path, ".")...); !got.Equal(want) {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	if tools := told.Get("tools"); !slices.ContainsFunc(tools.Elements(), canon.Quote("analyze_function").Equal) {
		t.Errorf("the tools are %s, without analyze_function", tools)
	}
	if starts := strings.Count(testenv.Content(t, log), "start\n"); starts != 1 {
		t.Errorf("the provider started %d times, want once: the replay needs none", starts)
	}
}
