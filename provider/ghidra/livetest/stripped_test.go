package livetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/builtin"
)

func TestStrippedProgramHasItsMain(t *testing.T) {
	t.Parallel()
	p := private(t, testenv.Fixture(t, "ledger-x86_64-stripped"), target.Options{}, nil)
	contains(t, ask[string](t, p, ops.ProcedurePseudoCode, named("main")), "usage:")
}

func TestStrippedGoProgramHasEveryName(t *testing.T) {
	if testing.Short() {
		t.Skip("Ghidra takes a minute over Go's runtime")
	}
	t.Parallel()
	provider(t, nil, nil) // without Ghidra there is nothing to build for
	folder := t.TempDir()
	source := "package main\n\n//go:noinline\nfunc greet() { println(\"hello\") }\n\nfunc main() { greet(); panic(\"gone\") }\n"
	testenv.Must(t, os.WriteFile(filepath.Join(folder, "tiny.go"), []byte(source), 0o600))
	compile := exec.Command("go", "build", "-ldflags=-s -w", "-o", "tiny", "tiny.go")
	compile.Dir, compile.Env = folder, append(os.Environ(), "GOOS=linux", "GOARCH=amd64", "CGO_ENABLED=0")
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	p := private(t, filepath.Join(folder, "tiny"), target.Options{}, nil)

	equal(t, p.callers(t, "main.greet"), []string{"main.main"})
	// runtime.gopanic ends with a return instruction that it never reaches.
	contains(t, ask[string](t, p, ops.ProcedurePseudoCode, named("main.main")), "does not return */\n  runtime_gopanic(")
	read, err := builtin.ReadOutline(t.Context(), p.target)
	testenv.Must(t, err)
	count := 0
	for _, f := range read.Functions {
		if f.Name == "" {
			continue
		}
		count++
		address := result.FormatAddress(f.Entry)
		a, err := p.call(t.Context(), ops.ProcedureAddress, named(f.Name))
		// A function and its wrapper for assembly share a name.
		if a.Result.Text() != address && (err == nil || !strings.Contains(err.Error(), address)) {
			t.Errorf("%s is at %s, but Ghidra gave %s and %.200v", f.Name, address, a.Result, err)
		}
	}
	if count < 1000 {
		t.Errorf("the built-in provider has only %d names", count)
	}
}
