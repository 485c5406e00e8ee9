package capture_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/rea-conform/rea/conform/capture"
	"github.com/rea-conform/rea/conform/report"
)

func Example() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	ctx, path := context.Background(), filepath.Join(folder, "capture.jsonl")
	self, err := os.Executable() // with the argument as-rea, this test program acts as rea
	if err != nil {
		panic(err)
	}

	command := []string{self, "as-rea", "decompile", "../../fixtures/ledger-arm64-O1", "_percent_change"}
	if _, err := capture.Record(ctx, path, capture.Program{Command: command, Stdout: io.Discard, Stderr: os.Stderr}); err != nil {
		panic(err)
	}

	rea := func(ctx context.Context, arguments ...string) *exec.Cmd {
		return exec.CommandContext(ctx, self, append([]string{"as-rea"}, arguments...)...)
	}
	outcome, err := capture.Replay(ctx, rea, []string{path})
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Counts(outcome.Summary()))
	// Output: 1 same
}
