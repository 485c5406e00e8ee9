//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/harness/engine"
	"github.com/rea-conform/rea/internal/testenv"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	localLink  = regexp.MustCompile(`\]\(([^):#]+)[^):]*\)`)
)

// TestTheManualsCommandsWork runs them as a reader would, on the builtin provider where they name none.
func TestTheManualsCommandsWork(t *testing.T) {
	if testing.Short() {
		t.Skip("it installs both commands")
	}
	bin, scratch := t.TempDir(), t.TempDir()
	if err := os.Symlink(testenv.Root(t, "fixtures"), filepath.Join(scratch, "fixtures")); err != nil {
		t.Fatal(err)
	}
	run := func(t *testing.T, name, folder string) []byte {
		var script strings.Builder
		for _, block := range shellBlock.FindAllStringSubmatch(testenv.Content(t, testenv.Root(t, name)), -1) {
			script.WriteString(strings.ReplaceAll(block[1], "go test ./...\n", "")) // that is what is running
		}
		shell := exec.CommandContext(t.Context(), "sh", "-ec", script.String())
		shell.Dir = folder
		shell.Env = append(engine.Environ(), "GOBIN="+bin, "PATH="+bin+":"+os.Getenv("PATH"), "REA_ANALYSIS_PROVIDER=builtin")
		output, err := shell.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", name, err, output[max(0, len(output)-2000):])
		}
		return output
	}
	if output := run(t, "README.md", testenv.Root(t)); !bytes.Contains(output, []byte("((param_2 - iVar2) * 100) / iVar2")) {
		t.Error("the README's first command showed no pseudocode")
	}
	if output := run(t, "docs/commands.md", scratch); !bytes.Contains(output, []byte(`"procedure_name": "entry"`)) {
		t.Error("the bundle of docs/commands.md lacks its record")
	}
	t.Run("id by hand", func(t *testing.T) {
		for _, tool := range []string{"jq", "sha256sum"} {
			if _, err := exec.LookPath(tool); err != nil {
				t.Skip(err)
			}
		}
		output := run(t, "docs/cache.md", scratch)
		if byHand := output[:64]; !bytes.Contains(output, append([]byte("query_"), byHand...)) {
			t.Errorf("%s is not the query id", byHand)
		}
	})
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	readme := testenv.Root(t, "README.md")
	pages, _ := filepath.Glob(testenv.Root(t, "docs", "*.md"))
	for _, path := range append(pages, readme) {
		if name := filepath.Base(path); path != readme && !strings.Contains(testenv.Content(t, readme), "(docs/"+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, link := range localLink.FindAllStringSubmatch(testenv.Content(t, path), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", filepath.Base(path), err)
			}
		}
	}
}
