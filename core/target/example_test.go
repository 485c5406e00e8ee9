package target_test

import (
	"fmt"
	"log"

	"github.com/rea-conform/rea/core/target"
)

func ExampleOpen() {
	t, err := target.Open("../../fixtures/ledger-universal", target.Options{Architecture: target.ARM64})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Name(), "is", t.Format, "with the slices", t.Slices)
	fmt.Println("Questions are about", t.Architecture)
	// Output:
	// ledger-universal is mach-o-universal with the slices [arm64 x86_64]
	// Questions are about arm64
}
