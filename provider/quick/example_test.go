package quick_test

import (
	"context"
	"fmt"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/provider/ghidra"
	"github.com/rea-conform/rea/provider/quick"
)

// This example starts Ghidra's decompiler.
func Example() {
	ctx := context.Background()
	s := session.New(session.Config{Providers: []session.Registration{{ID: quick.ID, Provider: quick.New(ghidra.New(ghidra.Options{}))}}})
	defer s.Close(ctx)
	if _, err := s.Open(ctx, session.OpenRequest{Path: "/bin/bash", ProviderID: quick.ID}); err != nil {
		panic(err)
	}
	record, err := s.Execute(ctx, session.Request{Operation: ops.ProcedurePseudoCode, Parameters: canon.MustMarshal(ops.FunctionParams{Procedure: "main"})})
	if err != nil {
		panic(err)
	}
	fmt.Println(record.Result.Text())
}
