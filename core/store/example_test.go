package store_test

import (
	"context"
	"fmt"
	"os"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/provider/builtin"
)

// A second session replays what the first has stored.
func Example() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	settings := map[string]string{"REA_CACHE_DIR": folder}
	cache, err := store.Open(func(name string) string { return settings[name] }, nil)
	if err != nil {
		panic(err)
	}

	ctx := context.Background()
	for range 2 {
		s := session.New(session.Config{Store: cache.Answers(), Providers: []session.Registration{{ID: builtin.ID, Provider: builtin.New()}}})
		if _, err := s.Open(ctx, session.OpenRequest{Path: "../../fixtures/ledger-arm64-O1"}); err != nil {
			panic(err)
		}
		record, err := s.Execute(ctx, session.Request{Operation: ops.ListSegments})
		if err != nil {
			panic(err)
		}
		fmt.Println("replayed:", record.Replayed)
		s.Close(ctx)
	}
	// Output:
	// replayed: false
	// replayed: true
}
