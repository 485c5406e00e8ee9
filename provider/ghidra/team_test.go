//go:build unix

package ghidra

import (
	"bytes"
	"os"
	"testing"

	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/core/team"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/builtin"
)

// join gives the world a new cache folder in front of a team's folder.
func (w *world) join(cache, shared, write string) {
	w.useFolders(cache, "tmp")
	w.vars[team.Variable], w.vars[team.WriteVariable] = "file://"+shared, write
	behind, err := team.Open(w.getenv, nil)
	testenv.Must(w.t, err)
	w.store.Join(behind)
}

func (w *world) warm(t target.Target, want session.Warmed) {
	w.t.Helper()
	a := w.bind(stored, t)
	if got, err := a.(session.Warmer).Warm(w.t.Context()); err != nil || got != want {
		w.t.Errorf("warming gave %+v and %v, want %+v", got, err, want)
	}
	testenv.Must(w.t, a.Close())
}

func TestColleagueAnalysesOnlyUnderAnotherEngine(t *testing.T) {
	for name, c := range map[string]struct {
		differ   func(*world)
		analyses int
	}{
		"other paths, times and JDK": {func(w *world) {
			w.vars["GHIDRA_INSTALL_DIR"] = w.installGhidra("else where", "12.1.4")
			w.installJava("jdk", "21.0.9")
		}, 1},
		"a patched Ghidra": {func(w *world) { w.write("ghidra/Ghidra/Features/Base/lib/Base.jar", "patched") }, 2},
		"another bridge":   {func(w *world) { w.bridge = "newer" }, 2},
		"a damaged object": {func(w *world) { testenv.Must(w.t, os.Truncate(files(w.vars[team.Variable][len("file://"):])[0], 20)) }, 2},
	} {
		t.Run(name, func(t *testing.T) {
			w, shared := fakeWorld(t), t.TempDir()
			w.join("mine", shared, "1")
			w.command(withWorkers, w.image("app", "code"), "x")
			c.differ(w)
			w.join("theirs", shared, "")
			w.command(withWorkers, w.image("their copy", "code"), "x")
			if w.expect("analyze", c.analyses); len(files(shared)) != 1 {
				t.Errorf("the team store holds %q", files(shared))
			}
		})
	}
}

func TestEachCopyOfGhidraHasItsOwnWorker(t *testing.T) {
	w := fakeWorld(t)
	app := w.image("app", "code")
	builds := func() [2]string {
		decompiler, err := w.provider(stored).OnDemand(app, builtin.Read(app))
		testenv.Must(t, err)
		return [2]string{w.bind(stored, app).Terms().Build, decompiler.Build}
	}
	first, before := w.command(withWorkers, app, "pid"), builds()
	w.vars["GHIDRA_INSTALL_DIR"] = w.installGhidra("moved", "12.1.4")
	if w.command(withWorkers, app, "pid") == first || builds() != before {
		t.Error("the old copy's worker answered, or the copies share no stored answer")
	}
	w.expect("analyze", 1)
}

func TestWarmStartsGhidraOnlyIfNobodyHas(t *testing.T) {
	w, shared := fakeWorld(t), t.TempDir()
	app := w.image("app", "code")
	w.join("mine", shared, "")
	w.warm(app, session.Warmed{Origin: session.Analysed})
	w.join("mine", shared, "1")
	w.warm(app, session.Warmed{Origin: session.Stored, Shared: true})
	w.join("theirs", shared, "")
	w.warm(app, session.Warmed{Origin: session.Fetched, Shared: true})
	w.expect("analyze", 1)
	w.expect("restore", 0)
}

func TestLiveColleagueGetsTheSameAnswerAndNoPath(t *testing.T) {
	w, shared := liveWorld(t), t.TempDir()
	ledger := openFixture(t, "ledger-x86_64", target.Options{})
	w.join("mine", shared, "1")
	want := w.command(stored, ledger, "main")

	var database bytes.Buffer
	if a := w.bind(stored, ledger).(*analysis); !w.store.Get(store.Programs, a.launcher.programKey, &database) || bytes.Contains(database.Bytes(), []byte(w.dir)) {
		t.Errorf("the stored program of %d bytes is missing, or names %s", database.Len(), w.dir)
	}
	testenv.LinkTree(t, w.vars["GHIDRA_INSTALL_DIR"], w.path("copy"))
	w.vars["GHIDRA_INSTALL_DIR"] = w.path("copy")
	w.join("theirs", shared, "")
	a := w.bind(stored, ledger)
	if got := mustAsk(t, a, "main"); got != want || a.(*analysis).current.Load().link.readiness.Analyzed {
		t.Errorf("the colleague got %s for %s, or analysed the file again", got, want)
	}
}
