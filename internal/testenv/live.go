package testenv

import (
	"os"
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
