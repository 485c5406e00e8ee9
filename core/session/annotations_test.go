package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

// mirror is a provider whose every answer is the names that it was asked under. It cannot apply the name "unfit".
type mirror struct{}

func (m *mirror) Describe() Description                { return Description{Installed: true} }
func (m *mirror) Bind(target.Target) (Analysis, error) { return m, nil }
func (m *mirror) Close() error                         { return nil }

func (m *mirror) Terms() Terms {
	return Terms{
		Profile: profile.New(profile.Provider{ID: "mirror"}, struct{}{}), Build: "build", AppliesAnnotations: true,
		Traits: ops.Traits{Operations: map[string]ops.Capability{ops.ProcedureAddress: {}, ops.AddressName: {}, ops.SetAddressName: {}}},
	}
}

func (m *mirror) Call(ctx context.Context, r Request) (Answer, error) {
	runtime.Gosched()
	if r.Operation == ops.SetAddressName {
		r.Edited(annotations.Change{Facts: []annotations.Fact{named(0, r.Parameters.Get("name").Text())}})
		return Answer{Result: canon.Value("true")}, nil
	}
	shown := names{}
	for _, fact := range r.Annotations.Facts() {
		if shown[fact.Address.Offset] = fact.Value; fact.Value == "unfit" {
			return Answer{}, annotations.Inapplicable(annotations.Problem{ID: fact.String(), Reason: "It is unfit."})
		}
	}
	return Answer{Result: canon.Quote(fmt.Sprint(shown))}, ctx.Err()
}

type names map[uint64]string

func named(offset uint64, name string) annotations.Fact {
	return annotations.Fact{Key: annotations.Key{Address: result.Address{Offset: offset}, Kind: annotations.Name}, Value: name}
}

func naming(offset uint64, name string) Request {
	return Request{Operation: ops.SetAddressName, Parameters: canon.MustMarshal(ops.SetNameParams{Address: result.FormatAddress(offset), Name: name})}
}

func annotated(t *testing.T, config Config, request OpenRequest) (*Session, Opened) {
	t.Helper()
	if config.Providers == nil {
		config.Providers = []Registration{{ID: "mirror", Provider: new(mirror)}}
	}
	s := New(config)
	opened, err := s.Open(t.Context(), request)
	testenv.Must(t, err)
	return s, opened
}

func withFile(t *testing.T) OpenRequest {
	request := rawTarget(t, "a")
	request.AnnotationsPath = filepath.Join(t.TempDir(), "notes.rea")
	return request
}

// Questions, edits that succeed or fail, hand edits, saves and new sessions follow each other at random, without waiting.
func TestNoAnswerIsReplayedUnderOtherAnnotations(t *testing.T) {
	replays := 0
	for seed := range uint64(20) {
		random, request, config := rand.New(rand.NewPCG(seed, 1)), withFile(t), Config{}
		if seed%2 == 1 {
			config.Store = new(memoryStore)
		}
		s, opened := annotated(t, config, request)
		now, ids, snapshotPath := names{}, map[string]evidence.ID{}, filepath.Join(t.TempDir(), "snapshot.json")
		var checks []func()
		settle := func() {
			for _, check := range checks {
				check()
			}
			checks = nil
		}
		for range 80 {
			offset, name := random.Uint64N(2), []string{"a", "b", "unfit"}[random.IntN(3)]
			switch random.IntN(12) {
			case 0, 1:
				done := send(t.Context(), s, naming(offset, name))
				if name != "unfit" {
					now[offset] = name
				}
				checks = append(checks, func() {
					if got := <-done; (got.err == nil) == (name == "unfit") {
						t.Fatalf("seed %d: naming %s: %v", seed, name, got.err)
					}
				})
			case 2:
				settle()
				maps.DeleteFunc(now, func(at uint64, _ string) bool { return at == offset })
				text := "rea-annotations 1\ntarget sha256:" + opened.SHA256 + "\n"
				for at, name := range now {
					text += fmt.Sprintf("%#x name %s\n", at, name)
				}
				testenv.Must(t, os.WriteFile(request.AnnotationsPath, []byte(text), 0o600))
			case 3:
				_, err := s.CloseWithSnapshot(t.Context(), "", snapshotPath, true)
				testenv.Must(t, err)
				settle()
				s = New(s.config)
				loading := request
				loading.SnapshotPath = snapshotPath
				if _, err := s.Open(t.Context(), loading); err != nil && !fault.Is(err, fault.IntegrityMismatch) { // a hand edit came last
					t.Fatal(err)
				}
				fallthrough
			case 4:
				_, err := s.Open(t.Context(), request)
				testenv.Must(t, err)
			case 5:
				settle()
			default:
				want, done := fmt.Sprint(now), send(t.Context(), s, question("f"))
				checks = append(checks, func() {
					got := <-done
					testenv.Must(t, got.err)
					if ids[want] == "" {
						ids[want] = got.record.ID
					}
					plain := got.record.Profile.Parameters.Get("annotations") == nil
					if got.record.Result.Text() != want || got.record.ID != ids[want] || plain != (want == "map[]") {
						t.Fatalf("seed %d: got %s under %s, want %s", seed, got.record.Result, got.record.Profile.Parameters, want)
					}
					if got.record.Replayed {
						replays++
					}
				})
			}
		}
		settle()
	}
	if replays < 100 {
		t.Errorf("only %d replays were seen", replays)
	}
}

