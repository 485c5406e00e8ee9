package conformcli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/registry"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestCapturedCommandKeepsItsStatusAndReplays(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	rea, capture := filepath.Join(folder, "rea"), filepath.Join(folder, "capture.jsonl")
	if err := os.Symlink(self, rea); err != nil { // under this name the test acts as rea
		t.Skip(err)
	}
	t.Setenv("REA_TRANSCRIPT", "")
	ask := []string{"record", "-o", capture, "--", rea, "function", "--provider", "replay", "--format", "json", testenv.Fixture(t, "ledger-arm64-O1")}
	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{append(ask[:len(ask):len(ask)], "_grade"), 0, `"evidence_id"`},
		{append(ask[:len(ask):len(ask)], "_nothing"), 1, `"invalid_request"`},
		{[]string{"replay", capture}, 0, "PASS: 2 same"},
		{[]string{"replay", t.TempDir()}, 2, "no cases"},
		{[]string{"replay", filepath.Join(folder, "absent")}, 2, "Cannot read"},
		{[]string{"record", "-o", capture, "--", filepath.Join(folder, "absent")}, 2, "cannot run"},
	} {
		var out, errOut strings.Builder
		if status := execute(t.Context(), registry.Registry{}, c.args, strings.NewReader(""), &out, &errOut); status != c.status || !strings.Contains(out.String()+errOut.String(), c.says) {
			t.Errorf("%q: status %d, want %d and %q:\n%.500s%s", c.args, status, c.status, c.says, &out, &errOut)
		}
	}
}
