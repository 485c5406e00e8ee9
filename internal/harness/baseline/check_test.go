package baseline

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/harness/rules"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay"
)

// Ghidra has been seen to give other answers for the same bytes in another run.
var differentEachTime = onInfo("_total", func(analysis int, answer *session.Answer) error {
	return setSignature(answer, fmt.Sprint("run ", analysis))
})

func TestVerdicts(t *testing.T) {
	t.Parallel()
	limitation := func(sentence string) alteration {
		return onInfo("_total", func(_ int, answer *session.Answer) error {
			answer.Limitations = append(slices.Clip(answer.Limitations), sentence)
			return nil
		})
	}
	failure := func(err error) alteration {
		return onInfo("_total", func(int, *session.Answer) error { return err })
	}
	dir := recorded(t, &release{version: "1"})
	for name, c := range map[string]struct {
		provider *release
		status   int
		counts   string
		analyses int64
	}{
		"nothing moved":         {&release{version: "1"}, 0, "", 1},
		"only the digest moved": {&release{version: "2"}, 0, "", 1},
		"new prose":             {&release{version: "1", alter: limitation("More words.")}, 0, "1 reworded", 1},
		"a new note":            {&release{version: "1", alter: limitation(result.NotePrefix + "an analyzer failed.")}, 1, "1 drifted", 2},
		"changed":               {&release{version: "2", alter: newSignature("_total")}, 1, "1 changed", 2},
		"drifted":               {&release{version: "1", alter: newSignature("_total")}, 1, "1 drifted", 2},
		"unstable":              {&release{version: "2", alter: differentEachTime}, 1, "1 unstable", 2},
		"an error":              {&release{version: "2", alter: failure(fault.New(fault.ExecutionFailure, "It broke."))}, 1, "1 failed", 2},
		"not found":             {&release{version: "2", alter: failure(fault.Rejected("", fault.NotFound, "It is gone."))}, 1, "1 missing", 2},
		"does not apply":        {&release{version: "2", alter: failure(fault.Unsupported("x", "y", "z"))}, 0, "1 skipped", 1},
		"the provider dies":     {&release{version: "1", alter: failure(fault.New(fault.ProviderUnavailable, "It died."))}, 2, "1 error", 1},
		"a function vanished":   {&release{version: "2", alter: without("_total")}, 1, "16 missing, 1 changed", 2},
	} {
		t.Run(name, func(t *testing.T) {
			before := content(t, dir)
			expect(t, checked(t, dir, c.provider), c.status, c.counts)
			if got := c.provider.analyses.Load(); got != c.analyses || content(t, dir) != before {
				t.Errorf("it took %d analyses, want %d; the baseline must not change", got, c.analyses)
			}
		})
	}
}

func TestFunctionsThatComeAndGo(t *testing.T) {
	t.Parallel()
	dir := recorded(t, &release{version: "1", alter: without("_total")})
	r := checked(t, dir, &release{version: "2"})
	if expect(t, r, 1, "1 changed, 16 added"); !strings.Contains(textOf(r), "appeared      1  _total") {
		t.Error(textOf(r))
	}
	expect(t, checked(t, dir, &release{version: "1", alter: func(analysis int, request session.Request, answer *session.Answer) error {
		if analysis == 1 {
			return nil
		}
		return without("_total")(analysis, request, answer)
	}}), 1, "17 unstable")
}

func TestProfileSection(t *testing.T) {
	t.Parallel()
	r := checked(t, recorded(t, &release{version: "1"}), &release{version: "2", alter: newSignature("_grade")})
	if len(r.Profiles) != 1 {
		t.Fatalf("%+v", r.Profiles)
	}
	// Refusals and list_documents are never cached.
	p := r.Profiles[0]
	if len(p.Moved) != 1 || p.Moved[0].Field != "provider.version" || p.AnswersChanged != 2 || p.Compared != r.Len() || p.Invalidated < p.Compared/2 || p.Invalidated >= p.Compared {
		t.Errorf("%+v", p)
	}
	if findings := r.Findings(); len(findings) != 1 || findings[0].Field != "result.signature" || len(findings[0].Cases) != 2 {
		t.Errorf("one cause gave the findings %+v", findings)
	}
}

