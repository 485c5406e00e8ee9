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

// A second implementation of MCP must understand the server as our own client does.
func TestOfficialPythonClient(t *testing.T) {
	python := cmp.Or(os.Getenv("MCP_PYTHON"), "python3")
	if err := exec.CommandContext(t.Context(), python, "-c", "from mcp import Client").Run(); err != nil {
		t.Skipf("%s lacks the official MCP client (%v); run `pip install 'mcp>=2'`, or set MCP_PYTHON", python, err)
	}
	folder := t.TempDir()
	rea, log := filepath.Join(folder, "rea"), filepath.Join(folder, "provider.log")
	if err := os.Symlink(self(t), rea); err != nil {
		t.Skipf("the engine cannot be given its name: %v", err)
	}
	cmd := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "client.py"),
		rea, testenv.Fixture(t, "ledger-arm64-O1"), filepath.Join(folder, "ledger.json"))
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = append(engine.Environ(), "REA_ANALYSIS_PROVIDER=replay", "REA_REPLAY_LOG="+log), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	told, err := canon.Parse(output)
	if err != nil {
		t.Fatal(err)
	}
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
