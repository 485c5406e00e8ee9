package livetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rea-conform/rea/internal/testenv"
)

// build compiles a target for Ghidra.
func build(t testing.TB, name, source string, flags ...string) string {
	t.Helper()
	provider(t, nil, nil) // without Ghidra there is nothing to build for
	return compile(t, name, source, flags...)
}

// compile compiles one source file with clang and lld, or skips the test if they are not installed.
func compile(t testing.TB, name, source string, flags ...string) string {
	t.Helper()
	for _, tool := range []string{"clang", "ld.lld"} {
		if _, err := exec.LookPath(tool); err != nil {
			testenv.SkipLive(t, "this test builds its target: %v", err)
		}
	}
	folder := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(folder, name), []byte(source), 0o600))
	clang := exec.Command("clang", append(flags, "-fuse-ld=lld", "-nostdlib", name, "-o", "program")...)
	clang.Dir = folder
	if output, err := clang.CombinedOutput(); err != nil {
		t.Fatalf("clang: %v\n%s", err, output)
	}
	built, _ := filepath.Glob(filepath.Join(folder, "program.exe")) // clang insists on that ending for Windows
	return append(built, filepath.Join(folder, "program"))[0]
}

func buildELF(t testing.TB, source string) string {
	t.Helper()
	return build(t, "program.c", source, "-target", "x86_64-linux-gnu", "-static", "-O0", "-Wl,-e,start")
}
