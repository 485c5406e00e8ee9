package workflow

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/testenv"
)

// program is a call graph whose functions are named by their addresses.
type program struct {
	calls  map[string][]string
	broken map[string]error // by operation and procedure
}

func (p program) ask(_ context.Context, operation string, parameters canon.Value) (evidence.Answer, error) {
	name := parameters.Get("procedure").Text()
	if err := p.broken[operation+" "+name]; err != nil {
		return evidence.Answer{}, err
	}
	var value any
	status := result.CoverageComplete
	switch operation {
	case ops.ProcedureAddress:
		value = name
	case ops.ResolveContainingProcedure:
		value = result.Containment{}
	case ops.ProcedurePseudoCode:
		value = "code of " + name
	case ops.ProcedureCallees:
		if value = p.calls[name]; name == "indirect" {
			status = result.CoveragePartial
		}
	}
	return evidence.Answer{Result: canon.MustMarshal(value), Coverage: canon.MustMarshal(result.Coverage{Status: status})}, nil
}

func (p program) run(t *testing.T, operation, parameters string) (Outcome, error) {
	t.Helper()
	op, _ := ops.Find(operation)
	normalized, err := op.Normalize(canon.Value(parameters))
	if err != nil {
		t.Fatal(err)
	}
	return Run(t.Context(), op, normalized, Upstream{Profile: profile.New(profile.Provider{ID: "p"}, struct{}{}), Call: p.ask})
}

var cyclic = program{calls: map[string][]string{"a": {"b", "c"}, "b": {"a", "d"}, "c": {"d"}, "d": {"e"}, "x": {"indirect"}}}

func TestCallGraphVisitsEachFunctionOnce(t *testing.T) {
	outcome, err := cyclic.run(t, ops.GetCallGraph, `{"address":"a"}`)
	var got []string
	for depth, nodes := range outcome.Answer.Result.Get("graph").Members() {
		for _, node := range nodes.Elements() {
			got = append(got, depth+node.Get("address").Text())
		}
	}
	if err != nil || strings.Join(got, " ") != "0a 1b 1c 2d 3e" {
		t.Errorf("%v, %v", got, err)
	}
}

func TestCallPathSaysWhatItKnows(t *testing.T) {
	for parameters, want := range map[string]string{
		`{"goal":"e","start":"a"}`: "reached [a b d e] 5",
		`{"goal":"c","start":"a"}`: "reached [a c] 3",
		`{"goal":"a","start":"a"}`: "reached [a] 1",
		`{"goal":"a","start":"c"}`: "not_reached [] 3",
		`{"goal":"a","start":"x"}`: "unknown [] 2",
		`{"start":"d"}`:            "not_requested [] 2",
	} {
		outcome, err := cyclic.run(t, ops.TraceCallPath, parameters)
		var path CallPath
		if err == nil {
			err = outcome.Answer.Result.Decode(&path)
		}
		if got := fmt.Sprint(path.GoalStatus, " ", path.Path, " ", path.Traversal.NodesVisited); err != nil || got != want {
			t.Errorf("%s: %s, %v; want %s", parameters, got, err, want)
		}
	}
}

func TestBatchEmbedsOnlyAnItemsOwnFailure(t *testing.T) {
	for _, c := range []struct {
		step           string
		code           fault.Code
		cause          error
		fails, damaged bool
	}{
		{ops.ProcedureAddress, fault.InvalidRequest, nil, false, false},
		{ops.ProcedurePseudoCode, fault.ExecutionFailure, nil, false, false},
		{ops.ProcedurePseudoCode, fault.ExecutionFailure, io.ErrUnexpectedEOF, false, true},
		{ops.ProcedureAddress, fault.ExecutionFailure, nil, true, false},
		{ops.ProcedurePseudoCode, fault.ResourceConstraint, nil, true, false},
	} {
		failure := fault.New(c.code, "no")
		if c.cause != nil {
			failure = fault.New(c.code, "%w", c.cause)
		}
		p := program{broken: map[string]error{c.step + " b": failure}}
		outcome, err := p.run(t, ops.BatchDecompile, `{"addresses":["a","b","c"]}`)
		if (err != nil) != c.fails || outcome.Answer.Damaged() != c.damaged {
			t.Errorf("%+v: limitations %q, %v", c, outcome.Answer.Limitations, err)
		}
		if items := outcome.Answer.Result.Get("items").Elements(); err == nil &&
			(items[1].Get("error", "code").Text() != string(c.code) || items[2].Get("pseudocode").Text() != "code of c") {
			t.Errorf("%+v: %s", c, outcome.Answer.Result)
		}
	}
}

