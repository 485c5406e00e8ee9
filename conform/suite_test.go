package conform_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rea-conform/rea/conform"
	"github.com/rea-conform/rea/internal/harness/engine"
	"github.com/rea-conform/rea/internal/interfaces/cli"
	"github.com/rea-conform/rea/internal/registry"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/ghidra"
)

func TestMain(m *testing.M) {
	engine.RunIfAsked(cli.Main, registry.Registry{})
	m.Run()
}

// self is this test binary, which acts as rea.
func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSuite(t *testing.T) {
	options := conform.Options{Rea: self(t), Providers: []string{"replay", "builtin"}}
	if flag.Lookup("update").Value.String() == "true" { // goldie's flag
		options.Update, options.Dirs = true, []string{testenv.Root(t, "testdata", "scripts")}
	}
	conform.Test(t, options)
}

// Each session of a script imports its target afresh, so the whole suite takes
// Ghidra many minutes. `rea-conform run --provider ghidra` runs it.
func TestSuiteOnGhidra(t *testing.T) {
	if !ghidra.New(ghidra.Options{}).Describe().Installed {
		testenv.SkipLive(t, "Ghidra was not found; set GHIDRA_INSTALL_DIR")
	}
	if testing.Short() {
		testenv.SkipLive(t, "-short leaves Ghidra out")
	}
	oneImportEach := regexp.MustCompile(`/(query-id-by-hand|cache-miss-then-hit|snapshot-save-and-load|mutation-turns-cache-off)$`)
	conform.Test(t, conform.Options{Rea: self(t), Providers: []string{"ghidra"}, Run: oneImportEach})
}

func write(t *testing.T, folder, name, content string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
