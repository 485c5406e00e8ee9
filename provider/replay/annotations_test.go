package replay_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay"
)

// editGrowth makes the edits whose answers the frozen transcript holds, and returns the pseudocode that follows.
func editGrowth(t *testing.T, p session.Provider) *evidence.Record {
	s := session.New(session.Config{Providers: []session.Registration{{ID: "p", Provider: p}}, Default: "p"})
	_, err := s.Open(t.Context(), session.OpenRequest{Path: testenv.Fixture(t, fixture), AnnotationsPath: filepath.Join(t.TempDir(), "notes.rea")})
	testenv.Must(t, err)
	for _, edit := range [][2]string{
		{ops.DefineDataTypes, `{"declarations":"typedef int cents;"}`},
		{ops.AnnotateFunction, `{"procedure":"_percent_change","signature":"cents growth(cents before, cents after)"}`},
		{ops.AnnotateVariable, `{"name":"opening","procedure":"growth","variable":"before"}`},
	} {
		if _, err := s.Execute(t.Context(), decompile("growth")); !fault.Is(err, fault.CapabilityUnavailable) {
			t.Errorf("before %s, an answer under other annotations was played: %v", edit[0], err)
		}
		_, err := s.Execute(t.Context(), session.Request{Operation: edit[0], Parameters: canon.Value(edit[1])})
		testenv.Must(t, err)
	}
	record, err := s.Execute(t.Context(), decompile("growth"))
	testenv.Must(t, err)
	testenv.Must(t, s.Close(t.Context()))
	return record
}

func TestAnnotatedAnswersAreRecordedAndPlayedUnderTheirOwnProfiles(t *testing.T) {
	frozen, copied := testenv.Root(t, "testdata", "stored", "annotations-v1", "transcript.jsonl"), filepath.Join(t.TempDir(), "copy.jsonl")
	first := editGrowth(t, replay.Record(replay.New(replay.Options{Transcripts: []string{frozen}}), copied))
	second := editGrowth(t, replay.New(replay.Options{Transcripts: []string{copied}}))
	if first.ID != second.ID || !strings.Contains(first.Result.Text(), "cents growth(cents opening,cents after)") {
		t.Errorf("got %s as %s, and then %s", first.Result, first.ID, second.ID)
	}
}