func TestOverviewProfileIsTheCapturedOne(t *testing.T) {
	captured := testenv.ReadJSON(t, testenv.Shared(t, "capture", "05-analyze-arm64-O1.json")).Get("analysis_profile")
	upstream, err := profile.Parse(captured.Get("parameters", "upstream_analysis_profile"))
	op, _ := ops.Find(ops.BinaryOverview)
	if got := canon.MustMarshal(Profile(op, upstream)); err != nil || !got.Equal(captured) {
		t.Errorf("%s, %v", got, err)
	}
}

func dossierRecord(provider, sha256 string, change func(*result.Dossier)) *evidence.Record {
	yes := result.Availability{Available: true}
	d := result.Dossier{
		Procedure: result.DossierProcedure{Identity: result.Identity{Address: "0x10", Name: "f"}}, Pseudocode: "a\nb\nc",
		BasicBlocks:       []result.BasicBlock{{Start: "0x10", End: "0x14"}},
		FacetAvailability: result.FacetAvailability{Pseudocode: yes, Assembly: yes, Comments: yes, Callers: yes, Callees: yes, References: yes, StringsNames: yes, CFG: yes},
	}
	change(&d)
	return evidence.Seal(evidence.Record{
		Operation: ops.AnalyzeFunction, Provider: profile.Provider{ID: provider}, Subject: &evidence.Subject{Artifact: evidence.Artifact{Digest: evidence.Digest{SHA256: sha256}}},
		Answer: evidence.Answer{Result: canon.MustMarshal(d), Coverage: canon.Value(`{"status":"complete"}`)},
	})
}

func TestCompareFunctions(t *testing.T) {
	same := func(*result.Dossier) {}
	for want, c := range map[string]struct {
		provider    string
		left, right func(*result.Dossier)
	}{
		"unchanged matched": {"p", same, func(d *result.Dossier) {
			d.Procedure.Address, d.BasicBlocks = "0x50", []result.BasicBlock{{Start: "0x50", End: "0x54"}} // it only moved
		}},
		"changed matched pseudocode:changed&{2 1 3}":             {"p", same, func(d *result.Dossier) { d.Pseudocode = "a\nB\nc\nd" }},
		"changed mismatched identity:changed":                    {"p", same, func(d *result.Dossier) { d.Procedure.Name = "g" }},
		"changed matched calls:changed":                          {"p", same, func(d *result.Dossier) { d.Callees = []result.Identity{{Name: "g"}} }},
		"unknown matched cfg:unknown":                            {"p", same, func(d *result.Dossier) { d.FacetAvailability.CFG.Available = false }},
		"unknown matched pseudocode:unknown assembly:unknown":    {"q", same, same},
		"unknown matched references:unknown":                     {"p", addUnnamedEdge, addUnnamedEdge},
		"unchanged ambiguous":                                    {"p", nameByAddress, nameByAddress},
		"changed matched pseudocode:changed&{1 3 2} cfg:unknown": {"p", same, func(d *result.Dossier) { d.Pseudocode, d.FacetAvailability.CFG.Available = "z", false }},
	} {
		r, err := CompareFunctions(dossierRecord("p", "old", c.left), dossierRecord(c.provider, "new", c.right))
		var comparison Comparison
		if err != nil || r.Result.Decode(&comparison) != nil {
			t.Fatal(err)
		}
		got := comparison.Status + " " + comparison.Match.Status
		for _, d := range comparison.Changes {
			if got += " " + d.Name + ":" + d.Status; d.TextDelta != nil {
				got += fmt.Sprint(d.TextDelta)
			}
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func addUnnamedEdge(d *result.Dossier) { d.OutgoingReferences = []result.Edge{{}} }

func nameByAddress(d *result.Dossier) { d.Procedure.Name = "FUN_00000010" }

func TestFunctionIsUnchangedAgainstItself(t *testing.T) {
	partlySeen := dossierRecord("p", "file", func(d *result.Dossier) { d.FacetAvailability.Pseudocode.Available = false })
	r, err := CompareFunctions(partlySeen, partlySeen)
	if err != nil || r.Result.Get("status").Text() != Unchanged {
		t.Errorf("%s, %v", r.Result, err)
	}
}
