package conform_test

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/ghidra"
)

// driveGhidra runs a scenario of ghidra_client.py with an empty cache folder, and decodes what it saw.
func driveGhidra(t *testing.T, saw any, variables []string, args ...string) {
	if !ghidra.New(ghidra.Options{}).Describe().Installed || testing.Short() {
		testenv.SkipLive(t, "it needs Ghidra, and no -short; set GHIDRA_INSTALL_DIR")
	}
	folders := map[string]string{"REA_CACHE_DIR": t.TempDir(), "REA_STATE_DIR": t.TempDir(), "TMPDIR": t.TempDir()}
	getenv := func(name string) string { return folders[name] }
	st, err := store.Open(getenv, nil)
	testenv.Must(t, err)
	t.Cleanup(func() {
		_, err := ghidra.StopWorkers(context.Background(), st, getenv)
		testenv.Must(t, err)
	})
	for name, folder := range folders {
		variables = append(variables, name+"="+folder)
	}
	told := runPythonClient(t, append(variables, "REA_EPHEMERAL="), "ghidra_client.py", args...)
	t.Logf("%.3000s", told)
	testenv.Must(t, told.Decode(saw))
}

func TestPythonClientRetriesPastItsTimeoutOnGhidra(t *testing.T) {
	const ls = "/bin/ls"
	if _, err := os.Stat(ls); err != nil || runtime.GOOS != "linux" {
		t.Skip("it needs the ls of Linux")
	}
	var saw struct {
		Pseudocode string                `json:"pseudocode"`
		Meanwhile  []session.EngineState `json:"meanwhile"` // after each timeout
		Ghidras    int                   `json:"ghidras"`
	}
	driveGhidra(t, &saw, nil, "retry", ls)
	if !strings.Contains(saw.Pseudocode, "main(") || saw.Ghidras != 1 {
		t.Errorf("%d Ghidras were started, and gave %.200q", saw.Ghidras, saw.Pseudocode)
	}
	if len(saw.Meanwhile) == 0 {
		t.Skip("this machine answered within the timeout")
	}
	if !slices.ContainsFunc(saw.Meanwhile, func(s session.EngineState) bool {
		return s.Activity == session.Analysing && s.Text != "" && s.Seconds >= 4
	}) {
		t.Errorf("binary_session never showed how far the analysis was: %+v", saw.Meanwhile)
	}
}

func TestMemoryBudgetStopsAnIdleGhidraAndSparesEditedOnes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("edits are not available on Windows")
	}
	var saw struct {
		Idle     []session.EngineState `json:"idle"`
		Ghidras  int                   `json:"ghidras"`
		Progress []string              `json:"progress"`
		Back     []session.EngineState `json:"back"`
		Names    []string              `json:"names"`
		Edited   []session.EngineState `json:"edited"`
	}
	// No two JVMs fit this budget.
	driveGhidra(t, &saw, []string{"REA_MCP_ENGINE_MEMORY_MB=100"}, "budget", testenv.Fixture(t, "ledger-arm64-O1"), testenv.Fixture(t, "ledger-x86_64"))
	expect := func(when string, got []session.EngineState, want ...session.Activity) {
		if !slices.EqualFunc(got, want, func(s session.EngineState, activity session.Activity) bool {
			return s.Activity == activity && (s.Bytes > 50<<20) == (activity == session.Ready)
		}) {
			t.Errorf("%s, the engines are %+v, want %v", when, got, want)
		}
	}
	expect("after a question about each", saw.Idle, session.Stopped, session.Ready)
	expect("after another about the first", saw.Back, session.Ready, session.Stopped)
	expect("after an edit to each", saw.Edited, session.Ready, session.Ready)
	if saw.Ghidras != 1 {
		t.Errorf("%d Ghidras run after one was stopped", saw.Ghidras)
	}
	if len(saw.Progress) == 0 || slices.ContainsFunc(saw.Progress, func(line string) bool { return strings.HasPrefix(line, "analysis") }) {
		t.Errorf("the first did not come back from the store: %q", saw.Progress)
	}
	if !slices.Equal(saw.Names, []string{"renamed_0", "renamed_1"}) {
		t.Errorf("the edited names are %q", saw.Names)
	}
}
