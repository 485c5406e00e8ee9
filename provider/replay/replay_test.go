package replay_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay"
)

func wantError(t *testing.T, err error, code fault.Code, phrases ...string) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Fatalf("got %v, want the code %s", err, code)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q does not say %q", err, phrase)
		}
	}
}

func TestReplayGivesTheLiveIdsAndErrors(t *testing.T) {
	requests := []session.Request{decompile("f"), decompile("nothing"), readName, rename("a"), readName, rename("b"), readName, rename("a"), readName}
	path := filepath.Join(t.TempDir(), "t.jsonl")
	live := outcomes(t, replay.Record(engine{}, path), requests...)
	if got := outcomes(t, playing(path), requests...); !slices.Equal(got, live) {
		t.Errorf("replayed %q\nlive %q", got, live)
	}
}

func TestEditedAndUneditedAnswersNeverStandInForEachOther(t *testing.T) {
	s := open(t, playing(recorded(t, engine{}, decompile("f"), rename("a"), readName)))
	_, err := s.Execute(t.Context(), readName)
	wantError(t, err, fault.CapabilityUnavailable, "after 1 edit, which differs in edits")
	ask(t, s, rename("a"))
	_, err = s.Execute(t.Context(), decompile("f"))
	wantError(t, err, fault.CapabilityUnavailable, "differs in edits")
}

func TestMissNamesTheNearestRecordingAndTheField(t *testing.T) {
	s := open(t, playing(recorded(t, engine{}, decompile("alpha"), decompile("grade"), decompile("total"), readName)))
	_, err := s.Execute(t.Context(), decompile("grades"))
	wantError(t, err, fault.CapabilityUnavailable, `nearest is procedure_pseudo_code {"procedure":"grade"}`, "differs in parameters.procedure")
}

func TestUnrecordedTargetNamesTheNearest(t *testing.T) {
	_, err := tryOpen(t, playing(recorded(t, engine{}, readName)), testenv.Fixture(t, "ledger-arm64-O2"))
	wantError(t, err, fault.CapabilityUnavailable, fixture, "sha256 is")
	_, err = tryOpen(t, playing(t.TempDir()), testenv.Fixture(t, fixture))
	wantError(t, err, fault.CapabilityUnavailable, "No answers were found")
}

func TestDigestStandsForTheTarget(t *testing.T) {
	path := recorded(t, engine{}, readName)
	want := ask(t, open(t, engine{}), readName)
	s, err := tryOpen(t, playing(path), "sha256:"+want.Subject.Digest.SHA256)
	testenv.Must(t, err)
	if got := ask(t, s, readName); got.ID != want.ID {
		t.Errorf("got %s, want %s", got.ID, want.ID)
	}
}

func TestTwoProfilesForOneTargetAreNotGuessedBetween(t *testing.T) {
	_, err := tryOpen(t, playing(recorded(t, engine{}, readName), recorded(t, engine{version: ".1"}, readName)), testenv.Fixture(t, fixture))
	wantError(t, err, fault.InvalidRequest, "(Toy 1)", "(Toy 1.1)")
}

func TestTwoDifferentRecordingsOfOneQuestionAreAnError(t *testing.T) {
	first, second := recorded(t, engine{}, decompile("f")), recorded(t, engine{salt: "x"}, decompile("f"))
	_, err := tryOpen(t, playing(first, second), testenv.Fixture(t, fixture))
	wantError(t, err, fault.IntegrityMismatch, "differ in their result", first+":4", second+":4")
	ask(t, open(t, playing(first, first)), decompile("f"))
}
