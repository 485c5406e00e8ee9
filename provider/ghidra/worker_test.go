//go:build unix

package ghidra

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

func (w *world) stopWorkers() int {
	stopped, err := StopWorkers(w.t.Context(), w.store, w.getenv)
	testenv.Must(w.t, err)
	return stopped
}

func TestWorkerThenStoredProgramSaveTheAnalysis(t *testing.T) {
	w := fakeWorld(t)
	app := w.image("app", "code")
	pid := w.command(withWorkers, app, "pid")
	if again := w.command(withWorkers, app, "pid"); again != pid {
		t.Errorf("the second command was answered by %s, not by the worker %s", again, pid)
	}
	if workers := Workers(w.store); len(workers) != 1 || strconv.Itoa(workers[0].PID) != pid {
		t.Errorf("the workers are %v", workers)
	}
	if w.command(stored, app, "pid") == pid || w.command(ephemeral, app, "pid") == pid {
		t.Error("a session that takes no worker used one")
	}
	if w.stopWorkers() != 1 || len(w.scratches()) > 0 {
		t.Errorf("stopping left %v", w.scratches())
	}
	app.Path = target.DigestPrefix + app.SHA256
	if got := w.command(withWorkers, app, "program"); got != app.SHA256 {
		t.Errorf("the stored program is %s", got)
	}
	w.expect("analyze", 2) // the first command, and the ephemeral one
	w.expect("restore", 2)
}

func TestEightCommandsAtOnceRunOneAnalysis(t *testing.T) {
	for name, uses := range map[string][]use{"workers": {withWorkers}, "private": {stored}, "mixed": {withWorkers, stored}} {
		t.Run(name, func(t *testing.T) {
			w := fakeWorld(t)
			w.eightAtOnce(w.image("app", "code"), "x", uses...)
			w.expect("analyze", 1)
			w.expect("compile", 1)
		})
	}
}

func (w *world) eightAtOnce(t target.Target, question string, uses ...use) {
	var commands sync.WaitGroup
	for i := range 8 {
		a := w.bind(uses[i%len(uses)], t)
		commands.Go(func() {
			if _, err := askAbout(w.t.Context(), a, question); err != nil {
				w.t.Error(err)
			}
		})
	}
	commands.Wait()
}

func TestAnalysisOutlivesItsStarterWhileAnotherCommandWaits(t *testing.T) {
	w := fakeWorld(t)
	w.mode("gated")
	app := w.image("app", "code")
	ctx, cancel := context.WithCancel(t.Context())
	ctx, analysing := whenPhase(ctx, "analysis")
	starter := w.bind(withWorkers, app)
	first := askLater(ctx, starter, "x")
	<-analysing
	joiner := w.bind(withWorkers, app)
	ctx, analysing = whenPhase(t.Context(), "analysis")
	second := askLater(ctx, joiner, "x")
	<-analysing
	cancel()
	wantFault(t, <-first, fault.Cancelled)
	testenv.Must(t, starter.Close())
	w.openGate()
	testenv.Must(t, <-second)
	testenv.Must(t, joiner.Close())
	w.expect("gate", 1)
	if w.store.Usage(store.Programs).Files != 1 {
		t.Error("nobody stored the program")
	}
}

func TestEditReachesNoOtherCommand(t *testing.T) {
	w := fakeWorld(t)
	app := w.image("app", "code")
	editor := w.bind(withWorkers, app)
	mustAsk(t, editor, "x")
	rename(t, editor)
	if mine, theirs := mustAsk(t, editor, "edits"), w.command(withWorkers, app, "edits"); mine != "1" || theirs != "0" {
		t.Errorf("the editor sees %s edits and another command %s", mine, theirs)
	}
	testenv.Must(t, editor.Close())
	if left := mustAsk(t, editor, "edits"); left != "0" {
		t.Errorf("%s edits outlived the close", left)
	}
	w.expect("restore", 0) // the worker served them all
}

func TestKilledWorkerIsReplaced(t *testing.T) {
	w := fakeWorld(t)
	app := w.image("app", "code")
	pid, _ := strconv.Atoi(w.command(withWorkers, app, "pid"))
	testenv.Must(t, syscall.Kill(pid, syscall.SIGKILL))
	eventually(t, "it is gone", func() bool { return gone(pid) })
	w.command(withWorkers, app, "x")
	w.expect("restore", 1)
	if left := w.scratches(); len(left) != 1 {
		t.Errorf("the folders are %v", left)
	}
}

func TestFrozenWorkerIsReplacedAndABusyOneIsNot(t *testing.T) {
	defer func(tick time.Duration) { silenceTick = tick }(silenceTick)
	silenceTick = 50 * time.Millisecond
	w := emptyWorld(t) // not in parallel with others
	w.vars["GHIDRA_INSTALL_DIR"], w.vars["JAVA_HOME"] = w.installGhidra("ghidra", "12.1.4"), w.installJava("jdk", "21", "java", "javac")
	app := w.image("app", "code")
	connected := w.bind(withWorkers, app)
	first := pidOf(t, connected)
	ctx, cancel := context.WithTimeout(t.Context(), 2*workerSilence*silenceTick)
	defer cancel()
	if _, err := askAbout(ctx, connected, "hold"); ctx.Err() == nil || pidOf(t, connected) != first {
		t.Fatalf("a busy worker was replaced: %v", err)
	}
	for _, a := range []session.Analysis{connected, w.bind(withWorkers, app)} {
		frozen := Workers(w.store)[0].PID
		testenv.Must(t, syscall.Kill(frozen, syscall.SIGSTOP))
		if pidOf(t, a) == frozen {
			t.Error("the frozen worker answered")
		}
		eventually(t, "it is gone", func() bool { return gone(frozen) })
	}
	w.expect("analyze", 1)
}

