package builtin_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/conformcli"
	"github.com/rea-conform/rea/internal/engine"
	"github.com/rea-conform/rea/internal/testenv"
)

const harnessName = "rea-conform"

func TestMain(m *testing.M) {
	engine.RunIfAsked()
	if os.Args[0] == harnessName {
		os.Exit(conformcli.Main())
	}
	os.Exit(m.Run())
}

func TestRecordReplayAndCheckLive(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	harness := func(arguments ...string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), self, arguments...)
		command.Args[0], command.Env = harnessName, engine.Environ()
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", arguments, err, output)
		}
		return string(output)
	}
	baseline := t.TempDir()
	binaries := []string{testenv.Fixture(t, "quirks-x86_64"), testenv.Fixture(t, "ledger-arm64-O1"), testenv.Fixture(t, "ledger-x86_64.exe")}
	harness(append([]string{"record", "-o", baseline, "--provider", "builtin"}, binaries...)...)
	transcripts, _ := filepath.Glob(filepath.Join(baseline, "*.jsonl"))
	if len(transcripts) != len(binaries) {
		t.Fatalf("recorded %v", transcripts)
	}
	for _, arguments := range [][]string{
		append([]string{"replay"}, transcripts...),
		{"check", baseline, "--provider", "builtin", "--targets", testenv.Root(t, "fixtures")},
	} {
		if report := harness(append(arguments, "--format", "text")...); !strings.Contains(report, "PASS") || !strings.Contains(report, " same") {
			t.Errorf("%s: %s", arguments[0], report)
		}
	}
}
