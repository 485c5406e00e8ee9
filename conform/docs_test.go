package conform_test

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/conform"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/internal/harness/script"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/testdata/golden"
	"github.com/rea-conform/rea/testdata/scripts"
)

// between returns the part of the manual that lies between two texts.
func between(t *testing.T, start, end string) string {
	t.Helper()
	_, rest, _ := strings.Cut(testenv.Content(t, testenv.Root(t, "docs", "conformance.md")), start)
	part, _, found := strings.Cut(rest, end)
	if !found {
		t.Fatalf("docs/conformance.md lacks %q or %q", start, end)
	}
	return part
}

func glob(t *testing.T, files fs.FS, pattern string) []string {
	t.Helper()
	names, err := fs.Glob(files, pattern)
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestListOfScriptsIsWhole(t *testing.T) {
	var listed []string
	for _, row := range regexp.MustCompile("(?m)\\| (`[^|]*) \\|$").FindAllStringSubmatch(testenv.Content(t, testenv.Root(t, "testdata", "scripts", "README.md")), -1) {
		for name := range strings.SplitSeq(row[1], ", ") {
			matches := glob(t, scripts.FS, strings.Trim(name, "`")+".txtar")
			if listed = append(listed, matches...); matches == nil {
				t.Errorf("testdata/scripts/README.md names %s, which is no script", name)
			}
		}
	}
	for _, name := range glob(t, scripts.FS, "*") {
		if !slices.Contains(listed, name) {
			t.Errorf("no statement in testdata/scripts/README.md leads to %s", name)
		}
	}
}

func TestManualListsEveryCommand(t *testing.T) {
	reference := strings.ReplaceAll(between(t, "## Writing a script", "Scripts never sleep"), `\|`, "|")
	for _, usage := range script.Usages() {
		if !strings.Contains(reference, "`"+usage+"`") {
			t.Errorf("docs/conformance.md lacks `%s`", usage)
		}
	}
}

func TestManualExample(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, "example.txtar", between(t, "```txtar\n", "```"))
	conform.Test(t, conform.Options{Rea: self(t), Dirs: []string{folder}})
}

func TestEveryOperationHasAScript(t *testing.T) {
	for _, op := range append(slices.Clone(ops.All()), ops.Operation{Name: ops.CompareFunctions}, ops.CompareBinariesOp()) {
		name := strings.ReplaceAll(op.Name, "_", "-")
		if text, err := fs.ReadFile(scripts.FS, "op-"+name+".txtar"); err != nil || !strings.Contains(string(text), "\ngolden "+name+"\n") {
			t.Errorf("%s needs the script op-%s, with a golden file for its text form", op.Name, name)
		}
	}
}

func TestScriptsUseEveryGoldenFileAndNeverSleep(t *testing.T) {
	var all strings.Builder
	for _, name := range glob(t, scripts.FS, "*") {
		text, err := fs.ReadFile(scripts.FS, name)
		if err != nil {
			t.Fatal(err)
		}
		if wait := regexp.MustCompile(`\bsleep\b|\bdelay:`).Find(text); wait != nil {
			t.Errorf("%s has %q; hold a call instead", name, wait)
		}
		all.Write(text)
	}
	for _, name := range glob(t, golden.FS, "*") {
		if !strings.Contains(all.String(), "golden "+strings.TrimSuffix(name, ".golden")+"\n") {
			t.Errorf("no script uses %s", name)
		}
	}
}
