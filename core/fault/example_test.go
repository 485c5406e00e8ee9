package fault_test

import (
	"context"
	"fmt"

	"github.com/rea-conform/rea/core/fault"
)

func Example() {
	err := fault.New(fault.UnsupportedTarget, "%s is a script, not machine code.", "build.sh").Remedy("Give an ELF, Mach-O or PE file.")
	wrapped := fmt.Errorf("opening: %w", err)

	fmt.Println(fault.Is(wrapped, fault.UnsupportedTarget))
	fmt.Println(fault.From(wrapped).Remediation.Action)
	fmt.Println(fault.From(context.Canceled).Code)
	// Output:
	// true
	// Give an ELF, Mach-O or PE file.
	// cancelled
}
