package baseline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay"
)

const derivedLabel = `"derived":"Altered for a test."`

// playingDerived plays a sweep of the provider, under a label that says that it was altered.
func playingDerived(t *testing.T, provider session.Provider) session.Provider {
	t.Helper()
	_, text, _ := strings.Cut(content(t, recorded(t, provider)), "\n")
	path := filepath.Join(t.TempDir(), "derived.jsonl")
	testenv.Must(t, os.WriteFile(path, []byte(strings.Replace(text, `"facts":`, derivedLabel+`,"facts":`, 1)), 0o600))
	return replay.New(replay.Options{Transcripts: []string{path}})
}

func wantDerivedNote(t *testing.T, r *report.Report, side string) {
	t.Helper()
	if want := "Some " + side + " answers about " + ledger + " are from an altered recording: Altered for a test."; !slices.Contains(r.Notes, want) {
		t.Errorf("the notes %q lack %q", r.Notes, want)
	}
}

func TestSweepOfADerivedRecordingIsDerived(t *testing.T) {
	t.Parallel()
	live := &release{version: "1"}
	genuine, dir := recorded(t, live), recorded(t, playingDerived(t, live))
	if !strings.Contains(content(t, dir), derivedLabel) {
		t.Error("the label is lost")
	}
	if r := checked(t, dir, live); r.Status() != report.StatusCouldNotRun {
		t.Errorf("a check of it gave %s", report.Counts(r.Summary()))
	}
	r, err := Diff(t.Context(), dir, genuine, DiffOptions{})
	testenv.Must(t, err)
	wantDerivedNote(t, r, "old")

	_, err = Record(t.Context(), dir, RecordOptions{Provider: live, Targets: fixtures(t, ledger)})
	testenv.Must(t, err)
	if content(t, dir) != content(t, genuine) {
		t.Error("a real sweep that gives the same answers does not make the baseline real")
	}
}

func TestAcceptedDerivedAnswerKeepsItsLabelAmongRealOnes(t *testing.T) {
	t.Parallel()
	dir := recorded(t, &release{version: "1"})
	wantDerivedNote(t, checked(t, dir, playingDerived(t, &release{version: "1", alter: newSignature("_total")})), "new")
	_, err := Accept(t.Context(), dir, AcceptOptions{Force: true})
	testenv.Must(t, err)
	expect(t, checked(t, dir, &release{version: "1"}), 0, "1 skipped")
}
