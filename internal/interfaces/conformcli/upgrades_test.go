package conformcli

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rea-conform/rea/internal/registry"
	"github.com/rea-conform/rea/internal/testenv"
)

// In these scripts, `rea-conform STATUS ARGUMENT...` runs a command line and expects that exit status.
func TestUpgradeScripts(t *testing.T) {
	root := testenv.Root(t)
	t.Setenv("GHIDRA_INSTALL_DIR", filepath.Join(t.TempDir(), "absent"))
	t.Setenv("REA_ANALYSIS_PROVIDER", "")
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "upgrades"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"replace": func(ts *testscript.TestScript, _ bool, args []string) { // FILE OLD NEW
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(ts.ReadFile(args[0]), args[1], args[2])), 0o600))
			},
			"rea-conform": func(ts *testscript.TestScript, _ bool, args []string) {
				if status := execute(t.Context(), registry.Registry{}, args[1:], strings.NewReader(""), ts.Stdout(), ts.Stderr()); strconv.Itoa(status) != args[0] {
					ts.Fatalf("exit status %d, want %s", status, args[0])
				}
			},
		},
	})
}
