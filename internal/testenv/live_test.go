package testenv

import "testing"

type ending struct {
	testing.TB
	how string
}

func (e *ending) Fatalf(string, ...any) { e.how += "failed" }
func (e *ending) Skipf(string, ...any)  { e.how += " skipped" }

func TestRequiringGhidraTurnsASkipIntoAFailure(t *testing.T) {
	// A real Fatalf does not return.
	for value, want := range map[string]string{"": " skipped", "1": "failed skipped"} {
		t.Setenv("REA_TEST_REQUIRE_GHIDRA", value)
		e := &ending{TB: t}
		if SkipLive(e, "no Ghidra"); e.how != want {
			t.Errorf("with %q the test %s", value, e.how)
		}
	}
}
