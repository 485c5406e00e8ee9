package baseline

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/internal/testenv"
)

// folderOf returns a folder with the given fixture under each name.
func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, fixture := range files {
		path := filepath.Join(dir, name)
		testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testenv.Must(t, os.WriteFile(path, []byte(testenv.Content(t, testenv.Fixture(t, fixture))), 0o600))
	}
	return dir
}

func TestEveryFormNamesABinaryWithoutABaseline(t *testing.T) {
	t.Parallel()
	provider := &release{version: "1"}
	dir, options := recordedFleet(t, provider, Selection{}), checkOptions(t, provider)
	options.Targets = []string{folderOf(t, map[string]string{
		fleet[0]: fleet[0], fleet[1]: fleet[1], "quiet-renamed": fleet[2], "quiet-copy": fleet[0], ".quiet-hidden": "ledger-riscv64", "sub/newcomer": "ledger-riscv64",
	})}
	testenv.Must(t, os.WriteFile(filepath.Join(options.Targets[0], "quiet.txt"), []byte("no binary"), 0o600))
	whole, err := Check(t.Context(), dir, options)
	testenv.Must(t, err)
	merged, err := MergeReports([]string{checkedShard(t, dir, options, 1, 2), checkedShard(t, dir, options, 2, 2)})
	testenv.Must(t, err)
	for _, r := range []*report.Report{whole, merged} {
		expect(t, r, report.StatusPassed, "")
		for form, write := range map[string]func(io.Writer) error{
			"text": func(w io.Writer) error { return r.WriteText(w, false) }, "all": func(w io.Writer) error { return r.WriteAll(w, false) },
			"fields": func(w io.Writer) error { return r.WriteFields(w, false) }, "Markdown": r.WriteMarkdown, "JUnit": r.WriteJUnit, "JSON": r.WriteJSON,
		} {
			var out strings.Builder
			testenv.Must(t, write(&out))
			if text := out.String(); strings.Count(text, "sub/newcomer") != 1 || strings.Contains(text, "quiet") {
				t.Errorf("the form %s does not name the new binary, once and alone:\n%.600s", form, text)
			}
		}
	}
}

func TestACheckThatCouldNotRunOffersNoDifferences(t *testing.T) {
	t.Parallel()
	provider := &release{version: "1"}
	options := checkOptions(t, provider)
	options.Targets = []string{t.TempDir()}
	r, err := Check(t.Context(), recorded(t, provider), options)
	testenv.Must(t, err)
	var markdown strings.Builder
	testenv.Must(t, r.WriteMarkdown(&markdown))
	if text := textOf(r) + markdown.String(); r.Status() != report.StatusCouldNotRun || strings.Contains(text, "very difference") {
		t.Error(text)
	}
}
