package driver_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/harness/engine"
	"github.com/rea-conform/rea/internal/testenv"
)

const module = "github.com/rea-conform/rea"

// TestAnOutsideProviderNeedsNoFork builds testdata/outside as a module of its own, away from the checkout.
func TestAnOutsideProviderNeedsNoFork(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds both commands")
	}
	folder := t.TempDir()
	testenv.Must(t, os.CopyFS(folder, os.DirFS(filepath.Join("testdata", "outside"))))
	// It asks for the versions that we do, so everything is in the module cache.
	requirements := strings.Replace(testenv.Content(t, testenv.Root(t, "go.mod")), module, "example.com/outside", 1) +
		fmt.Sprintf("\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, testenv.Root(t))
	testenv.Must(t, os.WriteFile(filepath.Join(folder, "go.mod"), []byte(requirements), 0o600))
	testenv.Must(t, os.WriteFile(filepath.Join(folder, "go.sum"), []byte(testenv.Content(t, testenv.Root(t, "go.sum"))), 0o600))

	rea, conform := filepath.Join(folder, "bin", "rea"), filepath.Join(folder, "bin", "rea-conform")
	if runtime.GOOS == "windows" {
		rea, conform = rea+".exe", conform+".exe"
	}
	cache, ledger := filepath.Join(folder, "cache"), testenv.Fixture(t, "ledger-arm64-O1")
	expect := func(want, setting string, command ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Dir = folder
		cmd.Env = append(engine.Environ(), "GOPROXY=off", "GOWORK=off", "RELAY_VERSION=1", "RELAY_REA="+rea, "REA_CACHE_DIR="+cache)
		cmd.Env = append(cmd.Env, strings.Fields(setting)...)
		if output, err := cmd.CombinedOutput(); err != nil || !regexp.MustCompile(want).Match(output) {
			t.Fatalf("%v: %v; want output that matches %s, got:\n%s", command, err, want, output)
		}
	}
	expect(``, "", "go", "build", "-buildvcs=false", "-o", "bin/", "./cmd/...")

	expect(`auto, relay, ghidra-quick, ghidra, `, "", rea, "analyze", "--help")
	expect(`auto, relay, ghidra-quick, ghidra, `, "", conform, "record", "--help")
	expect(`(?m)^relay$`, "", rea, "__complete", "doctor", "--provider", "")
	expect(`"id": "relay"`, "", rea, "analyze", ledger, "--format", "json")
	expect(`relay may keep things in .*cache`, "REA_EPHEMERAL=0", rea, "analyze", ledger)

	expect(`PASS: .*\d\d passed`, "", conform, "run", "--provider", "relay")
	expect(`[1-9]\d* functions`, "", conform, "record", "-o", "baseline", ledger)
	expect(`PASS: \d+ same`, "", conform, "check", "baseline", "--targets", ledger)
	expect(`The digest moved although no answer did`, "RELAY_VERSION=2", conform, "check", "baseline", "--targets", ledger)

	expect(`PASS: TestSuite/relay/`, "", "go", "test", "-v", "./relay")
}