func TestRules(t *testing.T) {
	t.Parallel()
	dir := recorded(t, &release{version: "1"})
	const unstable = `"known":[{"verdict":"unstable","function":"_total","field":"result.signature","reason":"upstream"}]`
	const changed = `"known":[{"verdict":"changed","operation":"procedure_info","reason":"planned"}]`
	for _, c := range []struct {
		rules    string
		provider *release
		status   int
		counts   string
	}{
		{`"ignore":[{"field":"result.signature"}]`, &release{version: "1", alter: differentEachTime}, 0, ""},
		{`"ignore":[{"field":"result.signature","binary":"other"}]`, &release{version: "1", alter: newSignature("_total")}, 1, "1 drifted"},
		{unstable, &release{version: "1", alter: differentEachTime}, 0, "1 unstable"},
		{unstable, &release{version: "1", alter: newSignature("_total")}, 0, "1 unstable"},
		{unstable, &release{version: "1", alter: newSignature("_percent")}, 1, "1 drifted"},
		{strings.Replace(unstable, "signature", "name", 1), &release{version: "1", alter: differentEachTime}, 1, "1 unstable"},
		{changed, &release{version: "2", alter: newSignature("_total")}, 0, "1 changed"},
		{changed, &release{version: "1", alter: newSignature("_total")}, 1, "1 drifted"},
	} {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, rules.FileName), []byte("\ufeff{\"version\":1,\r\n"+c.rules+"}\r\n"), 0o600))
		expect(t, checked(t, dir, c.provider), c.status, c.counts)
	}
	for text, cause := range map[string]string{
		`{}`:                          `"version": 1`,
		`{"version":2,"new":[]}`:      "upgrade",
		`{"version":1,"ignored":[]}`:  "/ignored",
		`{"version":1,"ignore":[{}]}`: "ignore[0]: it needs a field",
		`{"version":1,"ignore":[{"field":"signature"}]}`:                              "must start with",
		`{"version":1,"ignore":[{"field":"result[2]"}]}`:                              "[] in place of",
		`{"version":1,"known":[{"verdict":"drifted","field":"result","reason":"x"}]}`: "verdict must be",
		`{"version":1,"known":[{"verdict":"changed","field":"result"}]}`:              "needs a reason",
		`{"version":1,"known":[{"verdict":"changed","reason":"x"}]}`:                  "needs a function",
	} {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, rules.FileName), []byte(text), 0o600))
		_, err := RulesFor(dir)
		mentions(t, err, cause)
	}
}

func TestBinariesAreFoundByDigest(t *testing.T) {
	t.Parallel()
	dir, place := recorded(t, &release{version: "1"}), t.TempDir()
	options := checkOptions(t, &release{version: "1"})
	options.Targets = []string{place}
	copyTo := func(fixture, path string) {
		testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testenv.Must(t, os.WriteFile(path, []byte(testenv.Content(t, testenv.Fixture(t, fixture))), 0o600))
	}
	copyTo("ledger-arm64-O2", filepath.Join(place, ledger))
	r, err := Check(t.Context(), dir, options)
	testenv.Must(t, err)
	if expect(t, r, 2, "1 error"); !strings.Contains(casesOf(r)[0].Reason, "The binary is missing") {
		t.Error(casesOf(r)[0].Reason)
	}
	copyTo(ledger, filepath.Join(place, "deep", "renamed"))
	r, err = Check(t.Context(), dir, options)
	testenv.Must(t, err)
	expect(t, r, 0, "")
}

