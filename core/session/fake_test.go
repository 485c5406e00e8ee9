package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
)

// fake is a provider whose every answer states the target, profile and edits behind it.
type fake struct {
	version     string
	missing     bool
	decompiles  bool
	limitations []string
	calls       atomic.Int64
	open        atomic.Int64
	stops       atomic.Int64
	gate        func(ctx context.Context, r Request) // runs inside each call
}

func (f *fake) Describe() Description {
	return Description{Provider: profile.Provider{ID: "fake", Name: "Fake " + f.version}, Installed: !f.missing}
}

func (f *fake) Bind(t target.Target) (Analysis, error) {
	f.open.Add(1)
	return &fakeAnalysis{fake: f, target: t}, nil
}

type fakeAnalysis struct {
	*fake
	target  target.Target
	edits   int
	running sync.RWMutex
	started atomic.Bool
}

func (a *fakeAnalysis) State() EngineState {
	if a.started.Load() {
		return EngineState{Activity: Ready, Bytes: 1}
	}
	return EngineState{Activity: Stopped}
}

func (a *fakeAnalysis) Stop() error {
	if !a.running.TryLock() || a.edits > 0 {
		panic("stopped during a call, after Close, or with edits")
	}
	defer a.running.Unlock()
	a.started.Store(false)
	a.stops.Add(1)
	return nil
}

func (a *fakeAnalysis) Terms() Terms {
	served := map[string]ops.Capability{ops.ProcedureAddress: {}, ops.SetAddressName: {}}
	if a.decompiles {
		served[ops.ProcedurePseudoCode], served[ops.ResolveContainingProcedure] = ops.Capability{}, ops.Capability{}
	}
	return Terms{
		Profile: profile.New(profile.Provider{ID: "fake", Name: "Fake", Version: a.version}, struct{}{}), Build: "build",
		Traits: ops.Traits{Operations: served},
	}
}

var errAfterWrite = errors.New("the reply was lost")

func (a *fakeAnalysis) Call(ctx context.Context, r Request) (Answer, error) {
	lock, unlock := a.running.TryRLock, a.running.RUnlock
	if r.Operation == ops.SetAddressName {
		lock, unlock = a.running.TryLock, a.running.Unlock
	}
	if !lock() {
		panic("a mutation overlapped another call")
	}
	defer unlock()
	a.started.Store(true)
	if a.calls.Add(1); a.gate != nil {
		a.gate(ctx, r)
	}
	if r.Operation == ops.SetAddressName {
		if a.edits++; r.Parameters.Get("name").Text() == "fail" {
			return Answer{}, errAfterWrite
		}
	}
	if a.decompiles && r.Operation == ops.ProcedureAddress {
		return Answer{Result: canon.Quote("0x0")}, nil
	} else if r.Operation == ops.ResolveContainingProcedure {
		return Answer{Result: canon.Value(`{"found":false}`)}, nil
	}
	return Answer{Result: truth(a.target.SHA256, a.version, a.edits, r.Parameters.Get("procedure").Text()), Limitations: a.limitations}, ctx.Err()
}

func (a *fakeAnalysis) Close() error {
	if !a.running.TryLock() {
		panic("closed during a call, or twice")
	}
	a.open.Add(-1)
	return nil
}

func truth(sha256, version string, edits int, procedure string) canon.Value {
	return canon.Quote(fmt.Sprint(sha256[:8], " v", version, " edits:", edits, " ", procedure))
}

// memoryStore is a Store that outlives sessions.
type memoryStore struct{ sync.Map }

func (m *memoryStore) Get(key string) ([]byte, bool) {
	value, ok := m.Load(key)
	record, _ := value.([]byte)
	return record, ok
}

func (m *memoryStore) Put(key string, record []byte) { m.Store(key, record) }

func rawTarget(t *testing.T, content string) OpenRequest {
	t.Helper()
	path := filepath.Join(t.TempDir(), "app")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return OpenRequest{Path: path, Options: target.Options{Format: target.Raw, Architecture: target.X86, EntryPoint: "0x0"}}
}

func question(procedure string) Request {
	return Request{Operation: ops.ProcedureAddress, Parameters: canon.Value(`{"procedure":"` + procedure + `"}`)}
}

func edit(name string) Request {
	return Request{Operation: ops.SetAddressName, Parameters: canon.Value(`{"address":"0x0","name":"` + name + `"}`)}
}

type outcome struct {
	record *evidence.Record
	err    error
}

// send starts a call, and returns once it has its place in the order of arrival.
func send(ctx context.Context, s *Session, r Request) <-chan outcome {
	queued, done := make(chan struct{}), make(chan outcome, 1)
	go func() {
		record, err := s.Execute(WithQueued(ctx, func() { close(queued) }), r)
		done <- outcome{record, err}
	}()
	<-queued
	return done
}
