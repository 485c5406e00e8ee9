package baseline

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestAcceptingAllEqualsRecordingAfresh(t *testing.T) {
	t.Parallel()
	dir := recorded(t, &release{version: "1", alter: without("_total")})
	upgrade := &release{version: "2", alter: func(analysis int, request session.Request, answer *session.Answer) error {
		return errors.Join(without("_grade")(analysis, request, answer), newSignature("_percent")(analysis, request, answer))
	}}
	expect(t, checked(t, dir, upgrade), 1, "16 missing, 2 changed, 16 added")
	_, err := Accept(t.Context(), dir, AcceptOptions{})
	if testenv.Must(t, err); content(t, dir) != content(t, recorded(t, upgrade)) {
		t.Error("the baselines differ")
	}
	if again, err := Accept(t.Context(), dir, AcceptOptions{}); err != nil || again.Files != nil {
		t.Errorf("a second accept gave %+v, %v", again, err)
	}
}

func TestAcceptingSomeLeavesTheRestChangedNotDrifted(t *testing.T) {
	t.Parallel()
	dir, upgrade := recorded(t, &release{version: "1"}), &release{version: "2", alter: newSignature("_grade")}
	expect(t, checked(t, dir, upgrade), 1, "2 changed")
	_, err := Accept(t.Context(), dir, AcceptOptions{Binary: regexp.MustCompile("other")})
	mentions(t, err, "matches no change")
	accepted, err := Accept(t.Context(), dir, AcceptOptions{Function: regexp.MustCompile("label"), Operations: []string{"procedure_info"}})
	if testenv.Must(t, err); accepted.Taken[report.Changed] != 1 || accepted.Left[report.Changed] != 1 {
		t.Errorf("%+v", accepted)
	}
	partial := t.TempDir()
	testenv.Must(t, os.CopyFS(partial, os.DirFS(dir)))
	expect(t, checked(t, partial, upgrade), 1, "1 changed")
	// The rest needs no new check.
	_, err = Accept(t.Context(), dir, AcceptOptions{Verdicts: []report.Verdict{report.Changed}})
	if testenv.Must(t, err); content(t, dir) != content(t, recorded(t, upgrade)) {
		t.Error("two accepts do not give a fresh baseline")
	}
}

func TestDriftIsRefusedUnlessForced(t *testing.T) {
	t.Parallel()
	for _, alter := range []alteration{newSignature("_total"), without("_total")} {
		dir, drifting := recorded(t, &release{version: "1"}), &release{version: "1", alter: alter}
		before := content(t, dir)
		checked(t, dir, drifting)
		_, err := Accept(t.Context(), dir, AcceptOptions{})
		if mentions(t, err, "needs a new parameter value"); content(t, dir) != before {
			t.Error("a refusal changed the baseline")
		}
		_, err = Accept(t.Context(), dir, AcceptOptions{Force: true})
		testenv.Must(t, err)
		expect(t, checked(t, dir, drifting), 0, "")
	}
}

func TestUnstableAnswerIsNotTaken(t *testing.T) {
	t.Parallel()
	dir := recorded(t, &release{version: "1"})
	before := content(t, dir)
	checked(t, dir, &release{version: "1", alter: differentEachTime})
	if accepted, err := Accept(t.Context(), dir, AcceptOptions{Force: true}); err != nil || accepted.Left[report.Unstable] != 1 || content(t, dir) != before {
		t.Errorf("%+v, %v", accepted, err)
	}
}

func TestOnlyAFinishedCheckOfThisBaselineIsAccepted(t *testing.T) {
	t.Parallel()
	dir := recorded(t, &release{version: "1"})
	accept := func() error {
		_, err := Accept(t.Context(), dir, AcceptOptions{})
		return err
	}
	mentions(t, accept(), "No check")
	checked(t, dir, &release{version: "2"})
	_, err := Record(t.Context(), dir, RecordOptions{Provider: &release{version: "3"}, Targets: fixtures(t, ledger), Overwrite: true})
	testenv.Must(t, err)
	mentions(t, accept(), "has changed since")
	checked(t, dir, &release{version: "2"})
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err = Check(ctx, dir, checkOptions(t, &release{version: "4", alter: func(int, session.Request, *session.Answer) error {
		interrupt()
		return nil
	}}))
	mentions(t, err, "canceled")
	mentions(t, accept(), "No check")
}