func TestShardsOfACheckCoverEachQuestionOnce(t *testing.T) {
	t.Parallel()
	dir, options := recorded(t, &release{version: "1"}), checkOptions(t, &release{version: "1"})
	names := func(part Selection) (names []string) {
		options.Selection = part
		r, err := Check(t.Context(), dir, options)
		testenv.Must(t, err)
		for _, c := range casesOf(r) {
			names = append(names, c.Name)
		}
		return names
	}
	whole, parts := names(Selection{}), append(names(Selection{Shard: 1, Shards: 2}), names(Selection{Shard: 2, Shards: 2})...)
	slices.Sort(whole)
	if slices.Sort(parts); !slices.Equal(whole, parts) || len(slices.Compact(parts)) != len(whole) {
		t.Errorf("%d cases in all, and %d in the shards", len(whole), len(parts))
	}
	options.Selection = Selection{Function: regexp.MustCompile("no such function")}
	_, err := Check(t.Context(), dir, options)
	mentions(t, err, "no function matches")
}

// The recordings hold chains of edits, after which the same questions have other answers.
func TestEditedAnswersAreAskedAfterTheirEdits(t *testing.T) {
	t.Parallel()
	text := testenv.Content(t, testenv.Root(t, "testdata", "transcripts", ledger+".jsonl"))
	path := filepath.Join(t.TempDir(), "edits.jsonl")
	testenv.Must(t, os.WriteFile(path, []byte(text), 0o600))
	r := checked(t, path, replay.New(replay.Options{}))
	if expect(t, r, 0, ""); !slices.ContainsFunc(casesOf(r), func(c report.Case) bool { return strings.Contains(c.Name, "after edits") }) {
		t.Error("no edited answer was compared")
	}
}

func TestDamagedBaselineIsRefusedBeforeAnyAnalysis(t *testing.T) {
	t.Parallel()
	dir := recorded(t, &release{version: "1"})
	paths, _ := folder{dir: dir}.transcripts()
	text, whole := testenv.Content(t, paths[0]), recorded(t, &release{version: "1"})
	lines := slices.Collect(strings.Lines(text))
	for name, damaged := range map[string]string{
		"cut short":        text[:len(text)-20],
		"cut at a line":    strings.Join(lines[:len(lines)-1], ""),
		"lines are lost":   strings.Join(slices.Concat(lines[:10], lines[20:]), ""),
		"empty":            "",
		"a merge conflict": strings.Replace(text, "\n{\"ask\"", "\n<<<<<<< HEAD\n{\"ask\"", 1),
		"another profile":  strings.Replace(text, `"version":"1"`, `"version":"9"`, 1),
		"two answers":      text + strings.ReplaceAll(text, "_total", "_sum"),
	} {
		testenv.Must(t, os.WriteFile(paths[0], []byte(damaged), 0o600))
		provider := &release{version: "1"}
		if _, err := Check(t.Context(), dir, checkOptions(t, provider)); err == nil || !strings.Contains(err.Error(), paths[0]) || provider.analyses.Load() > 0 {
			t.Errorf("%s: check gave %v", name, err)
		}
		if _, err := Diff(t.Context(), dir, whole, DiffOptions{}); err == nil || !strings.Contains(err.Error(), paths[0]) {
			t.Errorf("%s: diff gave %v", name, err)
		}
	}
}

func TestDiffOfTheTwoSnapshotVectors(t *testing.T) {
	r, err := Diff(t.Context(), testenv.Shared(t, "vectors", "snapshot-6.5.0.json"), testenv.Shared(t, "vectors", "snapshot-6.7.0.json"), DiffOptions{})
	testenv.Must(t, err)
	expect(t, r, 0, "3 added")
	p := r.Profiles[0]
	if got := fmt.Sprintf("%.8s %.8s %d %s %s", p.Old, p.New, len(p.Moved), p.Moved[0].Field, p.Moved[1].Field); got != "966e6016 3fc72c9b 2 parameters.function_boundary_observations parameters.instruction_references" {
		t.Error(got)
	}
	if !slices.ContainsFunc(casesOf(r), func(c report.Case) bool {
		return c.Name == "analyze_function _percent_change" && c.Verdict == report.Same
	}) {
		t.Errorf("%+v", casesOf(r))
	}
}
