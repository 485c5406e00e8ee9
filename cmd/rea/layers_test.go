package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/testenv"
)

const module = "github.com/rea-conform/rea/"

// layers lists folders from the bottom up. A package may import its own layer and those below it.
var layers = [][]string{
	{"internal/plumbing", "fixtures", "testdata"},
	{"core", "internal/core"},
	{"provider", "internal/registry", "internal/testenv"},
	{"conform", "internal/harness"},
	{"internal/interfaces", "driver", "cmd"},
}

func layerOf(path string) int {
	return slices.IndexFunc(layers, func(folders []string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", module+folder+"/") })
	})
}

func TestImportsPointDown(t *testing.T) {
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	testenv.Must(t, err)
	for line := range strings.Lines(string(listed)) {
		paths := strings.Fields(line)
		own := layerOf(paths[0])
		if own < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if layerOf(imported) > own {
				t.Errorf("%s imports %s, from a layer above it", paths[0], imported)
			}
		}
	}
}

func TestReaDoesNotStartTheHarness(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", module+"cmd/rea").Output()
	testenv.Must(t, err)
	if slices.Contains(strings.Fields(string(listed)), module+"conform") {
		t.Error("every command of rea would set up the suite")
	}
}

func TestComparingNeedsNoReport(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", module+"internal/harness/compare").Output()
	testenv.Must(t, err)
	for _, shows := range []string{"conform/report", "internal/plumbing/display"} {
		if slices.Contains(strings.Fields(string(listed)), module+shows) {
			t.Errorf("compare depends on %s", shows)
		}
	}
}