// Each round moves two files to the other release.
func TestKilledAcceptLeavesTheOldBaselineOrTheNew(t *testing.T) {
	t.Parallel()
	versions, dir := []string{"1", "2"}, filepath.Join(t.TempDir(), "baseline")
	record := func(dir, version string) string {
		options := RecordOptions{Provider: &release{version: version}, Targets: fixtures(t, "ledger-universal")}
		options.Function = regexp.MustCompile("^_percent_change$")
		_, err := Record(t.Context(), dir, options)
		testenv.Must(t, err)
		return content(t, dir)
	}
	whole := sync.OnceValue(func() []string { return []string{record(t.TempDir(), versions[0]), record(t.TempDir(), versions[1])} })
	seen := map[int]bool{}
	testenv.KillWriter(t, dir, func(dir string, round int) error {
		if _, err := os.Stat(dir); err != nil {
			record(dir, versions[1])
		}
		if _, err := Check(t.Context(), dir, checkOptions(t, &release{version: versions[round%2]})); err != nil {
			return err
		}
		_, err := Accept(t.Context(), dir, AcceptOptions{})
		return err
	}, func() {
		_, err := openFolder(dir)
		testenv.Must(t, err)
		at := slices.Index(whole(), content(t, dir))
		if seen[at] = true; at < 0 {
			t.Error("a kill left neither baseline")
		}
	})
	if len(seen) != len(versions) && !testing.Short() {
		t.Errorf("the kills only ever left %v", seen)
	}
}

// A random kill seldom falls between two renames, so that moment is made here.
func TestChangeThatWasDecidedIsCompleted(t *testing.T) {
	t.Parallel()
	var dirs []string
	for _, version := range []string{"1", "2"} {
		dirs = append(dirs, t.TempDir())
		_, err := Record(t.Context(), dirs[len(dirs)-1], RecordOptions{Provider: &release{version: version}, Targets: fixtures(t, "ledger-universal")})
		testenv.Must(t, err)
	}
	want, f := content(t, dirs[1]), folder{dir: dirs[0]}
	files, _ := folder{dir: dirs[1]}.transcripts()
	testenv.Must(t, os.Mkdir(f.work(decidedName), 0o700))
	testenv.Must(t, os.Rename(files[0], filepath.Join(f.dir, filepath.Base(files[0]))))
	testenv.Must(t, os.Rename(files[1], f.work(decidedName, filepath.Base(files[1]))))
	if r := checked(t, f.dir, &release{version: "2"}); content(t, f.dir) != want || r.Status() != report.StatusPassed {
		t.Error("the change was not completed")
	}
}

func TestAcceptKeepsALinkAndAMode(t *testing.T) {
	t.Parallel()
	dir, upgrade := recorded(t, &release{version: "1"}), &release{version: "2"}
	paths, _ := folder{dir: dir}.transcripts()
	elsewhere, err := os.MkdirTemp("/dev/shm", "baseline") // on Linux, another file system
	if err != nil {
		elsewhere = t.TempDir()
	}
	defer os.RemoveAll(elsewhere)
	linked := filepath.Join(elsewhere, "linked")
	testenv.Must(t, errors.Join(os.WriteFile(linked, []byte(testenv.Content(t, paths[0])), 0o600), os.Chmod(linked, 0o664), os.Remove(paths[0])))
	if err := os.Symlink(linked, paths[0]); err != nil {
		t.Skip(err)
	}
	before, err := os.Stat(linked)
	testenv.Must(t, err)
	checked(t, dir, upgrade)
	_, err = Accept(t.Context(), dir, AcceptOptions{})
	testenv.Must(t, err)
	after, err := os.Stat(linked)
	testenv.Must(t, err)
	if after.Mode() != before.Mode() || !strings.HasSuffix(content(t, recorded(t, upgrade)), "\n"+testenv.Content(t, linked)) {
		t.Errorf("the linked file has mode %v, want %v and the new answers", after.Mode(), before.Mode())
	}
}
