package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
)

// binding is what the model knows of an open target.
type binding struct{ content, version string }

// model predicts a session. Calls are sent without waiting, and checked later.
type model struct {
	*testing.T
	random  *rand.Rand
	session *Session
	files   map[string]OpenRequest
	path    string

	open, saved binding
	edits       int
	cached      map[string]bool // questions that must be replayed
	inFile      map[string]bool
	inFlight    []func()
	replays     *int
}

func TestRandomSequencesNeverReplayAStaleAnswer(t *testing.T) {
	replays := 0
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			config := Config{}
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
				files: map[string]OpenRequest{"a": rawTarget(t, "a"), "b": rawTarget(t, "b")}, replays: &replays,
			}
			steps := []func(){m.ask, m.ask, m.ask, m.ask, m.ask, m.ask, m.cancel, m.settle, m.settle, m.mutate, m.reopen, m.reopen, m.load, m.save, m.close}
			for range 150 {
				steps[m.random.IntN(len(steps))]()
			}
			m.close()
			m.settle()
			if open := providers[0].open.Load() + providers[1].open.Load(); open != 0 {
				t.Errorf("%d analyses were never closed", open)
			}
		})
	}
	if replays < 100 { // the exact number depends on scheduling
		t.Errorf("only %d replays were seen", replays)
	}
}

func (m *model) pick(choices ...string) string { return choices[m.random.IntN(len(choices))] }

func (m *model) ask() { m.question(m.Context()) }

func (m *model) cancel() {
	ctx, cancel := context.WithCancel(m.Context())
	m.question(ctx)
	cancel()
}

func (m *model) question(ctx context.Context) {
	procedure, open, edits, cached := m.pick("f", "g", "h"), m.open, m.edits, m.cached
	mustReplay, done := cached[procedure], send(ctx, m.session, question(procedure))
	m.inFlight = append(m.inFlight, func() {
		switch got := <-done; {
		case errors.Is(got.err, context.Canceled) && ctx.Err() != nil:
		case open == binding{}:
			m.expect(got.err, fault.TargetUnavailable)
		case got.err != nil:
			m.Fatal(got.err)
		default:
			r, want := got.record, truth(canon.SHA256(open.content), open.version, edits, procedure)
			if !r.Result.Equal(want) || r.Edited() != (edits > 0) || r.Replayed && edits > 0 || mustReplay && !r.Replayed {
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
	name, open := m.pick("fine", "fail"), m.open != binding{}
	done := send(m.Context(), m.session, edit(name))
	if open {
		m.edits, m.cached = m.edits+1, nil
	}
	m.inFlight = append(m.inFlight, func() {
		if got := <-done; (got.err == nil) != (open && name == "fine") {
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
	if m.saved != (binding{}) {
		m.openWith(m.path)
	}
}

func (m *model) openWith(snapshotPath string) {
	next := binding{m.pick("a", "a", "b"), m.pick("1", "1", "2")}
	request := m.files[next.content]
	request.ProviderID, request.SnapshotPath = next.version, snapshotPath
	_, err := m.session.Open(m.Context(), request)
	if snapshotPath != "" && (next != m.saved || next == m.open && m.edits > 0) {
		m.expect(err, fault.IntegrityMismatch)
		return
	}
	if m.expect(err, ""); next != m.open {
		m.open, m.edits, m.cached = next, 0, map[string]bool{}
	}
	if snapshotPath != "" {
		maps.Copy(m.cached, m.inFile)
	}
}

func (m *model) save() {
	receipt, err := m.session.CloseWithSnapshot(m.Context(), m.path, true)
	m.settle()
	switch {
	case m.open == binding{}:
		m.expect(err, fault.TargetUnavailable)
	case m.edits > 0:
		m.expect(err, fault.IntegrityMismatch)
	default:
		if m.saved == m.open { // the file keeps its entries
			maps.Copy(m.cached, m.inFile)
		}
		if m.expect(err, ""); receipt.PrimitiveEntries != len(m.cached) {
			m.Fatalf("saved %d entries, want %v", receipt.PrimitiveEntries, m.cached)
		}
		m.saved, m.inFile, m.open, m.cached = m.open, m.cached, binding{}, nil
	}
}

func (m *model) close() {
	m.expect(m.session.Close(m.Context()), "")
	m.open, m.edits, m.cached = binding{}, 0, nil
}
