package lookup_test

import (
	"fmt"

	"github.com/rea-conform/rea/core/lookup"
)

func ExampleRespell() {
	known := []string{"main", "puts", "_ZN4Lock4openEi"}
	for _, name := range []string{"puts@plt", "Lock::open(int)", "mian"} {
		if found, ok := lookup.Respell(name, known); ok {
			fmt.Println(name, "is", found)
		} else {
			fmt.Println(name, "is unknown, but near", lookup.Nearest(name, known))
		}
	}
	// Output:
	// puts@plt is puts
	// Lock::open(int) is _ZN4Lock4openEi
	// mian is unknown, but near [main]
}
