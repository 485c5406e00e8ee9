package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
)

// identity is what makes two opens the same target.
type identity struct{ content, version string }

// modelled is what the model knows of an open target.
type modelled struct {
	identity
	handle string
	edits  int
	cached map[string]bool // questions that must be replayed
}

// model predicts a session. Calls are sent without waiting, and checked later.
type model struct {
	*testing.T
	random  *rand.Rand
	session *Session
	files   map[string]OpenRequest
	path    string

	open     []*modelled // the last is the default
	handles  map[identity]string
	saved    identity
	inFile   map[string]bool
	inFlight []func()
	replays  *int
}

func TestRandomSequencesNeverReplayAStaleAnswer(t *testing.T) {
	replays, stops := 0, int64(0)
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			config := Config{EngineMemory: int64(seed % 3)} // one or two engines, or all
			if seed%2 == 1 {
				config.Store = new(memoryStore)
			}
			providers := []*fake{{version: "1"}, {version: "2"}}
			for _, p := range providers {
				p.gate = func(context.Context, Request) { runtime.Gosched() }
				config.Providers = append(config.Providers, Registration{ID: p.version, Provider: p})
			}
			m := &model{
				T: t, random: rand.New(rand.NewPCG(seed, 0)), session: New(config), path: filepath.Join(t.TempDir(), "snapshot.json"),
				files: map[string]OpenRequest{"a": rawTarget(t, "a"), "b": rawTarget(t, "b")}, replays: &replays, handles: map[identity]string{},
			}
			steps := []func(){m.ask, m.ask, m.ask, m.ask, m.ask, m.ask, m.cancel, m.settle, m.settle, m.mutate, m.reopen, m.reopen, m.load, m.save, m.close}
			for range 150 {
				steps[m.random.IntN(len(steps))]()
			}
			m.expect(m.session.Close(m.Context()), "")
			m.settle()
			stops += providers[0].stops.Load() + providers[1].stops.Load()
			if open := providers[0].open.Load() + providers[1].open.Load(); open != 0 {
				t.Errorf("%d analyses were never closed", open)
			}
		})
	}
	if replays < 100 || stops < 20 { // the exact number depends on scheduling
		t.Errorf("only %d replays and %d stopped engines were seen", replays, stops)
	}
}

func (m *model) pick(choices ...string) string { return choices[m.random.IntN(len(choices))] }

func (m *model) ask() { m.question(m.Context()) }

func (m *model) cancel() {
	ctx, cancel := context.WithCancel(m.Context())
	m.question(ctx)
	cancel()
}

// choose returns a handle, which may be empty or of a closed target, and the target that it must lead to, or nil.
func (m *model) choose() (handle string, open *modelled) {
	if m.random.IntN(2) == 0 {
		handle = m.handles[m.pickIdentity()]
	}
	for _, candidate := range m.open {
		if handle == "" || handle == candidate.handle {
			open = candidate
		}
	}
	return handle, open
}

func (m *model) pickIdentity() identity {
	return identity{m.pick("a", "a", "b"), m.pick("1", "1", "2")}
}

func (m *model) forget(closed *modelled) {
	m.open = slices.DeleteFunc(m.open, func(open *modelled) bool { return open == closed })
}

func (m *model) question(ctx context.Context) {
	procedure := m.pick("f", "g", "h")
	request := question(procedure)
	var open *modelled
	request.Target, open = m.choose()
	then := *cmp.Or(open, new(modelled))
	edits, cached := then.edits, then.cached
	mustReplay, done := cached[procedure], send(ctx, m.session, request)
	m.inFlight = append(m.inFlight, func() {
		switch got := <-done; {
		case errors.Is(got.err, context.Canceled) && ctx.Err() != nil:
		case open == nil:
			m.expect(got.err, fault.TargetUnavailable)
		case got.err != nil:
			m.Fatal(got.err)
		default:
			r, want := got.record, truth(canon.SHA256(open.content), open.version, edits, procedure)
			if !r.Result.Equal(want) || r.Handle != open.handle || r.Edited() != (edits > 0) || r.Replayed && edits > 0 || mustReplay && !r.Replayed {
				m.Fatalf("got %s (replayed %t, edited %t), want %s (must replay %t)", r.Result, r.Replayed, r.Edited(), want, mustReplay)
			}
			if r.Replayed {
				*m.replays++
			}
			if edits == 0 {
				cached[procedure] = true
			}
		}
	})
}

