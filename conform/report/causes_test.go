package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/plumbing/linediff"
)

func inField(field string, about ...string) Difference {
	return Difference{Path: "$." + field, Field: field, Kind: Observation, Old: canon.Value("1"), New: canon.Value("2"), About: about}
}

func inPseudocode(before, after string) Difference {
	return Difference{Path: "$.result.pseudocode", Field: "result.pseudocode", Kind: Observation, Lines: linediff.Hunks(before, after)}
}

func body(start, end string) []result.Range { return []result.Range{{Start: start, End: end}} }

// upgraded returns a report with one function for each kind of change, and text in every name.
func upgraded(text string) *Report {
	b := &Binary{Name: "app" + text, OldFunctions: 12, NewFunctions: 12}
	var functions []Function
	add := func(f Function, verdict Verdict, differences ...Difference) {
		f.Name += text
		b.Add(Case{Group: b.Name, Name: ops.AnalyzeFunction + " " + f.Name, Operation: ops.AnalyzeFunction, Function: f.Address, FunctionName: f.Name, Verdict: verdict, Differences: differences})
		functions = append(functions, f)
	}
	parent := result.ProcedureRef{Address: "0x10", Name: "parent" + text}
	renumbering := inField("result.native_value_flow.operations[].id")
	renumbering.Kind = Renumbering
	add(Function{Address: "0x10", Name: "parent", OldBody: body("0x10", "0x1f"), NewBody: body("0x10", "0x2f")}, Changed,
		inField("result.procedure.body.total_bytes", "0x10"), inPseudocode("{\n  return 1;\n}", "{\n  return 2;\n}"))
	add(Function{Address: "0x20", Name: "fragment", OldBody: body("0x20", "0x2f"), Fate: Merged, Holder: parent}, Changed)
	add(Function{Address: "0x30", Name: "lost", OldBody: body("0x30", "0x3f"), Fate: Vanished}, Missing)
	add(Function{Address: "0x40", Name: "tail", NewBody: body("0x40", "0x4f"), Fate: Split, Holder: result.ProcedureRef{Address: "0x38", Name: "head"}}, Added)
	add(Function{Address: "0x50", Name: "found", NewBody: body("0x50", "0x5f"), Fate: Appeared}, Added)
	add(Function{Address: "0x60", Name: "memcpy", OldName: "FUN_60"}, Changed, inField("result.procedure.name", "0x60"))
	add(Function{Address: "0x70", Name: "callee"}, Changed, inField("result.callers[].body.total_bytes", "0x10"), inField("result.incoming_references[]", "0x24"))
	add(Function{Address: "0x80", Name: "caller"}, Changed, inField("result.callees[].name", "0x60"))
	add(Function{Address: "0x90", Name: "shuffled"}, Changed, renumbering, inField("result.callers[].name", "0x60"))
	add(Function{Address: "0xa0", Name: "referenced"}, Changed, inField("result.incoming_references[]", "0x14", "0x999"))
	add(Function{Address: "0xb0", Name: "steady"}, Same)
	add(Function{Address: "0xc0", Name: "reworded"}, Reworded, Difference{Path: "$.limitations[0]", Field: "limitations[]", Kind: Prose, New: canon.Quote(text)})
	for _, c := range []Case{
		{Name: ops.ListProcedures, Verdict: Changed, Differences: []Difference{inField("result[]", "0x20", "0x30", "0x40", "0x50")}},
		{Name: ops.ListStrings, Verdict: Changed, Differences: []Difference{inField("result[].value", "0x900")}},
		{Name: "search " + text, Verdict: Skipped, Reason: "it cannot search" + text},
		{Name: "search again", Verdict: Skipped, Reason: "it cannot search" + text},
	} {
		c.Group = b.Name
		b.Add(c)
	}
	b.Finish(functions)
	return &Report{Command: "check", Subject: "baseline", Binaries: []*Binary{b}}
}

func TestFormsLeadWithFunctions(t *testing.T) {
	for _, form := range []string{"text", "all", "junit", "markdown"} {
		goldie.New(t).Assert(t, "functions-"+form, []byte(written(t, upgraded(""), form)))
	}
}

