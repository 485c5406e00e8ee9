package baseline

import (
	"context"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/builtin"
)

// release is the builtin provider under another version, with some answers altered.
type release struct {
	version         string
	alter           alteration
	analyses, calls atomic.Int64
}

// alteration may change an answer, or return an error in its place. Analyses count from 1.
type alteration func(analysis int, request session.Request, answer *session.Answer) error

func (r *release) Describe() session.Description { return builtin.New().Describe() }

func (r *release) Bind(t target.Target) (session.Analysis, error) {
	inner, err := builtin.New().Bind(t)
	return &releaseAnalysis{inner, r, int(r.analyses.Add(1))}, err
}

type releaseAnalysis struct {
	session.Analysis
	release *release
	number  int
}

func (a *releaseAnalysis) Terms() session.Terms {
	terms := a.Analysis.Terms()
	terms.Profile.Provider.Version = a.release.version
	terms.Profile = profile.New(terms.Profile.Provider, terms.Profile.Parameters)
	return terms
}

func (a *releaseAnalysis) Call(ctx context.Context, request session.Request) (session.Answer, error) {
	a.release.calls.Add(1)
	answer, err := a.Analysis.Call(ctx, request)
	if err == nil && a.release.alter != nil {
		err = a.release.alter(a.number, request, &answer)
	}
	return answer, err
}

// onInfo alters procedure_info for one function.
func onInfo(function string, alter func(analysis int, answer *session.Answer) error) alteration {
	return func(analysis int, request session.Request, answer *session.Answer) error {
		if request.Operation != ops.ProcedureInfo || !strings.Contains(answer.Result.Get("name").Text(), function) {
			return nil
		}
		return alter(analysis, answer)
	}
}

func setSignature(answer *session.Answer, signature string) error {
	answer.Result = answer.Result.With("signature", canon.Quote(signature))
	answer.Raw = answer.Raw.With("value", answer.Result)
	return nil
}

func newSignature(function string) alteration {
	return onInfo(function, func(_ int, answer *session.Answer) error { return setSignature(answer, "void f(void)") })
}

func without(function string) alteration {
	return func(_ int, request session.Request, answer *session.Answer) error {
		if request.Operation == ops.ListProcedures {
			var kept canon.Array[canon.Value]
			for _, row := range answer.Result.Elements() {
				if row.Get("value").Text() != function {
					kept = append(kept, row)
				}
			}
			answer.Result = canon.Join(kept)
			answer.Raw = answer.Result
		}
		return nil
	}
}

const ledger = "ledger-arm64-O1"

func fixtures(t testing.TB, names ...string) (targets []target.Target) {
	t.Helper()
	for _, name := range names {
		opened, err := OpenTargets(testenv.Fixture(t, name), target.Options{})
		testenv.Must(t, err)
		targets = append(targets, opened...)
	}
	return targets
}

// recorded returns a new baseline of the ledger, made by a provider.
func recorded(t *testing.T, provider session.Provider) string {
	t.Helper()
	dir := t.TempDir()
	_, err := Record(t.Context(), dir, RecordOptions{Provider: provider, Targets: fixtures(t, ledger)})
	testenv.Must(t, err)
	return dir
}

func checkOptions(t testing.TB, provider session.Provider) CheckOptions {
	return CheckOptions{Provider: func(string) (session.Provider, error) { return provider, nil }, Targets: []string{testenv.Fixture(t, "")}}
}

func checked(t *testing.T, dir string, provider session.Provider) *report.Report {
	t.Helper()
	options := checkOptions(t, provider)
	var err error
	options.Rules, err = RulesFor(dir)
	testenv.Must(t, err)
	r, err := Check(t.Context(), dir, options)
	testenv.Must(t, err)
	return r
}

// expect compares a report's status, and its counts apart from same.
func expect(t *testing.T, r *report.Report, status int, counts string) {
	t.Helper()
	summary := r.Summary()
	if delete(summary, report.Same); r.Status() != status || report.Counts(summary) != counts {
		t.Errorf("want status %d with %q, got status %d:\n%s", status, counts, r.Status(), textOf(r))
	}
}

func casesOf(r *report.Report) (cases []report.Case) {
	for _, c := range r.All() {
		cases = append(cases, c)
	}
	return cases
}

func textOf(r *report.Report) string {
	var text strings.Builder
	_ = r.WriteText(&text, false)
	return text.String()
}

// content returns the name and bytes of each transcript in a baseline.
func content(t *testing.T, dir string) string {
	t.Helper()
	paths, err := folder{dir: dir}.transcripts()
	testenv.Must(t, err)
	var all strings.Builder
	for _, path := range paths {
		all.WriteString(filepath.Base(path) + "\n" + testenv.Content(t, path))
	}
	return all.String()
}

func mentions(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(Explain(err), words) {
		t.Errorf("the error does not say %q: %v", words, err)
	}
}
