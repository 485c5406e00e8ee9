package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// SkipLive skips a test of the real Ghidra for want of something. With REA_TEST_REQUIRE_GHIDRA=1 it fails instead.
func SkipLive(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("REA_TEST_REQUIRE_GHIDRA") == "1" {
		t.Fatalf("REA_TEST_REQUIRE_GHIDRA=1 forbids skipping this test: "+format, args...)
	}
	t.Skipf(format, args...)
}

// LinkTree copies a folder with GNU cp, as hard links if it can. Ghidra would follow a symbolic link back to its usual path.
func LinkTree(t testing.TB, from, to string) {
	t.Helper()
	if exec.Command("cp", "-Rl", from+"/.", to).Run() == nil {
		return
	}
	Must(t, os.RemoveAll(to))
	if output, err := exec.Command("cp", "-Rp", from+"/.", to).CombinedOutput(); err != nil {
		t.Fatalf("%v: %.200s", err, output)
	}
}
