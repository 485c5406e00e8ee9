package script

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/sebdah/goldie/v2"
)

// evidenceID is masked, so that rewording a limitation does not change every golden file.
var evidenceID = regexp.MustCompile(`ev_[0-9a-f]{64}`)

// golden compares the last output, with this run's folders named by their variables, to a golden file.
func (s *state) golden(args []string) {
	name := args[0]
	if !filepath.IsLocal(name) {
		s.Fatalf("%s leads out of the golden folder", name)
	}
	got := evidenceID.ReplaceAllString(s.ReadFile("stdout")+s.ReadFile("stderr"), "ev_…")
	for _, variable := range []string{"WORK", "FIXTURES"} {
		got = strings.ReplaceAll(got, s.Getenv(variable)+string(filepath.Separator), "$"+variable+"/")
	}
	// goldie uses its testing.TB only to name folders after tests, and to report.
	files := goldie.New(nil, goldie.WithFixtureDir(s.script.Golden))
	want, err := userfile.ReadText(files.GoldenFileName(nil, name))
	switch {
	case err == nil && strings.ReplaceAll(string(want), "\r\n", "\n") == got:
	case s.sandbox.update:
		s.Check(files.Update(nil, name, []byte(got)))
	case errors.Is(err, fs.ErrNotExist):
		s.Fatalf("there is no golden file %s; --update writes it", name)
	default:
		s.Check(err)
		s.Fatalf("the output differs from the golden file %s\n%s", name, goldie.Diff(goldie.ClassicDiff, got, string(want)))
	}
}
