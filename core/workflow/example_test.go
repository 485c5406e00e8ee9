package workflow_test

import (
	"context"
	"fmt"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/provider/builtin"
)

// The functions that use some text are found in one request.
func ExampleTrace() {
	ctx := context.Background()
	s := session.New(session.Config{Providers: []session.Registration{{ID: builtin.ID, Provider: builtin.New()}}})
	defer s.Close(ctx)
	if _, err := s.Open(ctx, session.OpenRequest{Path: "../../fixtures/ledger-arm64-O1"}); err != nil {
		panic(err)
	}
	record, err := s.Execute(ctx, session.Request{Operation: ops.TraceFeature, Parameters: canon.MustMarshal(ops.TraceParams{Query: "total: "})})
	if err != nil {
		panic(err)
	}
	var trace workflow.Trace
	if err := record.Result.Decode(&trace); err != nil {
		panic(err)
	}
	for _, reference := range trace.References {
		fmt.Printf("%q is used in %s\n", trace.Matches[0].Value, reference.Containing.Procedure.Name)
	}
	// Output: "total: %d\n" is used in _main
}
