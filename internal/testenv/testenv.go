// Package testenv holds what the tests of several packages share.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Root returns a path below the module's root.
func Root(t testing.TB, elements ...string) string {
	t.Helper()
	folder, err := os.Getwd()
	Must(t, err)
	for {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return filepath.Join(append([]string{folder}, elements...)...)
		}
		parent := filepath.Dir(folder)
		if parent == folder {
			t.Fatal("the test is not running inside the module")
		}
		folder = parent
	}
}

// Fixture returns the path of a binary in fixtures/.
func Fixture(t testing.TB, name string) string {
	t.Helper()
	return Root(t, "fixtures", name)
}

// Shared returns a path in the optional folder of outside test data beside the
// checkout, and skips the test if it is not there.
func Shared(t testing.TB, elements ...string) string {
	t.Helper()
	path := Root(t, append([]string{"..", "shared"}, elements...)...)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("outside test data is not present: %v", err)
	}
	return path
}
