package livetest

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/ghidra"
)

const (
	ledger = "ledger-arm64-O1"
	quirks = "quirks-x86_64"
	shapes = "shapes-x86_64"
)

// program is a target in a Ghidra of its own.
type program struct {
	target   target.Target
	analysis session.Analysis
}

// args are an operation's parameters, whose shape differs from call to call.
type args map[string]any

func named(procedure string) args { return args{"procedure": procedure} }
func at(address string) args      { return args{"address": address} }

// kept holds the programs that several tests share, since an import takes seconds.
var kept = struct {
	sync.Mutex
	programs map[string]*program
}{programs: map[string]*program{}}

// programs is a temporary store, which spares the shared fixtures a second analysis when they are edited.
var programs *store.Store

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "livetest")
	if err == nil {
		programs, err = store.Open(func(name string) string { return map[string]string{"REA_CACHE_DIR": folder}[name] }, func(string) {})
	}
	if err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	for _, p := range kept.programs {
		p.analysis.Close()
	}
	os.RemoveAll(folder)
	os.Exit(code)
}

// provider returns the adapter with only the given REA_GHIDRA_ settings, or skips the test. The store may be nil.
func provider(t testing.TB, settings map[string]string, st *store.Store) *ghidra.Provider {
	t.Helper()
	p := ghidra.New(ghidra.Options{Store: st, Getenv: func(name string) string {
		if strings.HasPrefix(name, "REA_GHIDRA_") {
			return settings[name]
		}
		return os.Getenv(name)
	}})
	if !p.Describe().Installed {
		testenv.SkipLive(t, "Ghidra is not installed; set GHIDRA_INSTALL_DIR")
	}
	return p
}

func bind(t testing.TB, live session.Provider, path string, options target.Options) *program {
	t.Helper()
	opened, err := target.Open(path, options)
	testenv.Must(t, err)
	analysis, err := live.Bind(opened)
	testenv.Must(t, err)
	return &program{opened, analysis}
}

// private opens a program for one test, and keeps nothing about it.
func private(t testing.TB, path string, options target.Options, settings map[string]string) *program {
	t.Helper()
	p := bind(t, provider(t, settings, nil), path, options)
	t.Cleanup(func() { testenv.Must(t, p.analysis.Close()) })
	return p
}

// shared opens a fixture for reading.
func shared(t testing.TB, fixture string) *program {
	t.Helper()
	kept.Lock()
	defer kept.Unlock()
	if kept.programs[fixture] == nil {
		kept.programs[fixture] = bind(t, provider(t, nil, programs), testenv.Fixture(t, fixture), target.Options{})
	}
	return kept.programs[fixture]
}

// restored opens a copy of a shared fixture's analysis, for the caller to edit and close.
func restored(t testing.TB, fixture string) *program {
	t.Helper()
	original := shared(t, fixture)
	original.answer(t, ops.ListDocuments, nil) // waits for the analysis to be stored
	return bind(t, provider(t, nil, programs), original.target.Path, target.Options{})
}

func (p *program) call(ctx context.Context, operation string, parameters args) (session.Answer, error) {
	op, _ := ops.Find(operation)
	normal, err := op.Normalize(canon.MustMarshal(parameters))
	if err != nil {
		return session.Answer{}, err
	}
	if op.Composed() {
		outcome, err := session.Compose(ctx, p.analysis, op, normal)
		return outcome.Answer, err
	}
	return p.analysis.Call(ctx, session.Request{Operation: operation, Parameters: normal})
}

func (p *program) answer(t testing.TB, operation string, parameters args) session.Answer {
	t.Helper()
	a, err := p.call(t.Context(), operation, parameters)
	if err != nil {
		t.Fatalf("%s %v: %v", operation, parameters, err)
	}
	return a
}

// refuses requires an invalid_request whose message holds each part.
func (p *program) refuses(t testing.TB, operation string, parameters args, parts ...string) {
	t.Helper()
	a, err := p.call(t.Context(), operation, parameters)
	if !fault.Is(err, fault.InvalidRequest) {
		t.Fatalf("%s %v gave %.200s and %v, want invalid_request", operation, parameters, a.Result, err)
	}
	contains(t, err.Error(), parts...)
}

// ask also requires that the result is exactly a T, with no member more or less.
func ask[T any](t testing.TB, p *program, operation string, parameters args) T {
	t.Helper()
	value := p.answer(t, operation, parameters).Result
	v := decode[T](t, value)
	if again := canon.MustMarshal(v); !again.Equal(value) {
		t.Errorf("%s is not a %T:\n%s", operation, v, difference(again, value))
	}
	return v
}

func (p *program) entry(t testing.TB, procedure string) string {
	t.Helper()
	return ask[string](t, p, ops.ProcedureAddress, named(procedure))
}

func (p *program) dossier(t testing.TB, procedure string) result.Dossier {
	t.Helper()
	return ask[result.Dossier](t, p, ops.AnalyzeFunction, named(procedure))
}

func (p *program) symbol(t testing.TB, name string) string {
	t.Helper()
	return find(t, ask[[]result.NameRow](t, p, ops.ListNames, nil), func(row result.NameRow) bool { return row.Value == name }).Address
}

// instruction returns the address of a function's first instruction that holds the text.
func (p *program) instruction(t testing.TB, procedure, text string) string {
	t.Helper()
	lines := ask[result.FunctionInstructions](t, p, ops.ReadFunctionInstructions, named(procedure)).Instructions
	address, _, _ := strings.Cut(find(t, lines, func(line string) bool { return strings.Contains(line, text) }), ": ")
	return address
}

func offset(t testing.TB, address string, by int) string {
	t.Helper()
	a, err := result.ParseAddress(address)
	testenv.Must(t, err)
	a.Offset += uint64(by)
	return a.String()
}

func notes(limitations []string) string {
	fixed := func(line string) bool { return !strings.HasPrefix(line, result.NotePrefix) }
	return strings.Join(slices.DeleteFunc(slices.Clone(limitations), fixed), "\n")
}

func decode[T any](t testing.TB, value canon.Value) (v T) {
	t.Helper()
	testenv.Must(t, value.Decode(&v))
	return v
}

func find[T any](t testing.TB, items []T, match func(T) bool) T {
	t.Helper()
	i := slices.IndexFunc(items, match)
	if i < 0 {
		t.Fatalf("no match among %.3000s", canon.MustMarshal(items))
	}
	return items[i]
}

func names(functions []result.Identity) []string {
	return testenv.Column(functions, func(f result.Identity) string { return f.Name })
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n%s", difference(canon.MustMarshal(want), canon.MustMarshal(got)))
	}
}

// difference spreads lines of JSON out, so that it shows only what differs.
func difference(want, got []byte) string {
	indent := func(lines []byte) string {
		var text strings.Builder
		for line := range bytes.Lines(lines) {
			if value, err := canon.Parse(line); err == nil {
				line = append(value.Indent(), '\n')
			}
			text.Write(line)
		}
		return text.String()
	}
	return fmt.Sprintf("%.4000s", udiff.Unified("want", "got", indent(want), indent(got)))
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000q", part, text)
		}
	}
}
