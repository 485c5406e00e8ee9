//go:build unix

package ghidra

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestEphemeralRunLeavesNothingAboutTheTarget(t *testing.T) {
	w := fakeWorld(t)
	app := w.image("app", "code")
	for range 2 {
		a := w.bind(ephemeral, app)
		pid := pidOf(t, a)
		info, err := os.Stat(w.scratches()[0])
		if err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("the scratch folder is %v, %v", info, err)
		}
		testenv.Must(t, a.Close())
		if !gone(pid) || len(w.scratches()) > 0 {
			t.Errorf("after closing: gone=%v, folders=%v", gone(pid), w.scratches())
		}
	}
	w.expect("analyze", 2)
	w.expect("compile", 1)
	if kept := files(w.store.Dir()); len(kept) != 3 || w.store.Usage(store.Engines).Files != 1 || w.store.Usage(store.Tools).Files != 1 {
		t.Errorf("kept %v, want the bridge, the digests of the installation and the tally", kept)
	}
}

func TestJavaGetsGhidrasLaunchOptions(t *testing.T) {
	w := fakeWorld(t)
	w.vars["GHIDRA_MAXMEM"] = "3G"
	w.command(ephemeral, w.image("app", "code"), "x")
	text, err := os.ReadFile(w.path("jdk/command"))
	testenv.Must(t, err)
	for option, want := range map[string]bool{
		"-Duser.language=en": true, "-Dhome=" + w.vars["HOME"]: true, "-Xmx3G": true, "-Xshare:off": false, "-Dwindows": false, "-Dcommented": false,
	} {
		if slices.Contains(strings.Split(string(text), "\n"), option) != want {
			t.Errorf("%s is given: %v", option, !want)
		}
	}
}

func TestConcurrentCallsShareOneImportAndGetTheirOwnReplies(t *testing.T) {
	w := fakeWorld(t)
	a := w.bind(ephemeral, w.image("app", "code"))
	var calls sync.WaitGroup
	for i := range 300 {
		calls.Go(func() {
			question := fmt.Sprint("é\n", i)
			if reply, err := askAbout(t.Context(), a, question); err != nil || reply.Result.Text() != question {
				t.Errorf("%q got %s, %v", question, reply.Result, err)
			}
		})
	}
	calls.Wait()
	w.expect("analyze", 1)
}

func TestBusyGhidraAnswersOthersAndCancellingStopsOneRequest(t *testing.T) {
	w := fakeWorld(t)
	a := w.bind(ephemeral, w.image("app", "code"))
	pid := pidOf(t, a)
	ctx, cancel := context.WithCancel(t.Context())
	held := askLater(ctx, a, "hold")
	eventually(t, "the request is held", func() bool { return w.count("hold") == 1 })
	mustAsk(t, a, "another")
	cancel()
	wantFault(t, <-held, fault.Cancelled)
	if pidOf(t, a) != pid {
		t.Error("cancelling replaced the process")
	}
	w.expect("cancel", 1)
}

func TestOneBadReplyDoesNotEndTheSession(t *testing.T) {
	w := fakeWorld(t)
	a := w.bind(ephemeral, w.image("app", "code"))
	wantFault(t, <-askLater(t.Context(), a, "refuse"), fault.InvalidRequest)
	wantFault(t, <-askLater(t.Context(), a, "throw"), fault.ExecutionFailure, "NullPointerException")
	wantFault(t, <-askLater(t.Context(), a, "garble"), fault.ExecutionFailure, "cannot be read")
	wantFault(t, <-askLater(t.Context(), a, "repeat"), fault.ExecutionFailure, "cannot be read")
	if reply, err := askAbout(t.Context(), a, "null"); err != nil || reply.Result.String() != "null" {
		t.Errorf("a null result came as %s, %v", reply.Result, err)
	}
	mustAsk(t, a, "noise")
	w.expect("analyze", 1)
}

