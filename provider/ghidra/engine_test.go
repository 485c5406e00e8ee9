//go:build unix

package ghidra

import (
	"context"
	"os"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
)

// abandoned returns an analysis that waits at the gate, and whose only call has been cancelled.
func (w *world) abandoned(u use) (session.Analysis, session.Engine) {
	w.mode("gated")
	a := w.bind(u, w.image("app", "code"))
	ctx, cancel := context.WithCancel(w.t.Context())
	ctx, analysing := whenPhase(ctx, "analysis")
	outcome := askLater(ctx, a, "x")
	<-analysing
	eventually(w.t, "it is at the gate", func() bool { return w.count("gate") == 1 })
	cancel()
	wantFault(w.t, <-outcome, fault.Cancelled)
	return a, a.(session.Engine)
}

func eachUse(t *testing.T, test func(*testing.T, *world, use)) {
	for name, u := range map[string]use{"ephemeral": ephemeral, "stored": stored, "worker": withWorkers} {
		t.Run(name, func(t *testing.T) { test(t, fakeWorld(t), u) })
	}
}

func TestAnalysisOutlivesACancelledCall(t *testing.T) {
	eachUse(t, func(t *testing.T, w *world, u use) {
		a, engine := w.abandoned(u)
		if got := engine.State(); got.Activity != session.Analysing || got.Phase != "analysis" || got.Text != "Stack" || got.Bytes <= 0 {
			t.Errorf("the state is %+v", got)
		}
		w.openGate()
		eventually(t, "it is ready with no call", func() bool { return engine.State().Activity == session.Ready })
		mustAsk(t, a, "x")
		w.expect("gate", 1)
	})
}

func TestClosingEndsAnAnalysis(t *testing.T) {
	eachUse(t, func(t *testing.T, w *world, u use) {
		a, engine := w.abandoned(u)
		pid := scratch(w.scratches()[0]).pid()
		testenv.Must(t, a.Close())
		eventually(t, "it is gone", func() bool { return gone(pid) })
		if got := engine.State(); got != (session.EngineState{Activity: session.Stopped}) {
			t.Errorf("the state is %+v", got)
		}
	})
}

func TestFailureThatNobodyWaitedForGoesToTheNextCall(t *testing.T) {
	w := fakeWorld(t)
	a, engine := w.abandoned(stored)
	scratch(w.scratches()[0]).kill()
	eventually(t, "it has failed", func() bool { return engine.State().Activity == session.Failed })
	w.mode("")
	shown := engine.State().Text
	wantFault(t, <-askLater(t.Context(), a, "x"), fault.ExecutionFailure, shown, "stopped while analysing")
	mustAsk(t, a, "the call after that starts again")
}

func TestStoppedEngineEndsItsProcessAndComesBack(t *testing.T) {
	eachUse(t, func(t *testing.T, w *world, u use) {
		a := w.bind(u, w.image("app", "code"))
		engine, pid := a.(session.Engine), pidOf(t, a)
		testenv.Must(t, engine.Stop())
		eventually(t, "it is gone", func() bool { return gone(pid) })
		if got := engine.State(); got != (session.EngineState{Activity: session.Stopped}) {
			t.Errorf("the state is %+v", got)
		}
		mustAsk(t, a, "x")
		if u != ephemeral {
			w.expect("analyze", 1)
		}
	})
}

func TestStoppingLeavesAWorkerToAnotherSession(t *testing.T) {
	w := fakeWorld(t)
	app := w.image("app", "code")
	mine, theirs := w.bind(withWorkers, app), w.bind(withWorkers, app)
	pid := pidOf(t, mine)
	mustAsk(t, theirs, "x")
	testenv.Must(t, mine.(session.Engine).Stop())
	if pidOf(t, theirs) != pid {
		t.Error("the other session lost its worker")
	}
}

func TestMemoryIsThatOfTheProcess(t *testing.T) {
	if _, err := os.Stat("/proc/self/statm"); err != nil {
		t.Skip("memory is only estimated here")
	}
	w := fakeWorld(t)
	a := w.bind(ephemeral, w.image("app", "code"))
	mustAsk(t, a, "x")
	before := a.(session.Engine).State().Bytes
	mustAsk(t, a, "grow")
	if grown := a.(session.Engine).State().Bytes - before; grown < fakeGrowth*3/4 {
		t.Errorf("it took %d more bytes, and the state shows %d", fakeGrowth, grown)
	}
}
