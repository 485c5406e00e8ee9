package replay_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/provider/replay"
)

// The built-in recordings give what Ghidra answered about the fixtures.
func Example() {
	ctx := context.Background()
	s := session.New(session.Config{Providers: []session.Registration{{ID: replay.ID, Provider: replay.New(replay.Options{})}}})
	defer s.Close(ctx)
	if _, err := s.Open(ctx, session.OpenRequest{Path: "../../fixtures/ledger-arm64-O1"}); err != nil {
		panic(err)
	}
	record, err := s.Execute(ctx, session.Request{Operation: ops.ProcedurePseudoCode, Parameters: canon.MustMarshal(ops.FunctionParams{Procedure: "_percent_change"})})
	if err != nil {
		panic(err)
	}
	fmt.Println(record.Provider.Name, "gave:")
	fmt.Println(strings.SplitN(strings.TrimSpace(record.Result.Text()), "\n", 2)[0])
	// Output:
	// Ghidra gave:
	// ulong _percent_change(ulong param_1,int param_2)
}
