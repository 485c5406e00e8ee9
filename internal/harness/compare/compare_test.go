package compare_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rea-conform/rea/conform/diff"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/harness/compare"
)

func parse(t *testing.T, text string) canon.Value {
	t.Helper()
	value, err := canon.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// brief lists differences as kind and path, marked - if removed, + if added and ~ if moved.
func brief(differences []diff.Difference) string {
	var parts []string
	for _, d := range differences {
		mark := ""
		switch {
		case d.Moved:
			mark = "~"
		case d.Old != nil && d.New == nil:
			mark = "-"
		case d.Old == nil && d.New != nil:
			mark = "+"
		}
		parts = append(parts, fmt.Sprintf("%s %s%s", d.Kind, mark, d.Path))
	}
	return strings.Join(parts, "; ")
}

func TestKindsAndAlignment(t *testing.T) {
	code := func(text string) string { return canon.Quote(text).String() }
	flow := func(first, second, opcode, temporary string) string {
		return fmt.Sprintf(`{"native_value_flow":{"def_use":[{"definition":"0x1#%[1]s","use":"0x2#%[2]s"}],"operations":[
			{"id":"0x1#%[1]s","opcode":"COPY","output":{"location":%[4]q}},{"id":"0x2#%[2]s","opcode":%[3]q}]}}`, first, second, opcode, temporary)
	}
	for name, c := range map[string]struct{ before, after, want string }{
		"a row in front shifts no other": {
			`[{"address":"0x2","value":"b"},{"address":"0x3","value":"c"}]`,
			`[{"address":"0x1","value":"a"},{"address":"0x2","value":"b"},{"address":"0x3","value":"C"}]`,
			"observation +$[0]; observation $[2].value",
		},
		"another row in the same place": {`[{"address":"0x1","value":"a"}]`, `[{"address":"0x2","value":"b"}]`, "observation -$[0]; observation +$[0]"},
		"order":                         {`["0x1","0x2"]`, `["0x2","0x1"]`, "observation ~$[1]"},
		"a key that is data":            {`{"0x1":true}`, `{"0x1":false}`, `observation $["0x1"]`},
		"fixed prose":                   {`{"limitations":["One.","Two."]}`, `{"limitations":["Two."]}`, "prose -$.limitations[0]"},
		"a note":                        {`{"limitations":["One."]}`, `{"limitations":["One.","Observed: it ends here."]}`, "observation +$.limitations[1]"},
		"a note in a new list":          {`{}`, `{"limitations":["Observed: it ends here."]}`, "observation +$.limitations[0]"},
		"an unmarked note":              {`{"limitations":[]}`, `{"limitations":["The call at 0x10 is terminal."]}`, "observation +$.limitations[0]"},
		"a composed note": {
			`{"limitations":["Ghidra (ghidra 1) xrefs: Observed: x."]}`, `{"limitations":["Ghidra (ghidra 2) xrefs: Observed: x."]}`, "prose $.limitations",
		},
		"a reason in words": {`{"reason":"It has no body."}`, `{"reason":"There is no body."}`, "prose $.reason"},
		"an enum reason":    {`{"reason":"not_in_procedure"}`, `{"reason":"outside_segments"}`, "observation $.reason"},
		"swapped variables": {
			code("  int iVar1;\n  long lVar2;\n  lVar2 = f(iVar1);\n  return iVar1;\n"),
			code("  long lVar1;\n  int iVar2;\n  lVar1 = f(iVar2);\n  return iVar2;\n"), "renumbering $",
		},
		"another variable is used": {code("iVar1 = iVar1 + iVar2;\n"), code("iVar1 = iVar2 + iVar2;\n"), "observation $"},
		"another type":             {code("iVar1 = 1;\n"), code("uVar1 = 1;\n"), "observation $"},
		"a name in a literal":      {code("puts(\"iVar1\");\n"), code("puts(\"iVar2\");\n"), "observation $"},
		"a string of the binary":   {`{"value":"envVar1"}`, `{"value":"envVar2"}`, "observation $.value"},
		"renumbered p-code": {
			flow("1", "2", "RETURN", "unique:0x10"), flow("5", "2", "RETURN", "unique:0x80"),
			"renumbering $.native_value_flow.def_use[0].definition; renumbering $.native_value_flow.operations[0].id; renumbering $.native_value_flow.operations[0].output.location",
		},
		"the operation behind an INDIRECT": {
			`{"native_value_flow":{"operations":[{"inputs":[{"constant_hex":"1"},{"constant_hex":"2"}],"opcode":"INDIRECT"}]}}`,
			`{"native_value_flow":{"operations":[{"inputs":[{"constant_hex":"2"},{"constant_hex":"6"}],"opcode":"INDIRECT"}]}}`,
			"observation $.native_value_flow.operations[0].inputs[0].constant_hex; renumbering $.native_value_flow.operations[0].inputs[1].constant_hex",
		},
		"other p-code": {
			flow("1", "2", "RETURN", "unique:0x10"), flow("1", "2", "CALL", "register:0x10"),
			"observation $.native_value_flow.operations[0].output.location; observation $.native_value_flow.operations[1].opcode",
		},
	} {
		if got := brief(compare.Values(parse(t, c.before), parse(t, c.after))); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestRawResultIsComparedWithoutRepeats(t *testing.T) {
	answer := func(value, raw string) evidence.Answer {
		return evidence.Answer{Result: parse(t, value), Raw: parse(t, raw)}
	}
	before := answer(`{"n":1}`, `{"value":{"n":1},"selection":1}`)
	for want, after := range map[string]evidence.Answer{
		"observation $.result.n":      answer(`{"n":2}`, `{"value":{"n":2},"selection":1}`),
		"observation $.raw.selection": answer(`{"n":1}`, `{"value":{"n":1},"selection":2}`),
		"observation $.raw.value.n":   answer(`{"n":1}`, `{"value":{"n":2},"selection":1}`),
	} {
		if got := brief(compare.Answers(before, after, nil)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	ignore := func(field string) bool { return field == "result.n" }
	if found := compare.Answers(before, answer(`{"n":2}`, `{"value":{"n":2},"selection":1}`), ignore); found != nil {
		t.Errorf("an ignored field gave %s", brief(found))
	}
}

func TestErrorsDifferByCodeNotByWording(t *testing.T) {
	before := fault.New(fault.InvalidRequest, "No such function.")
	if found := compare.Errors(before, fault.New(fault.InvalidRequest, "Unknown.").Remedy("Retry."), nil); found == nil || compare.Observed(found) {
		t.Errorf("a new wording gave %s", brief(found))
	}
	if found := compare.Errors(before, fault.New(fault.ExecutionFailure, "No such function."), nil); !compare.Observed(found) {
		t.Errorf("a new code gave %s", brief(found))
	}
}

func TestDifferencesPastTheListedOnesAreCounted(t *testing.T) {
	const n = 50_000
	before, after := make([]int, n), make([]int, n)
	for i := range n {
		before[i], after[i] = i, -1-i
	}
	found := compare.Values(canon.MustMarshal(before), canon.MustMarshal(after))
	if more := found[len(found)-1].More; len(found) > 20 || len(found)+more != n {
		t.Errorf("%d are listed and %d counted", len(found), more)
	}
}
