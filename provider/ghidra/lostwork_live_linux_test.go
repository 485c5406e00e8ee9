package ghidra

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

// faultyAnalyzers are those in testdata.
var faultyAnalyzers = []string{
	"Always Crashes", "Crashing Decompiler", "Slow Decompiler", "Paused Decompiler", "Terminated Decompiler", "Paused Demangler", "Terminated Demangler",
}

func (w *world) enableOnly(analyzers ...string) {
	others := slices.DeleteFunc(slices.Clone(faultyAnalyzers), func(name string) bool { return slices.Contains(analyzers, name) })
	w.vars[analyzersVariable] = strings.Join(others, ",")
}

func TestLiveLostWork(t *testing.T) {
	shared := liveWorld(t)
	shared.compileJar(filepath.Join(shared.provider(ephemeral).survey().setup.userSettings(shared.getenv), "Extensions/Crash/lib/Crash.jar"), "testdata/*.java")
	tiny := shared.image("tiny", "\xc3")
	run := func(name string, test func(t *testing.T, w *world)) {
		t.Run(name, func(t *testing.T) {
			test(t, &world{t: t, dir: shared.dir, vars: maps.Clone(shared.vars), store: shared.store})
		})
	}
	gapsIn := func(a session.Answer) string {
		return strings.Join(regexp.MustCompile(`"[^"]*" (crashed|skipped)`).FindAllString(strings.Join(a.Limitations, "\n"), -1), ", ")
	}

	run("an analyzer that crashes or uses up its limit is named, also by the stored program", func(t *testing.T, w *world) {
		w.enableOnly("Always Crashes", "Slow Decompiler")
		for _, route := range []string{"fresh", "restored"} {
			a := w.bind(stored, tiny)
			reply := mustCall(t, a, ops.ListProcedures, `{}`)
			if got := gapsIn(reply); got != `"Always Crashes" crashed, "Slow Decompiler" skipped` || reply.Damaged() {
				t.Errorf("%s: %q", route, reply.Limitations)
			}
			testenv.Must(t, a.Close())
		}
	})
	run("a pause loses nothing", func(t *testing.T, w *world) {
		w.enableOnly("Paused Decompiler", "Paused Demangler")
		reply := mustCall(t, w.bind(ephemeral, tiny), ops.ListProcedures, `{}`)
		if gapsIn(reply) != "" || reply.Damaged() {
			t.Errorf("%q", reply.Limitations)
		}
		if name := reply.Result.Elements()[0].Get("value").Text(); name != "first" {
			t.Errorf("the function is named %s", name)
		}
	})
	for _, analyzer := range []string{"Terminated Decompiler", "Terminated Demangler"} {
		run(analyzer+" is an error", func(t *testing.T, w *world) {
			w.enableOnly(analyzer)
			wantFault(t, <-askLater(t.Context(), w.bind(ephemeral, tiny), "0x1000"), fault.ExecutionFailure, "cut short", "was killed")
		})
	}
	run("after a crash nothing is kept", func(t *testing.T, w *world) {
		w.enableOnly("Crashing Decompiler")
		w.wantDamageAndNothingKept(tiny, "decompiler crashed")
	})
	run("a question whose decompiler is killed again and again is an error", func(t *testing.T, w *world) {
		w.enableOnly()
		a := w.bind(ephemeral, tiny)
		mustAsk(t, a, "0x1000")
		for range 3 { // a decompiler that was already running may answer before it is hit
			w.killDecompilers()
			outcome := make(chan error, 1)
			var reply session.Answer
			go func() {
				var err error
				reply, err = call(t.Context(), a, ops.AnalyzeFunction, `{"procedure":"0x1000"}`)
				outcome <- err
			}()
			eventually(t, "the question ends", func() bool {
				w.killDecompilers()
				return len(outcome) > 0
			})
			if err := <-outcome; err != nil {
				wantFault(t, err, fault.ExecutionFailure, "decompiler")
				return
			}
			if reply.Result.Get("pseudocode").Text() == "" {
				t.Fatal("the dossier has no pseudocode")
			}
		}
		t.Error("no kill was in time")
	})
}

func TestLiveGhidraThatCannotBeWatchedSaysSo(t *testing.T) {
	w := liveWorld(t)
	if checks := w.provider(ephemeral).Examine(); len(checks) > 0 {
		t.Errorf("this Ghidra fails %v", checks)
	}
	w.compileJar(filepath.Join(w.linkInstallation("patched"), "Ghidra/patch/factory.jar"), "testdata/patch/*.java")
	if checks := w.provider(ephemeral).Examine(); len(checks) != 1 || checks[0].OK {
		t.Errorf("doctor reports %v", checks)
	}
	w.wantDamageAndNothingKept(w.image("tiny", "\xc3"), "cannot be watched")
}

func (w *world) wantDamageAndNothingKept(t target.Target, reason string) {
	before := w.store.Usage(store.Programs)
	a := w.bind(withWorkers, t)
	if reply := mustCall(w.t, a, ops.ListProcedures, `{}`); !reply.Damaged() || !strings.Contains(strings.Join(reply.Limitations, "\n"), reason) {
		w.t.Errorf("%q", reply.Limitations)
	}
	testenv.Must(w.t, a.Close())
	if w.store.Usage(store.Programs) != before || len(Workers(w.store)) > 0 {
		w.t.Error("the program or its worker was kept")
	}
}

// compileJar builds Java sources against this world's Ghidra.
func (w *world) compileJar(jar, sources string) {
	s := w.provider(ephemeral).survey().setup
	testenv.Must(w.t, os.MkdirAll(filepath.Dir(jar), 0o700))
	if module := filepath.Dir(filepath.Dir(jar)); filepath.Base(filepath.Dir(jar)) == "lib" {
		testenv.Must(w.t, os.WriteFile(filepath.Join(module, "Module.manifest"), nil, 0o600))
	}
	classes := w.t.TempDir()
	for _, command := range []*exec.Cmd{
		exec.Command(s.java.tool("javac"), append([]string{"-proc:none", "-d", classes, "-cp", strings.Join(s.classPath(), listSeparator)}, glob([]string{sources})...)...),
		exec.Command(s.java.tool("jar"), "cf", jar, "-C", classes, "."),
	} {
		if output, err := command.CombinedOutput(); err != nil {
			w.t.Fatalf("%v: %s", err, output)
		}
	}
}
