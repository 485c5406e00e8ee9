package ghidra_test

import (
	"context"
	"fmt"
	"os"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/provider/ghidra"
)

// This example starts Ghidra, and keeps its analysis in the user's cache folder.
func Example() {
	cache, err := store.Open(os.Getenv, nil)
	if err != nil {
		panic(err)
	}
	ctx := context.Background()
	s := session.New(session.Config{
		Store:     cache.Answers(),
		Providers: []session.Registration{{ID: ghidra.ID, Provider: ghidra.New(ghidra.Options{Store: cache})}},
	})
	defer s.Close(ctx)
	if _, err := s.Open(ctx, session.OpenRequest{Path: "/bin/true"}); err != nil {
		panic(err)
	}
	record, err := s.Execute(ctx, session.Request{Operation: ops.ProcedurePseudoCode, Parameters: canon.MustMarshal(ops.FunctionParams{Procedure: "main"})})
	if err != nil {
		panic(err)
	}
	fmt.Println(record.Result.Text())
}

// Describe starts no process, so it suits a check of the installation.
func ExampleProvider_Describe() {
	settings := map[string]string{"GHIDRA_INSTALL_DIR": "/no/such/folder"}
	description := ghidra.New(ghidra.Options{Getenv: func(name string) string { return settings[name] }}).Describe()
	for _, check := range description.Checks {
		if !check.OK {
			fmt.Println(check.Name, "has failed")
		}
	}
	// Output: ghidra-installation has failed
}
