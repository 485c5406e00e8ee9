package ghidra

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

// processes returns the live processes that work in one of this world's scratch folders.
func (w *world) processes() (pids []int) {
	for _, cwd := range glob([]string{"/proc/[0-9]*/cwd"}) {
		if dir, err := os.Readlink(cwd); err == nil && strings.HasPrefix(dir, w.vars["TMPDIR"]) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(cwd)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func (w *world) awaitNothingLeft() {
	w.t.Helper()
	eventually(w.t, "no process is left", func() bool { return len(w.processes()) == 0 })
}

func (w *world) killDecompilers() {
	for _, pid := range w.processes() {
		if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid)); string(name) == "decompile\n" {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

func residentPages(pids []int) (total int) {
	for _, pid := range pids {
		var size, resident int
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		_, _ = fmt.Sscan(string(text), &size, &resident)
		total += resident
	}
	return total
}

func call(ctx context.Context, a session.Analysis, operation, parameters string) (session.Answer, error) {
	op, _ := ops.Find(operation)
	parsed, err := canon.Parse([]byte(parameters))
	if err == nil {
		parsed, err = op.Normalize(parsed)
	}
	if err != nil {
		return session.Answer{}, err
	}
	return a.Call(ctx, session.Request{Operation: operation, Parameters: parsed})
}

func mustCall(t *testing.T, a session.Analysis, operation, parameters string) session.Answer {
	t.Helper()
	reply, err := call(t.Context(), a, operation, parameters)
	testenv.Must(t, err)
	return reply
}

// startParent runs a command of its own, and returns once its Ghidra is at work on the file.
func (w *world) startParent(path, mode string) *exec.Cmd {
	parent := exec.Command(w.path("parent"), path, mode)
	for name, value := range w.vars {
		parent.Env = append(parent.Env, name+"="+value)
	}
	out, err := parent.StdoutPipe()
	testenv.Must(w.t, err)
	testenv.Must(w.t, parent.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if phase := lines.Text(); phase == "import" || phase == "analysis" {
			return parent
		}
	}
	w.t.Fatal("the command ended without importing")
	return nil
}

// manyStrings is a raw image that returns at once, followed by strings.
func manyStrings(n int) string {
	var image strings.Builder
	image.WriteString("\xc3\x00\x00\x00")
	for i := range n {
		fmt.Fprintf(&image, "this is the message with the number %07d\x00", i)
	}
	return image.String()
}

// The cases share one cache folder, so that the bridge is compiled once. Its path
// and the temporary folder's are as awkward as users' have been.
func TestLiveFieldCases(t *testing.T) {
	shared := liveWorld(t)
	shared.useFolders(".cache/é x!", ".tmp/é x/"+strings.Repeat("long/", 20))
	shared.linkSelf("parent")
	content, err := os.ReadFile(testenv.Fixture(t, "ledger-x86_64"))
	testenv.Must(t, err)
	ledger, err := target.Open(shared.write("a, b+c!.exe", string(content)), target.Options{})
	testenv.Must(t, err)
	run := func(name string, test func(t *testing.T, w *world)) {
		t.Run(name, func(t *testing.T) {
			w := &world{t: t, dir: shared.dir, vars: maps.Clone(shared.vars), store: shared.store}
			defer w.awaitNothingLeft()
			defer w.stopWorkers() // also after a failure, which must not spread to the next case
			test(t, w)
		})
	}

	run("a parent killed during analysis takes Ghidra with it", func(t *testing.T, w *world) {
		for mode, signal := range map[string]syscall.Signal{"worker": syscall.SIGKILL, "private": syscall.SIGTERM} {
			parent := w.startParent(ledger.Path, mode)
			testenv.Must(t, parent.Process.Signal(signal))
			_ = parent.Wait()
			w.awaitNothingLeft()
			if left := w.scratches(); len(left) > 0 || w.store.Usage(store.Programs).Files > 0 {
				t.Errorf("%s left %v and %v", mode, left, w.store.Usage(store.Programs))
			}
		}
	})
	run("both killed during import, then eight commands at once", func(t *testing.T, w *world) {
		parent := w.startParent(ledger.Path, "worker")
		// Frozen first, so that neither sees the other die and starts to clean up.
		victims := append(w.processes(), parent.Process.Pid)
		for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
			for _, pid := range victims {
				_ = syscall.Kill(pid, signal)
			}
		}
		_ = parent.Wait()
		w.awaitNothingLeft()
		// A dying JVM's last thread keeps the lease for a moment after the process has left /proc.
		eventually(t, "the killed run's folder is abandoned", func() bool { return len(w.scratches()) == 1 && scratch(w.scratches()[0]).abandoned() })
		w.eightAtOnce(ledger, "percent_change", withWorkers)
		eventually(t, "one worker's folder is all that is left", func() bool { return len(w.scratches()) == 1 })
	})
	run("an idle worker writes the class archive and then leaves", func(t *testing.T, w *world) {
		w.command(withWorkers, w.image("tiny", "\xc3"), "0x1000")
		archives := below(w.store.Existing(store.Tools), "*/*.jsa")
		eventually(t, "there is an archive", func() bool { return len(glob(archives)) == 1 })
		testenv.Must(t, os.Remove(Workers(w.store)[0].registration))
		w.awaitNothingLeft()

		defer func(limit time.Duration) { idleLimit = limit }(idleLimit)
		idleLimit = time.Second
		a := w.bind(withWorkers, ledger)
		mustAsk(t, a, "percent_change")
		mapped, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", Workers(w.store)[0].PID))
		if testenv.Must(t, err); !strings.Contains(string(mapped), glob(archives)[0]) {
			t.Error("java did not take the archive")
		}
		testenv.Must(t, a.Close())
		w.awaitNothingLeft()
	})
	run("500 decompilations keep processes and memory flat, a killed decompiler is replaced, and an edit stays private", func(t *testing.T, w *world) {
		a := w.bind(withWorkers, ledger)
		var processes, pages [2]int
		for round := range 2 {
			for range 500 {
				mustCall(t, a, ops.AnalyzeFunction, `{"procedure":"percent_change"}`) // a dossier is never reused
			}
			processes[round], pages[round] = len(w.processes()), residentPages(w.processes())
		}
		if processes[1] > processes[0] || pages[1] > pages[0]*3/2 {
			t.Errorf("processes went %v and resident pages %v", processes, pages)
		}
		before := mustCall(t, a, ops.AnalyzeFunction, `{"procedure":"grade"}`)
		w.killDecompilers()
		if after := mustCall(t, a, ops.AnalyzeFunction, `{"procedure":"grade"}`); !after.Result.Equal(before.Result) {
			t.Error("killing the idle decompiler changed an answer")
		}
		entry := mustAsk(t, a, "percent_change")
		mustCall(t, a, ops.SetAddressName, `{"address":"`+entry+`","name":"renamed"}`)
		mustAsk(t, a, "renamed")
		wantFault(t, <-askLater(t.Context(), w.bind(withWorkers, ledger), "renamed"), fault.InvalidRequest)
		testenv.Must(t, a.Close())
	})
	run("a search over 50,000 strings can be cancelled, and others are answered meanwhile", func(t *testing.T, w *world) {
		a := w.bind(withWorkers, w.image("strings", manyStrings(50_000)))
		if found := mustCall(t, a, ops.SearchStrings, `{"pattern":"message"}`).Result.Elements(); len(found) != 50_000 {
			t.Fatalf("found %d strings", len(found))
		}
		ctx, cancel := context.WithCancel(t.Context())
		endless := make(chan error)
		go func() {
			_, err := call(ctx, a, ops.SearchStrings, `{"mode":"regex","pattern":"(.*){20}\\1!"}`)
			endless <- err
		}()
		for range 20 {
			mustAsk(t, a, "0x1000")
		}
		cancel()
		wantFault(t, <-endless, fault.Cancelled)
		mustAsk(t, a, "0x1000")
	})
	run("an analysis whose decompiler is killed is an error", func(t *testing.T, w *world) {
		outcome := askLater(t.Context(), w.bind(ephemeral, openFixture(t, "shapes-x86_64", target.Options{})), "main")
		eventually(t, "the analysis ends", func() bool {
			w.killDecompilers()
			return len(outcome) > 0
		})
		wantFault(t, <-outcome, fault.ExecutionFailure, "cut short")
	})
	run("the heap runs out", func(t *testing.T, w *world) {
		w.vars[heapVariable] = "24M"
		wantFault(t, <-askLater(t.Context(), w.bind(ephemeral, ledger), "x"), fault.ResourceConstraint, heapVariable)
	})
	run("a setting that Ghidra does not know is named", func(t *testing.T, w *world) {
		for _, variable := range []string{languageVariable, analyzersVariable} {
			w.vars[variable] = "nonsense"
			wantFault(t, <-askLater(t.Context(), w.bind(ephemeral, ledger), "x"), fault.ConfigurationInvalid, variable, "nonsense")
			delete(w.vars, variable)
		}
	})
}

// linkInstallation moves this world to a copy of its Ghidra.
func (w *world) linkInstallation(name string) string {
	testenv.LinkTree(w.t, w.vars["GHIDRA_INSTALL_DIR"], w.path(name))
	w.vars["GHIDRA_INSTALL_DIR"] = w.path(name)
	return w.path(name)
}

func TestLiveInstallationWithSpacesAndAccentsInItsPath(t *testing.T) {
	w := liveWorld(t)
	w.linkInstallation("mes outils é")
	ledger, err := target.Open(testenv.Fixture(t, "ledger-arm64-O1"), target.Options{})
	testenv.Must(t, err)
	if code := mustCall(t, w.bind(ephemeral, ledger), ops.ProcedurePseudoCode, `{"procedure":"_percent_change"}`).Result; !strings.Contains(code.Text(), "* 100") {
		t.Error(code)
	}
}
