package baseline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay"
)

// recordAnnotated adds two answers to a transcript, as `rea --record` does under annotations that name a function.
func recordAnnotated(t *testing.T, path string, provider session.Provider, name string) {
	t.Helper()
	binary, notes := fixtures(t, ledger)[0], filepath.Join(t.TempDir(), "notes.rea")
	testenv.Must(t, os.WriteFile(notes, []byte("rea-annotations 1\ntarget sha256:"+binary.SHA256+"\n0x100000638 name "+name+"\n"), 0o600))
	s := session.New(session.Config{Providers: []session.Registration{{ID: "recorded", Provider: replay.Record(provider, path)}}})
	_, err := s.Open(t.Context(), session.OpenRequest{Path: binary.Path, AnnotationsPath: notes})
	testenv.Must(t, err)
	for operation, parameters := range map[string]string{ops.ListProcedures: `{}`, ops.ProcedureInfo: `{"procedure":"` + name + `"}`} {
		_, err := s.Execute(t.Context(), session.Request{Operation: operation, Parameters: canon.Value(parameters)})
		testenv.Must(t, err)
	}
	testenv.Must(t, s.Close(t.Context()))
}

func TestAnnotatedAnswersAreSkippedByCheckAndNeverReplaced(t *testing.T) {
	t.Parallel()
	old, upgrade := &release{version: "1"}, &release{version: "2", alter: newSignature("_grade_label")}
	alone, dir := filepath.Join(t.TempDir(), "alone.jsonl"), recorded(t, old)
	paths, err := folder{dir: dir}.transcripts()
	testenv.Must(t, err)
	recordAnnotated(t, alone, old, "growth")
	recordAnnotated(t, paths[0], old, "growth")
	expectKept := func(after string) {
		t.Helper()
		r, err := Diff(t.Context(), alone, dir, DiffOptions{})
		if testenv.Must(t, err); r.Summary()["same"] != 2 {
			t.Errorf("after %s:\n%s", after, textOf(r))
		}
	}

	unasked := &release{version: "1"}
	r := checked(t, alone, unasked)
	if expect(t, r, 2, "2 skipped"); !strings.Contains(textOf(r), "under annotations") || unasked.analyses.Load() > 0 {
		t.Errorf("after %d analyses:\n%s", unasked.analyses.Load(), textOf(r))
	}
	expect(t, checked(t, dir, old), 0, "2 skipped")
	expect(t, checked(t, dir, upgrade), 1, "1 changed, 2 skipped")
	_, err = Accept(t.Context(), dir, AcceptOptions{})
	testenv.Must(t, err)
	expectKept("accept")
	expect(t, checked(t, dir, upgrade), 0, "2 skipped")

	for _, options := range []RecordOptions{{Provider: upgrade}, {Provider: &release{version: "3"}, Overwrite: true}} {
		options.Targets = fixtures(t, ledger)
		_, err = Record(t.Context(), dir, options)
		testenv.Must(t, err)
		expectKept("record")
	}
}

func TestDiffPairsAnswersUnderTheSameAnnotations(t *testing.T) {
	t.Parallel()
	before, after := filepath.Join(t.TempDir(), "before.jsonl"), filepath.Join(t.TempDir(), "after.jsonl")
	for _, name := range []string{"growth", "rise"} {
		recordAnnotated(t, before, &release{version: "1"}, name)
		recordAnnotated(t, after, &release{version: "2", alter: newSignature("rise")}, name)
	}
	r, err := Diff(t.Context(), before, after, DiffOptions{})
	testenv.Must(t, err)
	if expect(t, r, 1, "1 changed"); len(r.Binaries) != 2 || r.Binaries[0].Name == r.Binaries[1].Name {
		t.Error(textOf(r))
	}
}