func TestFailedStartIsAPromptErrorAndNothingIsKept(t *testing.T) {
	for name, c := range map[string]struct {
		mode    string
		code    fault.Code
		phrases []string
	}{
		"JVM dies while a child holds its pipes": {"dies", fault.ExecutionFailure, []string{"exit status 134", "A fatal error"}},
		"main throws and the JVM stays alive":    {"throws", fault.ExecutionFailure, []string{"no modules"}},
		"heap runs out":                          {"no-memory", fault.ResourceConstraint, []string{heapVariable}},
		"disk is full":                           {"no-space", fault.ResourceConstraint, []string{"disk space"}},
		"bridge does not compile":                {"no-compile", fault.ExecutionFailure, []string{"cannot find symbol"}},
		"analysis passes its time limit":         {"gated", fault.ProviderTimeout, []string{deadlineVariable}},
	} {
		for _, u := range []use{stored, withWorkers} {
			t.Run(name, func(t *testing.T) {
				w := fakeWorld(t)
				w.mode(c.mode)
				if c.mode == "gated" {
					w.vars[deadlineVariable] = "300"
				}
				app := w.image("app", "code")
				wantFault(t, <-askLater(t.Context(), w.bind(u, app), "x"), c.code, c.phrases...)
				if c.mode == "dies" {
					w.openGate() // lets the child go
				}
				eventually(t, "no process is left", func() bool { sweep(w.getenv, w.store); return len(w.scratches()) == 0 })
				if kept := w.store.Usage(store.Programs); kept.Files > 0 {
					t.Error("a program was stored")
				}
				w.mode("")
				delete(w.vars, deadlineVariable)
				w.command(u, app, "works again")
			})
		}
	}
}

func TestFailedAnalyzerIsNamedInLimitations(t *testing.T) {
	w := fakeWorld(t)
	w.mode("analyzer-crash")
	reply, err := askAbout(t.Context(), w.bind(ephemeral, w.image("app", "code")), "x")
	testenv.Must(t, err)
	for i, want := range []string{`"Stack" crashed`, `"Switch" skipped`} {
		if got := reply.Limitations[len(reply.Limitations)-2+i]; !strings.HasPrefix(got, result.NotePrefix) || !strings.Contains(got, want) {
			t.Errorf("got the limitation %q, want %s", got, want)
		}
	}
}

func rename(t *testing.T, a session.Analysis) {
	_, err := a.Call(t.Context(), session.Request{Operation: ops.SetAddressName, Parameters: canon.Value(`{"address":"0x1000","name":"renamed"}`)})
	testenv.Must(t, err)
}

func TestDeadGhidraIsReplacedAndGivenTheEdits(t *testing.T) {
	w := fakeWorld(t)
	a := w.bind(stored, w.image("app", "code"))
	wantFault(t, <-askLater(t.Context(), a, "die"), fault.ExecutionFailure, "exit status 9")
	mustAsk(t, a, "again")
	w.expect("restore", 1)

	rename(t, a)
	wantFault(t, <-askLater(t.Context(), a, "die"), fault.ExecutionFailure)
	if got := mustAsk(t, a, "edits"); got != "1" {
		t.Errorf("the new Ghidra has %s edits", got)
	}
}

func TestFilesWithOneNameNeverShareAnAnswer(t *testing.T) {
	w := fakeWorld(t)
	for _, version := range [][2]string{{"v1/app", "one"}, {"v2/app", "two"}, {"v1/app", "rebuilt in place"}} {
		app := w.image(version[0], version[1])
		if got := w.command(withWorkers, app, "program"); got != app.SHA256 {
			t.Errorf("%v was answered from %s", version, got)
		}
	}
}

func TestFileRebuiltWhileOpenIsNeverAnalysed(t *testing.T) {
	w := fakeWorld(t)
	a := w.bind(withWorkers, w.image("app", "one"))
	w.write("app", "two")
	wantFault(t, <-askLater(t.Context(), a, "x"), fault.ArtifactChanged)
	wantFault(t, a.(session.Admitter).Admit(t.Context()), fault.ArtifactChanged)
	w.expect("analyze", 0)
}

func TestUniversalFileGivesGhidraOneSlice(t *testing.T) {
	w := fakeWorld(t)
	slice := openFixture(t, "ledger-universal", target.Options{Architecture: target.ARM64})
	whole, err := os.ReadFile(slice.Path)
	testenv.Must(t, err)
	if got := w.command(ephemeral, slice, "program"); got != canon.SHA256(whole[slice.Offset:][:slice.Size]) {
		t.Error("Ghidra was given other bytes than the slice")
	}
}

func TestLaterRunSweepsOnlyAbandonedFolders(t *testing.T) {
	w := fakeWorld(t)
	abandoned, lease, err := newScratch(w.getenv)
	testenv.Must(t, err)
	lease.Close()
	eventually(t, "no child being forked has the lease", abandoned.abandoned)
	live := w.bind(ephemeral, w.image("live", "one"))
	pid := pidOf(t, live)
	w.write("tmp/rea-notes/file", "")
	w.command(ephemeral, w.image("app", "two"), "x")
	if left := w.scratches(); len(left) != 2 || slices.Contains(left, string(abandoned)) {
		t.Errorf("left %v, want the live folder and the user's own", left)
	}
	testenv.Must(t, syscall.Kill(pid, 0))
}
