package transcript

import "testing"

// PackAfter makes archives pack their lines early, for a test that runs alone.
func PackAfter(t testing.TB, bytes int) {
	usual := maxLooseBytes
	maxLooseBytes = bytes
	t.Cleanup(func() { maxLooseBytes = usual })
}
