package workflow

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/plumbing/progress"
)

// searchThree searches a program whose second function cannot be decompiled, perhaps because the engine has died.
func searchThree(ctx context.Context, engineDies bool) (Outcome, error) {
	call := func(_ context.Context, operation string, parameters canon.Value) (evidence.Answer, error) {
		switch procedure := parameters.Get("procedure"); {
		case operation == ops.ListProcedures:
			rows := []result.ProcedureRow{{Address: "0x10", Value: "first"}, {Address: "0x20", Value: "tangled"}, {Address: "0x30", Value: "last"}}
			return evidence.Answer{Result: canon.MustMarshal(rows)}, nil
		case procedure.Text() == "0x20" && engineDies:
			return evidence.Answer{}, fault.New(fault.ExecutionFailure, "The engine ended: %w.", errors.New("killed"))
		case operation == ops.ProcedureAddress:
			return evidence.Answer{Result: procedure}, nil
		case procedure.Text() == "0x20":
			return evidence.Answer{}, fault.New(fault.ExecutionFailure, "The decompiler gave up.")
		}
		return evidence.Answer{Result: canon.Quote("{\n  return key;\n}\n"), Limitations: []string{result.NotePrefix + "a warning."}}, nil
	}
	op, _ := ops.Find(ops.SearchPseudocode)
	parameters, err := op.Normalize(canon.Value(`{"pattern":"KEY"}`))
	if err != nil {
		return Outcome{}, err
	}
	return Run(ctx, op, parameters, Upstream{Call: call})
}

func TestSearchSaysWhichFunctionsItCouldNotRead(t *testing.T) {
	var last string
	outcome, err := searchThree(progress.With(t.Context(), func(_, text string) { last = text }), false)
	var matches []CodeMatch
	if err := errors.Join(err, outcome.Answer.Result.Decode(&matches)); err != nil {
		t.Fatal(err)
	}
	if len(matches) != 2 || matches[1].Name != "last" || matches[1].Line != 2 || last != "3 of 3 functions" {
		t.Errorf("got %+v, with the progress %q", matches, last)
	}
	notes := slices.DeleteFunc(outcome.Answer.Limitations, func(text string) bool { return !strings.Contains(text, result.NotePrefix) })
	if len(notes) != 1 || !strings.HasSuffix(notes[0], "The function tangled at 0x20 was not searched: The decompiler gave up.") {
		t.Errorf("got the notes %q", notes)
	}
	if _, err := searchThree(t.Context(), true); !fault.Is(err, fault.ExecutionFailure) {
		t.Errorf("a dead engine gave %v", err)
	}
}
