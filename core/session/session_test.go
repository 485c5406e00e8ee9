package session

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
)

func openFake(t *testing.T, config Config, f *fake) *Session {
	t.Helper()
	config.Providers = append(config.Providers, Registration{ID: "fake", Provider: f})
	s := New(config)
	if _, err := s.Open(t.Context(), rawTarget(t, "a")); err != nil {
		t.Fatal(err)
	}
	return s
}

// holding returns a provider that keeps calls about "slow" until release is closed.
func holding() (f *fake, entered, release chan struct{}) {
	entered, release = make(chan struct{}), make(chan struct{})
	return &fake{gate: func(_ context.Context, r Request) {
		if bytes.Contains(r.Parameters, []byte("slow")) {
			close(entered)
			<-release
		}
	}}, entered, release
}

func TestSlowReadDelaysNoOtherRead(t *testing.T) {
	f, entered, release := holding()
	s := openFake(t, Config{}, f)
	slow := send(t.Context(), s, question("slow"))
	<-entered
	for _, wantReplay := range []bool{false, true} {
		if r, err := s.Execute(t.Context(), question("f")); err != nil || r.Replayed != wantReplay {
			t.Errorf("%+v, %v", r, err)
		}
	}
	close(release)
	<-slow
}

func TestCancelledWaiterLetsNobodyOvertake(t *testing.T) {
	f, entered, release := holding()
	s := openFake(t, Config{}, f)
	first := send(t.Context(), s, edit("slow"))
	<-entered
	ctx, cancel := context.WithCancel(t.Context())
	second := send(ctx, s, edit("dropped"))
	read := send(t.Context(), s, question("f"))
	cancel()
	if got := <-second; !errors.Is(got.err, context.Canceled) {
		t.Errorf("the cancelled edit: %v", got.err)
	}
	close(release)
	<-first
	if got := <-read; got.err != nil || !bytes.Contains(got.record.Result, []byte("edits:1")) {
		t.Errorf("the read: %+v", got)
	}
}

func TestAnswerInFlightAtAMutationIsNotStored(t *testing.T) {
	f, entered, release := holding()
	store := new(memoryStore)
	s := openFake(t, Config{Store: store}, f)
	read := send(t.Context(), s, question("slow"))
	<-entered
	mutation := send(t.Context(), s, edit("x"))
	if status, err := s.Status(t.Context()); err != nil || !status.Edited {
		t.Fatalf("not invalidated before the call: %v", err)
	}
	close(release)
	<-mutation
	if got := <-read; got.err != nil || got.record.Edited() {
		t.Errorf("the earlier read: %+v", got)
	}
	for key := range store.Range {
		t.Errorf("stored %s", key)
	}
}

func TestStoredAnswerIsAReplayUnlessDamaged(t *testing.T) {
	f, store := &fake{}, new(memoryStore)
	ask := func(procedure string) (replayed bool) {
		r, err := openFake(t, Config{Store: store}, f).Execute(t.Context(), question(procedure))
		if err != nil || !bytes.HasSuffix(r.Result, []byte(" "+procedure+`"`)) {
			t.Fatalf("%+v, %v", r, err)
		}
		return r.Replayed
	}
	if ask("f") || !ask("f") || f.calls.Load() != 1 {
		t.Fatal("the second session did not replay the first one's answer")
	}
	var key string
	for k := range store.Range {
		key = k.(string)
	}
	good, _ := store.Get(key)
	other, _ := openFake(t, Config{}, f).Execute(t.Context(), question("g"))
	misfiled, _ := other.MarshalJSON()
	for _, damaged := range [][]byte{good[:len(good)/2], bytes.ReplaceAll(good, []byte("edits:0"), []byte("edits:9")), misfiled} {
		if store.Put(key, damaged); ask("f") {
			t.Errorf("replayed %s", damaged)
		}
	}
}

func TestAutoSaysWhenItPassesOverAProvider(t *testing.T) {
	var notices []string
	s := openFake(t, Config{Notice: func(line string) { notices = append(notices, line) }, Providers: []Registration{
		{ID: "asked", Provider: &fake{}, OnRequest: true}, {ID: "absent", Provider: &fake{missing: true}},
	}}, &fake{})
	if status, _ := s.Status(t.Context()); status.ProviderID != "fake" || len(notices) != 1 {
		t.Errorf("chose %s, and said %q", status.ProviderID, notices)
	}
}

func TestWrongDocumentIsRefusedWithoutTheProvider(t *testing.T) {
	f := &fake{}
	request := question("f")
	request.Parameters = request.Parameters.With("document", canon.Quote("other.bin"))
	if _, err := openFake(t, Config{}, f).Execute(t.Context(), request); !fault.Is(err, fault.InvalidRequest) || f.calls.Load() > 0 {
		t.Errorf("got %v after %d calls", err, f.calls.Load())
	}
}

func TestDamagedAnswerIsNotStored(t *testing.T) {
	for limitation, kept := range map[string]bool{
		evidence.DamagePrefix + "work was lost.":                      false,
		result.NotePrefix + "It calls " + evidence.DamagePrefix + ".": true, // a name from the binary
	} {
		f, store := &fake{limitations: []string{limitation}}, new(memoryStore)
		for range 2 {
			if _, err := openFake(t, Config{Store: store}, f).Execute(t.Context(), question("f")); err != nil {
				t.Fatal(err)
			}
		}
		if calls := f.calls.Load(); (calls == 1) != kept {
			t.Errorf("%q: two sessions made %d calls", limitation, calls)
		}
	}
}
