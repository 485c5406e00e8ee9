package profile_test

import (
	"fmt"

	"github.com/rea-conform/rea/core/profile"
)

func ExampleDiff() {
	type parameters struct {
		Loader string `json:"loader"`
	}
	before := profile.New(profile.Provider{ID: "mine", Name: "Mine", Version: "1"}, parameters{"sections-v1"})
	after := profile.New(profile.Provider{ID: "mine", Name: "Mine", Version: "2"}, parameters{"sections-v2"})

	fmt.Println("same digest:", before.Digest == after.Digest)
	for _, change := range profile.Diff(before, after) {
		fmt.Println(change.Field, "went from", change.Old, "to", change.New)
	}
	// Output:
	// same digest: false
	// provider.version went from "1" to "2"
	// parameters.loader went from "sections-v1" to "sections-v2"
}