func TestPseudocodeThatOnlyShowsANewNameIsAConsequence(t *testing.T) {
	for after, want := range map[string]Change{
		"{\n  a_longer_name(x,\n    \"FUN_60\");\n}":   Consequence,
		"{\n  a_longer_name(y, \"FUN_60\");\n}":        Pseudocode,
		"{\n  another_name(x, \"FUN_60\");\n}":         Pseudocode,
		"{\n  a_longer_name(x, \"a_longer_name\");\n}": Pseudocode,
	} {
		b := &Binary{}
		b.Add(Case{Function: "0x10", Verdict: Changed, Differences: []Difference{inPseudocode("{\n  FUN_60(x, \"FUN_60\");\n}", after)}})
		b.Add(Case{Function: "0x60", Verdict: Changed, Differences: []Difference{inPseudocode("void FUN_60(void)\n", "void a_longer_name(void)\n")}})
		b.Finish([]Function{{Address: "0x10"}, {Address: "0x60", Name: "a_longer_name", OldName: "FUN_60"}})
		if a := accountFor(b, 0); fmt.Sprint(a.Functions[0].Changes, a.Functions[1].Changes) != fmt.Sprint([]Change{want}, []Change{Renamed}) {
			t.Errorf("%q: the caller has %v, and the callee %v", after, a.Functions[0].Changes, a.Functions[1].Changes)
		}
	}
}

// Folding must not hide a failure from a CI server, whichever of a cause and its consequence a rule excuses.
func TestJUnitFailsExactlyWhenTheRunDoes(t *testing.T) {
	for _, cause := range []string{"", "planned"} {
		for _, consequence := range []string{"", "planned"} {
			for _, function := range []string{"", "0x20"} {
				b := &Binary{}
				b.Add(Case{Function: "0x10", Verdict: Changed, Known: cause, Differences: []Difference{inField("result.signature")}})
				b.Add(Case{Function: function, Verdict: Changed, Known: consequence, Differences: []Difference{inField("result[]", "0x10")}})
				b.Finish([]Function{{Address: "0x10"}, {Address: "0x20"}})
				r := &Report{Binaries: []*Binary{b}}
				if junit := written(t, r, "junit"); strings.Count(junit, "<failure") != r.Status() {
					t.Errorf("the status is %d, but:\n%s", r.Status(), junit)
				}
			}
		}
	}
}

func TestManyChangedFunctionsFitOneScreen(t *testing.T) {
	b, functions := &Binary{Name: "app"}, []Function(nil)
	for i := range 5000 {
		f := Function{Address: result.FormatAddress(uint64(i)), Name: fmt.Sprint("function_", i)}
		b.Add(Case{Function: f.Address, Verdict: Changed, Differences: []Difference{inPseudocode(f.Name, strings.Repeat("line\n", 1+i%40))}})
		functions = append(functions, f)
	}
	b.Finish(functions)
	r := &Report{Binaries: []*Binary{b}, Notes: []string{"One.", "Two."}}
	if text := written(t, r, "text"); strings.Count(text, "\n") > screenLines || !strings.HasPrefix(text, "app: 5000 functions changed\n") {
		t.Error(text)
	}
	if all := written(t, r, "all"); strings.Count(all, "\n    -function_") != len(functions) {
		t.Error("--all leaves out a difference")
	}
}

func TestJSONReadsBack(t *testing.T) {
	r := upgraded("\u202e é")
	r.Shard, r.Notes = &Shard{Index: 1, Count: 2, Plan: "plan"}, []string{"A note."}
	text := written(t, r, "json")
	back, err := ReadJSON(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	for form := range writers {
		if written(t, back, form) != written(t, r, form) {
			t.Errorf("the %s form differs", form)
		}
	}
	for damaged, cause := range map[string]string{
		text[:len(text)/2]: "EOF",
		text + text:        "after top-level value",
		`{}`:               "lacks the version",
		strings.Replace(text, `"version": 1`, `"version": 2`, 1):           "upgrade rea-conform",
		strings.Replace(text, `"same": 1`, `"same": 2`, 1):                 "its summary says",
		strings.Replace(text, `"verdict": "same"`, `"verdict": "fine"`, 1): "not a verdict",
	} {
		if _, err := ReadJSON(strings.NewReader(damaged)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("the error does not say %q: %v", cause, err)
		}
	}
}
