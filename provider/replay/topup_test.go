package replay_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay"
)

func toppingUp(live session.Provider, record string, paths ...string) session.Provider {
	return replay.New(replay.Options{Transcripts: paths, OnMiss: live, Record: record})
}

// listening returns an engine that notes what it is asked.
func listening(heard *[]string) engine {
	return engine{fail: func(r session.Request) error {
		*heard = append(*heard, r.Parameters.Get("procedure").Text()+r.Parameters.Get("name").Text())
		return nil
	}}
}

type absentEngine struct{ engine }

func (absentEngine) Bind(target.Target) (session.Analysis, error) {
	return nil, fault.New(fault.ProviderUnavailable, "The toy is not installed.")
}

func TestTopUpAsksOnlyWhatIsMissingAfterTheSameEdits(t *testing.T) {
	base, extra := recorded(t, engine{}, decompile("f"), rename("a"), decompile("f")), filepath.Join(t.TempDir(), "extra.jsonl")
	before := testenv.Content(t, base)
	requests := []session.Request{decompile("f"), decompile("g"), decompile("nothing"), rename("a"), decompile("f"), readName, rename("b"), readName}
	live := outcomes(t, engine{}, requests...)
	var heard []string
	if got := outcomes(t, toppingUp(listening(&heard), extra, base), requests...); !slices.Equal(got, live) {
		t.Errorf("topping up gave %q\nlive %q", got, live)
	}
	if want := []string{"g", "nothing", "a", "", "b", ""}; !slices.Equal(heard, want) {
		t.Errorf("the engine was asked %q, want %q", heard, want)
	}
	if testenv.Content(t, base) != before || strings.Contains(testenv.Content(t, extra), "void f()") {
		t.Error("an answer was written that was not new")
	}
	for _, later := range []session.Provider{playing(base, extra), toppingUp(absentEngine{}, extra, base)} {
		if got := outcomes(t, later, requests...); !slices.Equal(got, live) {
			t.Errorf("a later run gave %q\nlive %q", got, live)
		}
	}
}

func TestTopUpMakesTheFirstRecording(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	outcomes(t, toppingUp(engine{}, path, path), decompile("f"))
	outcomes(t, toppingUp(engine{}, path), decompile("f"), readName)
	if got, want := testenv.Content(t, path), testenv.Content(t, recorded(t, engine{}, decompile("f"), readName)); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestTopUpRefusesAnotherProfileAndStillPlays(t *testing.T) {
	path := recorded(t, engine{}, decompile("f"))
	before := testenv.Content(t, path)
	s := open(t, toppingUp(engine{version: ".1"}, path))
	_, err := s.Execute(t.Context(), decompile("g"))
	wantError(t, err, fault.IntegrityMismatch, "(Toy 1)", "(Toy 1.1)", "provider.version")
	ask(t, s, decompile("f"))
	if testenv.Must(t, s.Close(t.Context())); testenv.Content(t, path) != before {
		t.Error("the recording changed")
	}
}

func TestTopUpRepeatsTheEditsAfterACrash(t *testing.T) {
	path, crashes, edits := recorded(t, engine{}, rename("a")), 1, 0
	s := open(t, toppingUp(engine{fail: func(r session.Request) error {
		if r.Operation == ops.SetAddressName {
			edits++
		} else if crashes--; crashes == 0 {
			return fault.New(fault.ProviderUnavailable, "It died: %w", errors.New("signal"))
		}
		return nil
	}}, path))
	ask(t, s, rename("a"))
	_, err := s.Execute(t.Context(), readName)
	wantError(t, err, fault.ProviderUnavailable)
	if got := ask(t, s, readName).Result.Text(); got != "a" || edits != 2 {
		t.Errorf("the name is %q after %d edits", got, edits)
	}
	testenv.Must(t, s.Close(t.Context()))
	if got, want := outcomes(t, playing(path), rename("a"), readName), outcomes(t, engine{}, rename("a"), readName); !slices.Equal(got, want) {
		t.Errorf("replayed %q, want %q", got, want)
	}
}

func TestRecordingThatGainsNothingIsNotRewritten(t *testing.T) {
	path := recorded(t, engine{}, decompile("f"), decompile("nothing"))
	before, err := os.Stat(path)
	testenv.Must(t, err)
	for _, c := range []struct {
		procedure string
		stays     bool
	}{{"f", true}, {"nothing", true}, {"g", false}} {
		outcomes(t, replay.Record(engine{}, path), decompile(c.procedure))
		if after, _ := os.Stat(path); (os.SameFile(before, after) && after.ModTime().Equal(before.ModTime())) != c.stays {
			t.Errorf("%s: want the file to stay: %v", c.procedure, c.stays)
		}
	}
}