func (m *model) mutate() {
	name := m.pick("fine", "fail")
	request := edit(name)
	var open *modelled
	request.Target, open = m.choose()
	done := send(m.Context(), m.session, request)
	if open != nil {
		open.edits, open.cached = open.edits+1, nil
	}
	m.inFlight = append(m.inFlight, func() {
		if got := <-done; (got.err == nil) != (open != nil && name == "fine") {
			m.Fatalf("the mutation %q: %v", name, got.err)
		}
	})
}

func (m *model) settle() {
	for _, check := range m.inFlight {
		check()
	}
	m.inFlight = nil
}

func (m *model) expect(err error, code fault.Code) {
	m.Helper()
	if (err == nil) != (code == "") || err != nil && !fault.Is(err, code) {
		m.Fatalf("got %v, want %q", err, code)
	}
}

func (m *model) reopen() { m.openWith("") }

func (m *model) load() {
	if m.saved != (identity{}) {
		m.openWith(m.path)
	}
}

func (m *model) openWith(snapshotPath string) {
	next := &modelled{identity: m.pickIdentity(), cached: map[string]bool{}}
	if i := slices.IndexFunc(m.open, func(open *modelled) bool { return open.identity == next.identity }); i >= 0 {
		next = m.open[i]
	}
	request := m.files[next.content]
	request.ProviderID, request.SnapshotPath = next.version, snapshotPath
	opened, err := m.session.Open(m.Context(), request)
	if snapshotPath != "" && (next.identity != m.saved || next.edits > 0) {
		m.expect(err, fault.IntegrityMismatch)
		return
	}
	m.expect(err, "")
	for other, handle := range m.handles {
		if (other == next.identity) != (handle == opened.Handle) {
			m.Fatalf("%v got the handle %s, and %v had %s", next.identity, opened.Handle, other, handle)
		}
	}
	m.forget(next)
	m.open, next.handle, m.handles[next.identity] = append(m.open, next), opened.Handle, opened.Handle
	if snapshotPath != "" {
		maps.Copy(next.cached, m.inFile)
	}
}

func (m *model) save() {
	handle, open := m.choose()
	receipt, err := m.session.CloseWithSnapshot(m.Context(), handle, m.path, true)
	m.settle()
	switch {
	case open == nil:
		m.expect(err, fault.TargetUnavailable)
	case open.edits > 0:
		m.expect(err, fault.IntegrityMismatch)
	default:
		if m.saved == open.identity { // the file keeps its entries
			maps.Copy(open.cached, m.inFile)
		}
		if m.expect(err, ""); receipt.PrimitiveEntries != len(open.cached) {
			m.Fatalf("saved %d entries, want %v", receipt.PrimitiveEntries, open.cached)
		}
		m.saved, m.inFile = open.identity, open.cached
		m.forget(open)
	}
}

// close does not wait, so later calls meet a target that is still closing.
func (m *model) close() {
	handle, open := m.choose()
	queued, done := make(chan struct{}), make(chan error, 1)
	go func() { done <- m.session.CloseTarget(WithQueued(m.Context(), func() { close(queued) }), handle) }()
	<-queued
	m.forget(open)
	m.inFlight = append(m.inFlight, func() {
		if open == nil && handle != "" {
			m.expect(<-done, fault.TargetUnavailable)
		} else {
			m.expect(<-done, "")
		}
	})
}
