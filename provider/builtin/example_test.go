package builtin_test

import (
	"context"
	"fmt"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/provider/builtin"
)

func Example() {
	ctx := context.Background()
	s := session.New(session.Config{Providers: []session.Registration{{ID: builtin.ID, Provider: builtin.New()}}})
	defer s.Close(ctx)
	if _, err := s.Open(ctx, session.OpenRequest{Path: "../../fixtures/ledger-arm64-O1"}); err != nil {
		panic(err)
	}
	record, err := s.Execute(ctx, session.Request{Operation: ops.AnalyzeFunction, Parameters: canon.MustMarshal(ops.FunctionParams{Procedure: "_percent_change"})})
	if err != nil {
		panic(err)
	}
	var dossier result.Dossier
	if err := record.Result.Decode(&dossier); err != nil {
		panic(err)
	}
	for _, caller := range dossier.Callers {
		fmt.Println(caller.Name, "calls", dossier.Procedure.Name)
	}
	// Output: _main calls _percent_change
}
