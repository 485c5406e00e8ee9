package ghidra

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
)

// canned is an engine with one reply. The tests in livetest use the real one.
type canned struct {
	reply string
	err   error
	asked []canon.Value
}

func (c *canned) ask(_ context.Context, _ string, parameters canon.Value) (canon.Value, error) {
	if c.asked = append(c.asked, parameters); c.err != nil {
		return nil, c.err
	}
	return canon.Parse([]byte(c.reply))
}

var cannedTarget = target.Target{Size: 4, Identity: target.Identity{SHA256: strings.Repeat("a", 64), Format: target.Raw, EntryPoint: "0x100"}}

func (c *canned) answer(operation, parameters string) (session.Answer, error) {
	p := profile.Profile{Parameters: canon.Value(`{"compiler_spec_id":"default","language_id":"ARM:LE:32:v7"}`)}
	return question{session.Request{Operation: operation, Parameters: canon.Value(parameters)}, c, nil, cannedTarget, p}.answer(context.Background())
}

func TestAnswerTellsNotesFromFixedProse(t *testing.T) {
	e := &canned{reply: `{"value":["0x1"],"limitations":["A terminal call."],"relationship_coverage":{"limited_directions":["callees"],"limitations":["A gap."]}}`}
	a, err := e.answer(ops.ProcedureCallees, `{}`)
	if err != nil {
		t.Fatal(err)
	}
	if want := slices.Concat(generalLimitations, []string{resolvedCallsOnly, result.NotePrefix + "A terminal call."}); !slices.Equal(a.Limitations, want) {
		t.Errorf("limitations = %q, want %q", a.Limitations, want)
	}
	if a.Result.String() != `["0x1"]` || !a.Raw.Get("value").Equal(a.Result) || !a.Raw.Get("relationship_coverage").Equal(a.Coverage) {
		t.Errorf("result %s and coverage %s are not the members of %s", a.Result, a.Coverage, a.Raw)
	}
	if a.Coverage.Get("status").Text() != result.CoveragePartial || a.Coverage.Get("limitations").String() != `["Observed: A gap."]` {
		t.Errorf("coverage = %s", a.Coverage)
	}
}

func TestAnswerKeepsANullValue(t *testing.T) {
	a, err := (&canned{reply: `{"value":null,"limitations":[]}`}).answer(ops.ProcedurePseudoCode, `{}`)
	if err != nil || a.Result.String() != "null" || a.Raw.String() != `{"limitations":[],"value":null}` {
		t.Errorf("got %s in %s, error %v", a.Result, a.Raw, err)
	}
}

func TestAnswerWordsRefusals(t *testing.T) {
	for _, c := range []struct {
		refusal refusal
		code    fault.Code
		want    string
	}{
		{refusal{Code: "not_found", Data: canon.Value(`{"known":["_grade","main"],"query":"grad","subject":"function"}`)}, fault.InvalidRequest, `Nearest: "_grade"`},
		{refusal{Code: "ambiguous", Data: canon.Value(`{"candidates":[{"address":"0x1","name":"A::f"},{"address":"0x2","name":"B::f"}],"query":"f"}`)}, fault.InvalidRequest, `"B::f" at 0x2`},
		{refusal{Code: "invalid_request", Message: "100%d wrong"}, fault.InvalidRequest, "100%d wrong"},
		{refusal{Code: "resource_constraint", Message: "no stack"}, fault.ResourceConstraint, "no stack"},
		{refusal{Code: "execution_failure", Message: "it broke"}, fault.ExecutionFailure, "it broke"},
		{refusal{Code: "undecompilable", Message: "too deep"}, fault.ExecutionFailure, "too deep"},
	} {
		_, err := (&canned{err: &c.refusal}).answer(ops.AnalyzeFunction, `{}`)
		if !fault.Is(err, c.code) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v, want %s with %q", c.refusal.Code, err, c.code, c.want)
		}
		accident := c.refusal.Code == "execution_failure" || c.refusal.Code == "resource_constraint"
		if evidence.Repeatable(err) == accident {
			t.Errorf("%s would be recorded as an answer: %v", c.refusal.Code, accident)
		}
	}
}

func TestAnswerRefusesAWrongCursorWithoutGhidra(t *testing.T) {
	e := &canned{}
	if _, err := e.answer(ops.SearchBytes, `{"cursor":"00@0x1","pattern":"c3"}`); !fault.Is(err, fault.InvalidRequest) || len(e.asked) > 0 {
		t.Errorf("got %v after %d questions", err, len(e.asked))
	}
}

func TestAnswerResumesAByteSearchAtItsCursor(t *testing.T) {
	e := &canned{reply: `{"matches":[],"next":"0x42"}`}
	first, err := e.answer(ops.SearchBytes, `{"pattern":"c3 ??"}`)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := e.answer(ops.SearchBytes, `{"cursor":`+first.Result.Get("next_cursor").String()+`,"pattern":"c3 ??"}`); err != nil {
		t.Fatal(err)
	}
	if got := e.asked[1]; got.Get("resume").Text() != "0x42" || got.Get("bytes").Text() != "c300" || got.Get("mask").Text() != "ff00" {
		t.Errorf("the bridge was asked %s", got)
	}
}

func TestAnswerVerifiesARawImage(t *testing.T) {
	right := `{"language_id":"ARM:LE:32:v7","compiler_spec_id":"default","entry_points":["0x100"],"relocations":[],"source_files":[{"original_sha256":"SUM"}],
		"mappings":[{"start":"0x0","length":256},{"start":"0x100","length":4,"file_offset":0,"sha256":"SUM"}]}`
	for _, c := range []struct{ from, to, status string }{
		{"", "", "verified"},
		{":v7", ":v8", "mismatch"},
		{`"default"`, `"gcc"`, "mismatch"},
		{`["0x100"]`, `[]`, "mismatch"},
		{`"relocations":[]`, `"relocations":[{}]`, "mismatch"},
		{`"original_sha256":"SUM"`, `"original_sha256":"0"`, "mismatch"},
		{`"sha256":"SUM"`, `"sha256":"0"`, "mismatch"},
		{`"start":"0x100"`, `"start":"0x104"`, "mismatch"},
	} {
		e := &canned{reply: strings.ReplaceAll(strings.Replace(right, c.from, c.to, 1), "SUM", cannedTarget.SHA256)}
		if a, err := e.answer(ops.InspectLoadImage, `{}`); err != nil || a.Result.Get("status").Text() != c.status {
			t.Errorf("with %s: got %s, error %v; want %s", c.to, a.Result.Get("status"), err, c.status)
		}
	}
}