func TestSessionsThatShareAFileLoseNoEdit(t *testing.T) {
	request := withFile(t)
	var writers sync.WaitGroup
	for writer := range uint64(16) {
		s, _ := annotated(t, Config{}, request)
		writers.Go(func() {
			for round := range uint64(3) {
				if _, err := s.Execute(t.Context(), naming(writer*3+round, "n")); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if saved := strings.Count(testenv.Content(t, request.AnnotationsPath), " name n\n"); saved != 48 {
		t.Errorf("the file holds %d of 48 edits", saved)
	}
}

func TestACancelledEditIsNotSaved(t *testing.T) {
	request := withFile(t)
	s, _ := annotated(t, Config{}, request)
	ctx, cancel := context.WithCancel(t.Context())
	_, err := s.Execute(WithQueued(ctx, cancel), naming(1, "a"))
	after, _ := s.Execute(t.Context(), question("f"))
	if _, missing := os.Stat(request.AnnotationsPath); !errors.Is(err, context.Canceled) || missing == nil || after.Result.Text() != "map[]" {
		t.Errorf("got %v, and then %s", err, after.Result)
	}
}

func TestARefusedEditLeavesTheAnswersForASnapshot(t *testing.T) {
	s, _ := annotated(t, Config{}, withFile(t))
	_, err := s.Execute(t.Context(), question("f"))
	testenv.Must(t, err)
	if _, err := s.Execute(t.Context(), naming(1, "unfit")); err == nil {
		t.Fatal("the edit was made")
	}
	saved, err := s.Snapshot(t.Context())
	if testenv.Must(t, err); len(saved.Entries()) != 1 {
		t.Errorf("the snapshot has %d entries", len(saved.Entries()))
	}
}

func TestEachBinaryKeepsItsEditsApart(t *testing.T) {
	config := Config{StateDir: t.TempDir()}
	for _, content := range []string{"a", "b"} {
		request := rawTarget(t, content)
		request.Architecture = "PA-RISC/2:BE:32:default"
		s, _ := annotated(t, config, request)
		_, err := s.Execute(t.Context(), naming(0, "kept"))
		testenv.Must(t, err)
	}
	if kept, _ := filepath.Glob(filepath.Join(config.StateDir, "*", "*")); len(kept) != 2 {
		t.Errorf("the edits of two binaries are in %q", kept)
	}
}

func TestAnEntryThatCannotApplyIsAnErrorWithItsLine(t *testing.T) {
	request := withFile(t)
	s, opened := annotated(t, Config{}, request)
	text := "rea-annotations 1\ntarget sha256:" + opened.SHA256 + "\n\n0x2 name unfit\n"
	testenv.Must(t, os.WriteFile(request.AnnotationsPath, []byte(text), 0o600))
	for _, r := range []Request{question("f"), naming(1, "a")} {
		if _, err := s.Execute(t.Context(), r); !fault.Is(err, fault.InvalidRequest) || !strings.Contains(err.Error(), "line 4") {
			t.Errorf("%s: %v", r.Operation, err)
		}
	}
	if testenv.Content(t, request.AnnotationsPath) != text {
		t.Error("the file was changed")
	}
	_, err := s.Execute(t.Context(), naming(2, "mended"))
	testenv.Must(t, err)
}

func TestAnEditWithoutAFileIsKeptAndNotApplied(t *testing.T) {
	config, request := Config{StateDir: t.TempDir()}, rawTarget(t, "a")
	s, first := annotated(t, config, request)
	edited, err := s.Execute(t.Context(), naming(0, "kept"))
	testenv.Must(t, err)
	kept, _ := filepath.Glob(filepath.Join(config.StateDir, "*", "*"))
	s, second := annotated(t, config, request)
	if first.Notice != "" || len(kept) != 1 || !strings.Contains(edited.Notice, kept[0]) || !strings.Contains(second.Notice, kept[0]) {
		t.Fatalf("%q are kept; the notices are %q, %q and %q", kept, first.Notice, edited.Notice, second.Notice)
	}
	for path, want := range map[string]string{"": "map[]", kept[0]: "map[0:kept]"} {
		request.AnnotationsPath = path
		_, err := s.Open(t.Context(), request)
		testenv.Must(t, err)
		if got, _ := s.Execute(t.Context(), question("f")); got.Result.Text() != want {
			t.Errorf("with %q the names are %s", path, got.Result)
		}
	}
}

func TestOnlyAStandingFileMayBeAboutAnotherTarget(t *testing.T) {
	request, other := withFile(t), rawTarget(t, "b")
	s, _ := annotated(t, Config{AnnotationsPath: request.AnnotationsPath}, rawTarget(t, "a"))
	_, err := s.Execute(t.Context(), naming(1, "a"))
	testenv.Must(t, err)
	if opened, err := s.Open(t.Context(), other); err != nil || opened.AnnotationsPath != "" || !strings.Contains(opened.Notice, "another target") {
		t.Errorf("got %+v, %v", opened, err)
	}
	other.AnnotationsPath = request.AnnotationsPath
	if _, err := s.Open(t.Context(), other); !fault.Is(err, fault.IntegrityMismatch) {
		t.Errorf("got %v", err)
	}
}

func TestAProviderThatWouldIgnoreAnnotationsIsRefused(t *testing.T) {
	provider := &fake{version: "1"}
	_, err := New(Config{Providers: []Registration{{ID: "fake", Provider: provider}}}).Open(t.Context(), withFile(t))
	if !fault.Is(err, fault.CapabilityUnavailable) || provider.open.Load() != 0 {
		t.Errorf("got %v, with %d analyses open", err, provider.open.Load())
	}
}
