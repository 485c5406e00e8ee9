package diff_test

import (
	"fmt"

	"github.com/rea-conform/rea/conform/diff"
	"github.com/rea-conform/rea/core/canon"
)

// A difference is read from a case of the JSON report.
func ExampleDifference() {
	text := `{"field":"result.callees[].name","kind":"observation","new":"puts","old":"printf","path":"$.result.callees[2].name"}`
	var d diff.Difference
	if err := canon.Value(text).Decode(&d); err != nil {
		panic(err)
	}
	if d.Kind != diff.Prose {
		fmt.Println(d.Path, "went from", d.Old.Text(), "to", d.New.Text())
	}
	// Output: $.result.callees[2].name went from printf to puts
}
