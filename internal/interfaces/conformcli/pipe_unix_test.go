//go:build unix

package conformcli

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rea-conform/rea/internal/testenv"
)

func TestClosedPipeLosesNoFile(t *testing.T) {
	self, err := os.Executable()
	testenv.Must(t, err)
	reader, closed, err := os.Pipe()
	testenv.Must(t, err)
	reader.Close()
	defer closed.Close()
	folder, binary := t.TempDir(), testenv.Fixture(t, "ledger-arm64-O1")
	for _, step := range []struct {
		saves string
		args  []string
	}{
		{"*.jsonl", []string{"record", "-o", folder, "--provider", "builtin", "--function", "total", binary}},
		{"junit.xml", []string{"check", folder, "--targets", binary, "--junit", filepath.Join(folder, "junit.xml")}},
	} {
		cmd := exec.CommandContext(t.Context(), self, step.args...)
		cmd.Args[0], cmd.Stdout, cmd.Stderr = "rea-conform", closed, closed
		_ = cmd.Run()
		if saved, _ := filepath.Glob(filepath.Join(folder, step.saves)); len(saved) != 1 || cmd.ProcessState.ExitCode() != 128+int(syscall.SIGPIPE) {
			t.Errorf("%s: %v, and saved %v", step.args[0], cmd.ProcessState, saved)
		}
	}
}
