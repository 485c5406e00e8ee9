package match_test

import (
	"context"
	"fmt"

	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/provider/builtin"
)

// Two builds of one program are compared, of which the second has lost its symbols.
func ExampleComparison() {
	ctx := context.Background()
	s := session.New(session.Config{Providers: []session.Registration{{ID: builtin.ID, Provider: builtin.New()}}})
	defer s.Close(ctx)
	named, err := s.Open(ctx, session.OpenRequest{Path: "../../fixtures/ledger-x86_64"})
	if err != nil {
		panic(err)
	}
	stripped, err := s.Open(ctx, session.OpenRequest{Path: "../../fixtures/ledger-x86_64-stripped"})
	if err != nil {
		panic(err)
	}
	comparison, err := s.Match(ctx, named.Handle, stripped.Handle)
	if err != nil {
		panic(err)
	}
	for _, row := range comparison.Rows {
		if row.Status == match.Unchanged && comparison.Old.Name(row.Old) == "grade" {
			fmt.Println("grade is now", comparison.New.Name(row.New))
		}
	}
	// Output: grade is now FUN_00101168
}
