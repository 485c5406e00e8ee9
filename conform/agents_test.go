package conform_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/harness/engine"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestManualExampleOfTestingAnAgent(t *testing.T) {
	python := cmp.Or(os.Getenv("MCP_PYTHON"), "python3")
	if err := exec.CommandContext(t.Context(), python, "-c", "from mcp import Client").Run(); err != nil || runtime.GOOS == "windows" || testing.Short() {
		t.Skipf("it needs a Unix shell and the official MCP client, and is not short (%v)", err)
	}
	block := func(language string) string {
		_, rest, _ := strings.Cut(testenv.Content(t, testenv.Root(t, "docs", "agents.md")), "```"+language+"\n")
		code, _, _ := strings.Cut(rest, "```")
		return code
	}
	folder := t.TempDir()
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", folder, "../cmd/...").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	write(t, folder, "agent.py", block("python"))
	testenv.Must(t, os.Symlink(testenv.Root(t, "fixtures"), filepath.Join(folder, "fixtures")))
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", strings.ReplaceAll(block("sh"), "python3", `"$PYTHON"`))
	cmd.Dir, cmd.Env = folder, append(engine.Environ(), "PYTHON="+python, "PATH="+folder+":"+os.Getenv("PATH"), "REA_CACHE_DIR="+folder)
	output, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(output), " grade_label(") || !strings.Contains(string(output), " main(") {
		t.Errorf("%v\n%s", err, output)
	}
}