func TestSweepLeavesTheRegistrationOfAWorkerThatIsStarting(t *testing.T) {
	w := fakeWorld(t)
	unlock, _ := w.store.TryLock("key")
	registration := register(w.store, "key", "") // as it is while half written
	if sweep(w.getenv, w.store); !isFile(registration) {
		t.Error("it was removed while its starter held the lock")
	}
	unlock()
	if sweep(w.getenv, w.store); isFile(registration) {
		t.Error("it outlived its starter")
	}
}

func TestStopEndsAWorkerThatDoesNotListen(t *testing.T) {
	w := fakeWorld(t)
	pid, _ := strconv.Atoi(w.command(withWorkers, w.image("app", "code"), "pid"))
	testenv.Must(t, os.Remove(Workers(w.store)[0].scratch.socket()))
	w.stopWorkers()
	eventually(t, "it is gone", func() bool { return gone(pid) })
}

func TestOnlyAFewWorkersAreKept(t *testing.T) {
	w := fakeWorld(t)
	var pids []int
	for i := range maxWorkers + 1 {
		pid, _ := strconv.Atoi(w.command(withWorkers, w.image("app", fmt.Sprint(i)), "pid"))
		pids = append(pids, pid)
	}
	eventually(t, "the oldest has left", func() bool { return gone(pids[0]) })
	if got := len(Workers(w.store)); got != maxWorkers {
		t.Errorf("%d workers run", got)
	}
}

func TestDamagedStoredFileIsAMiss(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":   func([]byte) []byte { return nil },
		"truncated": func(b []byte) []byte { return b[:len(b)/2] },
		"flipped":   func(b []byte) []byte { b[len(b)/2] ^= 1; return b },
	} {
		t.Run(name, func(t *testing.T) {
			w := fakeWorld(t)
			app := w.image("app", "code")
			w.command(withWorkers, app, "x")
			first := Workers(w.store)[0]
			defer func() { testenv.Must(t, first.stop(t.Context())) }() // the fake does not watch its registration
			for _, path := range files(w.store.Dir()) {
				content, err := os.ReadFile(path)
				testenv.Must(t, err)
				testenv.Must(t, os.WriteFile(path, damage(content), 0o600))
			}
			if got := w.command(stored, app, "program"); got != app.SHA256 {
				t.Errorf("answered from %s", got)
			}
			w.command(withWorkers, app, "x")
			w.expect("compile", 2)
			w.expect("analyze", 2)
			w.expect("restore", 1)
			w.stopWorkers()
		})
	}
}

func TestStoredProgramThatGhidraCannotOpenIsAMiss(t *testing.T) {
	w := fakeWorld(t)
	app := w.image("app", "code")
	w.command(stored, app, "x")
	w.mode("no-restore")
	w.command(withWorkers, app, "x")
	w.expect("analyze", 2)
}

func TestUpgradeUnderAWarmCacheIsACleanMiss(t *testing.T) {
	for name, upgrade := range map[string]func(*world){
		"new Ghidra":            func(w *world) { w.installGhidra("ghidra", "12.2") },
		"new rea":               func(w *world) { w.bridge = "newer" },
		"same version, patched": func(w *world) { w.write("ghidra/Ghidra/Features/Base/lib/Base.jar", "patched") },
	} {
		t.Run(name, func(t *testing.T) {
			w := fakeWorld(t)
			app := w.image("app", "code")
			old := w.command(withWorkers, app, "pid")
			upgrade(w)
			if w.command(withWorkers, app, "pid") == old {
				t.Error("the old worker answered")
			}
			w.expect("analyze", 2)
			w.expect("compile", 2)
			if stopped := w.stopWorkers(); stopped != 2 {
				t.Errorf("stopped %d workers", stopped)
			}
		})
	}
}

func TestUnwritableCacheStillWorksAndSaysSoOnce(t *testing.T) {
	w := fakeWorld(t)
	w.write("file", "")
	w.useFolders("file/cache", "tmp")
	app := w.image("app", "code")
	w.command(withWorkers, app, "x")
	w.command(withWorkers, app, "x")
	if len(w.warnings) != 1 || len(w.scratches()) > 0 {
		t.Errorf("warned %q and left %v", w.warnings, w.scratches())
	}
}

func TestWorkerIsReachedThroughAPathTooLongForASocket(t *testing.T) {
	w := fakeWorld(t)
	w.useFolders(".ca che/é[1]", strings.Repeat("long/", 30)+".tmp é")
	app := w.image("a, b+c!.exe", "code")
	if first, second := w.command(withWorkers, app, "pid"), w.command(withWorkers, app, "pid"); first != second {
		t.Error("the worker was not reached")
	}
}

func TestWorkerInAFolderThatOthersCanWriteIsNotTrusted(t *testing.T) {
	w := fakeWorld(t)
	app := w.image("app", "code")
	pid := w.command(withWorkers, app, "pid")
	first := Workers(w.store)[0]
	testenv.Must(t, os.Chmod(string(first.scratch), 0o777))
	if w.command(withWorkers, app, "pid") == pid {
		t.Error("it answered")
	}
	w.stopWorkers()
	testenv.Must(t, first.stop(t.Context()))
}
