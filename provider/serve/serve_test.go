package serve

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
)

type engine struct{ document string }

func documents(_ context.Context, e engine, _ ops.NoParams) ([]string, error) {
	return []string{e.document}, nil
}

func rename(_ context.Context, _ engine, _ ops.SetNameParams) (bool, error) { return true, nil }

func assembly(_ context.Context, _ engine, p ops.ProcedureParams) (session.Answer, error) {
	return session.Answer{Result: canon.Quote(p.Procedure + " in " + p.Document), Limitations: []string{"own"}}, nil
}

var handlers = Handlers[engine]{
	Result(ops.ListDocumentsOp, documents),
	Result(ops.SetAddressNameOp, rename),
	Answer(ops.ProcedureAssemblyOp, assembly, "fixed"),
	Refuse[engine](ops.AnnotateFunctionOp, "it keeps no comments."),
}

func TestTraitsFollowFromTheRows(t *testing.T) {
	got := canon.MustMarshal(handlers.Traits(ops.LaunchesProcess).Operations).String()
	const want = `{"annotate_native_function":{"effects":["mutates_artifact","launches_process"],"unavailable":"it keeps no comments."},` +
		`"list_documents":{"effects":["launches_process"]},` +
		`"procedure_assembly":{"cache_policy":"snapshot","effects":["launches_process"],"limitations":["fixed"]},` +
		`"set_address_name":{"effects":["mutates_artifact","launches_process"]}}`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestCall(t *testing.T) {
	call := func(operation string, parameters canon.Value) (session.Answer, error) {
		return handlers.Call(t.Context(), "test", engine{"a.out"}, session.Request{Operation: operation, Parameters: parameters})
	}
	if a, err := call(ops.ListDocuments, nil); err != nil || a.Result.String() != `["a.out"]` || !a.Raw.Equal(a.Result) {
		t.Errorf("a typed result gives %+v, %v", a, err)
	}
	a, err := call(ops.ProcedureAssembly, canon.Value(`{"document":"d","procedure":"f"}`))
	if err != nil || a.Result.Text() != "f in d" || !slices.Equal(a.Limitations, []string{"fixed", "own"}) {
		t.Errorf("a whole answer gives %+v, %v", a, err)
	}
	if _, err := call(ops.ProcedureAssembly, canon.Value(`{"procedure":1}`)); !fault.Is(err, fault.InvalidRequest) {
		t.Errorf("a parameter of the wrong type gives %v", err)
	}
	for operation, reason := range map[string]string{ops.AnnotateFunction: "it keeps no comments.", ops.Xrefs: "it lacks the operation."} {
		if _, err := call(operation, nil); !fault.Is(err, fault.CapabilityUnavailable) || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s gives %v", operation, err)
		}
	}
}
