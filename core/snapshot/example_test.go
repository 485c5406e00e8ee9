package snapshot_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin"
)

// One session saves its answers, and another gives them without the binary and without a provider.
func Example() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "ledger.json")
	question := session.Request{Operation: ops.ProcedureAddress, Parameters: canon.MustMarshal(ops.FunctionParams{Procedure: "_grade"})}

	first := session.New(session.Config{Providers: []session.Registration{{ID: builtin.ID, Provider: builtin.New()}}})
	if _, err := first.Open(ctx, session.OpenRequest{Path: "../../fixtures/ledger-arm64-O1"}); err != nil {
		panic(err)
	}
	if _, err := first.Execute(ctx, question); err != nil {
		panic(err)
	}
	if _, err := first.CloseWithSnapshot(ctx, "", path, false); err != nil {
		panic(err)
	}

	saved, err := snapshot.Read(path)
	if err != nil {
		panic(err)
	}
	second := session.New(session.Config{})
	defer second.Close(ctx)
	if _, err := second.Open(ctx, session.OpenRequest{Path: target.DigestPrefix + saved.Target().SHA256, Snapshot: saved}); err != nil {
		panic(err)
	}
	record, err := second.Execute(ctx, question)
	if err != nil {
		panic(err)
	}
	fmt.Println(len(saved.Entries()), "entry:", record.Result.Text())
	// Output: 1 entry: 0x100000650
}
