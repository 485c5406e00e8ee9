package session_test

import (
	"context"
	"fmt"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/provider/builtin"
)

func ExampleSession() {
	ctx := context.Background()
	s := session.New(session.Config{Providers: []session.Registration{{ID: builtin.ID, Provider: builtin.New()}}})
	defer s.Close(ctx)
	if _, err := s.Open(ctx, session.OpenRequest{Path: "../../fixtures/ledger-arm64-O1"}); err != nil {
		fmt.Println(err)
		return
	}
	request := session.Request{Operation: ops.ProcedureAddress, Parameters: canon.MustMarshal(ops.FunctionParams{Procedure: "_grade"})}
	for range 2 {
		record, err := s.Execute(ctx, request)
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(record.Result.Text(), "replayed:", record.Replayed)
	}
	// Output:
	// 0x100000650 replayed: false
	// 0x100000650 replayed: true
}
