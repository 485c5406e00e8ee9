package truth_test

import (
	"bytes"
	"context"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/harness/truth"
	"github.com/rea-conform/rea/provider/builtin"
	"github.com/rea-conform/rea/testdata/scripts"
)

// defect alters a sound provider's answer.
type defect func(request session.Request, answer *session.Answer) error

// judged gives the verdict on the built-in provider with a defect in some operations.
func judged(t *testing.T, spoil defect, operations ...string) (truth.Verdict, error) {
	t.Helper()
	path, facts, err := truth.WriteSample("11-clang-elf-x86_64-O2-cxx-lib-hardened-stripped", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	ask, closeSession, err := truth.Open(t.Context(), builtin.New(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = closeSession() }() // the built-in provider holds only memory
	return truth.Judge(t.Context(), func(ctx context.Context, request session.Request) (session.Answer, error) {
		answer, err := ask(ctx, request)
		if err == nil && slices.Contains(operations, request.Operation) {
			err = spoil(request, &answer)
		}
		return answer, err
	}, facts)
}

// edits changes the list that is the result, or that is the named member of it.
func edits(member string, change func(rows []canon.Value) []canon.Value) defect {
	return func(_ session.Request, a *session.Answer) error {
		if member == "" {
			a.Result = canon.Join(canon.Array[canon.Value](change(a.Result.Elements())))
		} else {
			a.Result = a.Result.With(member, canon.Join(canon.Array[canon.Value](change(a.Result.Get(member).Elements()))))
		}
		return nil
	}
}

// dropsOne loses a single row in the whole run, so that recall alone would not tell.
func dropsOne(member string) defect {
	dropped := false
	return func(request session.Request, a *session.Answer) error {
		if a.Coverage.Get("status").Text() == result.CoveragePartial && member == "" {
			return nil
		}
		return edits(member, func(rows []canon.Value) []canon.Value {
			if len(rows) == 0 || dropped {
				return rows
			}
			dropped = true
			return rows[1:]
		})(request, a)
	}
}

// repeats adds the first row that it ever saw to every list.
func repeats(member string) defect {
	var first []canon.Value
	return edits(member, func(rows []canon.Value) []canon.Value {
		if first == nil && len(rows) > 0 {
			first = rows[:1]
		}
		return slices.Concat(rows, first)
	})
}

func sets(list, member, value string) defect {
	return edits(list, func(rows []canon.Value) []canon.Value {
		for i := range rows {
			rows[i] = rows[i].With(member, canon.Value(value))
		}
		return rows
	})
}

func rewrites(old, new string) defect {
	return func(_ session.Request, a *session.Answer) error {
		a.Result = bytes.ReplaceAll(a.Result, []byte(old), []byte(new))
		return nil
	}
}

// doubts calls every answer partial at the places, having emptied it or not.
func doubts(places string, empty bool) defect {
	return func(_ session.Request, a *session.Answer) error {
		a.Coverage = canon.MustMarshal(result.Coverage{Status: result.CoveragePartial, Limitations: []string{"Observed: calls may be missing at " + places}})
		if empty {
			a.Result = canon.Value("[]")
		}
		return nil
	}
}

func everywhere() string {
	var places []string
	for address := uint64(0x100000); address < 0x105000; address += 16 {
		places = append(places, result.FormatAddress(address))
	}
	return strings.Join(places, ", ")
}

// emptiesStubs drops each lone callee, which is all that a stub has.
var emptiesStubs = edits("", func(rows []canon.Value) []canon.Value {
	if len(rows) == 1 {
		return nil
	}
	return rows
})

func givesUp() defect {
	asked := 0
	return func(session.Request, *session.Answer) error {
		if asked++; asked > 1 {
			return fault.New(fault.CapabilityUnavailable, "Not this one.")
		}
		return nil
	}
}

func TestJudgeFailsWrongProviders(t *testing.T) {
	if sound, err := judged(t, nil); err != nil || sound.Err() != nil {
		t.Fatalf("the provider fails with no defect added: %v, %v", err, sound.Err())
	}
	for _, c := range []struct {
		operation string
		defect    defect
		complaint string
	}{
		{ops.ProcedureCallers, dropsOne(""), "silently lacks a call"},
		{ops.ProcedureCallees, dropsOne(""), "silently lacks a call"},
		{ops.TraceFeature, dropsOne("references"), "silently lacks a use"},
		{ops.AnalyzeFunction, dropsOne("referenced_strings"), "silently lacks a use"},
		{ops.ListImports, dropsOne(""), "silently lacks a row"},
		{ops.ListExports, dropsOne(""), "silently lacks a row"},

		{ops.ProcedureCallers, repeats(""), "false caller"},
		{ops.ProcedureCallees, repeats(""), "false callee"},
		{ops.TraceFeature, repeats("references"), "false user"},
		{ops.AnalyzeFunction, repeats("referenced_strings"), "false string"},
		{ops.TraceFeature, sets("references", "text", `"other"`), "wrong text"},
		{ops.ListImports, repeats(""), "a row twice"},
		{ops.ListImports, rewrites(`"puts"`, `"gets"`), "false row"},
		{ops.ListImports, sets("", "library", `"libz.so.1"`), "wrong library"},
		{ops.ListImports, sets("", "caller_count", "0"), "wrong caller_count"},
		{ops.ListExports, sets("", "address", `"0x10"`), "wrong address"},
		{ops.ListExports, sets("", "kind", `"data"`), "wrong kind"},

		{ops.ProcedureCallees, emptiesStubs, "gives a stub no edge"},
		{ops.ProcedureCallers, doubts("0x10", true), "silently lacks a call"},
		{ops.ProcedureCallers, func(_ session.Request, a *session.Answer) error { a.Coverage = nil; return nil }, "silently lacks a call (pointer)"},
		{ops.ProcedureCallers, givesUp(), "is refused"},
	} {
		verdict, err := judged(t, c.defect, c.operation)
		if err != nil {
			t.Fatal(err)
		}
		if err := verdict.Err(); err == nil || !strings.Contains(err.Error(), c.complaint) {
			t.Errorf("a defect in %s gave %v, want %q", c.operation, err, c.complaint)
		}
	}
}

func TestAlwaysPartialBreaksNoRuleAndFails(t *testing.T) {
	for empty, complaint := range map[bool]string{true: "recall of direct calls: 0 of", false: "answers that say complete: 0 of"} {
		verdict, err := judged(t, doubts(everywhere(), empty), ops.ProcedureCallers, ops.ProcedureCallees)
		if err != nil {
			t.Fatal(err)
		}
		if err := verdict.Err(); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got %v, want %q", err, complaint)
		}
		if i := slices.IndexFunc(verdict.Faults, func(f truth.Fault) bool { return strings.Contains(f.Kind, "silently") }); i >= 0 {
			t.Errorf("%v, though every answer said that it is partial there", verdict.Faults[i])
		}
	}
}

func TestALackingOperationIsNotJudged(t *testing.T) {
	lacks := func(request session.Request, _ *session.Answer) error {
		return fault.Unsupported("test", request.Operation, "it lacks the operation.")
	}
	texts := []string{ops.TraceFeature, ops.AnalyzeFunction}
	if verdict, err := judged(t, lacks, texts...); err != nil || verdict.Err() != nil || verdict.Texts.Whole != 0 || verdict.Calls.Whole == 0 {
		t.Errorf("got %v (%v, %v), want a pass on calls alone", verdict, err, verdict.Err())
	}
	if _, err := judged(t, lacks, append(texts, ops.ProcedureCallers, ops.ProcedureCallees, ops.ListImports, ops.ListExports)...); !truth.NotJudged(err) {
		t.Errorf("got %v, want no verdict on a provider that answers nothing", err)
	}
}

func TestEverySampleHasAScript(t *testing.T) {
	names, err := fs.Glob(scripts.FS, "truth-*")
	if err != nil {
		t.Fatal(err)
	}
	for _, sample := range truth.Samples() {
		if !slices.ContainsFunc(names, func(name string) bool {
			text, _ := fs.ReadFile(scripts.FS, name)
			return bytes.Contains(text, []byte("\ntruth "+sample+"\n"))
		}) {
			t.Errorf("no script judges %s", sample)
		}
	}
}
