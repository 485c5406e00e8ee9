package replay_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay"
)

func TestRecordingIsTheSameBytesInAnyOrder(t *testing.T) {
	atOnce := recorded(t, engine{}, decompile("f"), decompile("g"), readName, rename("a"), readName)
	inParts := recorded(t, engine{}, rename("a"), readName)
	outcomes(t, replay.Record(engine{}, inParts), readName, decompile("g"), decompile("f"))
	outcomes(t, replay.Record(engine{}, inParts), decompile("f"))
	got := testenv.Content(t, inParts)
	if want := testenv.Content(t, atOnce); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if strings.Contains(got, testenv.Root(t)) || strings.Count(got, "It is a toy.") != 1 || strings.Count(got, "void f()") != 1 {
		t.Errorf("it holds a path, or says something twice:\n%s", got)
	}
	if info, _ := os.Stat(inParts); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestConcurrentRecordersLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	var group sync.WaitGroup
	for i := range 16 {
		s := open(t, replay.Record(engine{}, path))
		ask(t, s, decompile(fmt.Sprint("f", i)))
		group.Go(func() {
			if err := s.Close(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	s := open(t, playing(path))
	for i := range 16 {
		ask(t, s, decompile(fmt.Sprint("f", i)))
	}
}

func TestRecordingIsSavedWithoutAClose(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	synctest.Test(t, func(t *testing.T) {
		ask(t, open(t, replay.Record(engine{}, path)), readName)
		time.Sleep(time.Second) // on the bubble's clock
		synctest.Wait()
		ask(t, open(t, playing(path)), readName)
	})
}

func TestOtherFilesAreRefusedUnharmed(t *testing.T) {
	whole := testenv.Content(t, recorded(t, engine{}, readName))
	for name, c := range map[string]struct {
		text string
		code fault.Code
	}{
		"notes":   {"my notes\n", fault.InvalidRequest},
		"JSON":    {`{"records":[]}`, fault.InvalidRequest},
		"capture": {`{"format":"rea-capture","version":1}`, fault.InvalidRequest},
		"newer":   {`{"format":"rea-transcript","version":2}`, fault.CapabilityUnavailable},
		"torn":    {whole[:len(whole)-5], fault.IntegrityMismatch},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			path := filepath.Join(folder, "file")
			testenv.Must(t, os.WriteFile(path, []byte(c.text), 0o644))
			_, err := tryOpen(t, replay.Record(engine{}, path), testenv.Fixture(t, fixture))
			wantError(t, err, c.code, path)
			if left, _ := os.ReadDir(folder); testenv.Content(t, path) != c.text || len(left) != 1 {
				t.Errorf("the folder now holds %v, and the file %q", left, testenv.Content(t, path))
			}
		})
	}
	_, err := tryOpen(t, replay.Record(engine{}, filepath.Join(t.TempDir(), "absent", "t.jsonl")), testenv.Fixture(t, fixture))
	wantError(t, err, fault.InvalidRequest, "absent")
}

func TestFailuresOfTheMomentAreNotAnswers(t *testing.T) {
	for _, failure := range []error{
		context.Canceled, context.DeadlineExceeded, io.ErrUnexpectedEOF,
		fault.New(fault.ProviderUnavailable, "It died."), fault.New(fault.ResourceConstraint, "The heap ran out."),
	} {
		pending := failure
		flaky := engine{fail: func(session.Request) (err error) {
			err, pending = pending, nil
			return err
		}}
		if got := testenv.Content(t, recorded(t, flaky, readName, readName)); strings.Contains(got, `"error"`) || !strings.Contains(got, "original") {
			t.Errorf("after %q the transcript is\n%s", failure, got)
		}
	}
}

func TestNothingIsRecordedOnceTheEditsAreUnknown(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	s := open(t, replay.Record(engine{fail: func(r session.Request) error {
		if r.Operation == rename("").Operation {
			return context.DeadlineExceeded
		}
		return nil
	}}, path))
	ask(t, s, decompile("f"))
	if _, err := s.Execute(t.Context(), rename("a")); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatal(err)
	}
	ask(t, s, readName)
	wantError(t, s.Close(t.Context()), fault.ExecutionFailure, "last 1 of the answers")
	if got := testenv.Content(t, path); strings.Contains(got, "original") || !strings.Contains(got, "void f()") {
		t.Errorf("the transcript is\n%s", got)
	}
}

func TestContradictionIsReportedAndTheRestIsKept(t *testing.T) {
	path := recorded(t, engine{}, decompile("f"))
	s := open(t, replay.Record(engine{salt: "!"}, path))
	ask(t, s, decompile("f"))
	ask(t, s, decompile("g"))
	wantError(t, s.Close(t.Context()), fault.IntegrityMismatch, `{"procedure":"f"}`, "this run")
	if got := testenv.Content(t, path); !strings.Contains(got, `"void f() {}"`) || !strings.Contains(got, `"void g() {}!"`) {
		t.Errorf("the transcript is\n%s", got)
	}
}

func TestRecorderForwardsAndBypassesTheStore(t *testing.T) {
	source, copied, log := recorded(t, engine{admits: true}, readName), filepath.Join(t.TempDir(), "t.jsonl"), filepath.Join(t.TempDir(), "log")
	digest := ask(t, open(t, engine{}), readName).Subject.Digest.SHA256
	s, err := tryOpen(t, replay.Record(replay.New(replay.Options{Transcripts: []string{source}, Log: log}), copied), "sha256:"+digest)
	testenv.Must(t, err)
	ask(t, s, readName)
	ask(t, s, readName)
	if !strings.Contains(testenv.Content(t, log), "admit") {
		t.Error("the replay was not admitted")
	}
	status, err := open(t, replay.Record(engine{}, copied)).Status(t.Context())
	if testenv.Must(t, err); status.Terms.Build != "" {
		t.Error("a store could answer in the provider's place")
	}
}

func TestRecordingOfADerivedRecordingIsDerived(t *testing.T) {
	const label = `"derived":"Altered for a test."`
	source, copied := recorded(t, engine{}, readName), filepath.Join(t.TempDir(), "t.jsonl")
	testenv.Must(t, os.WriteFile(source, []byte(strings.Replace(testenv.Content(t, source), `"facts":`, label+`,"facts":`, 1)), 0o600))
	outcomes(t, replay.Record(playing(source), copied), readName)
	if got := testenv.Content(t, copied); !strings.Contains(got, label) {
		t.Errorf("the copy is\n%s", got)
	}
}

func TestRecordedErrorNamesNoFolder(t *testing.T) {
	binary := testenv.Fixture(t, fixture)
	refusing := engine{fail: func(r session.Request) error {
		return fault.Rejected(r.Operation, fault.Unusable, "%s is damaged.", binary)
	}}
	path := filepath.Join(t.TempDir(), "t.jsonl")
	s := open(t, replay.Record(refusing, path))
	_, err := s.Execute(t.Context(), readName)
	wantError(t, err, fault.InvalidRequest, binary)
	testenv.Must(t, s.Close(t.Context()))
	if got := testenv.Content(t, path); !strings.Contains(got, `"message":"`+fixture+` is damaged."`) || strings.Contains(got, filepath.Dir(binary)) {
		t.Errorf("the transcript is\n%s", got)
	}
}
