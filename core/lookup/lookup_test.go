package lookup

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
)

func TestNearest(t *testing.T) {
	known := []string{"_percent_change", "_grade", "_grade_label", "shapes::Shape::area", "entry"}
	for name, want := range map[string]string{
		"percent_chnage": "_percent_change", "grade": "_grade _grade_label", "AREA": "shapes::Shape::area", "zzzzzz": "",
	} {
		if got := strings.Join(Nearest(name, known), " "); got != want {
			t.Errorf("%s: %q, want %q", name, got, want)
		}
	}
}

func TestBytePatternJoinsWildcardsAndMask(t *testing.T) {
	p, err := ParseBytePattern("C0 ??\t5f", "f0ff0f")
	if got := fmt.Sprintf("%x %x", p.Bytes, p.Mask); err != nil || got != "c0000f f0000f" {
		t.Errorf("%s, %v", got, err)
	}
}

func TestCursorIsTiedToItsSearch(t *testing.T) {
	first := ByteSearch{"target", "profile", canon.Value(`{"limit":1,"pattern":"00"}`)}
	next := first
	next.Parameters = canon.Value(`{"limit":5,"pattern":"00"}`).With("cursor", canon.Quote(first.Cursor("0x10")))
	if address, err := next.Resume(); err != nil || address != "0x10" {
		t.Errorf("resumed at %q, %v", address, err)
	}
	for _, other := range []ByteSearch{{"other", "profile", next.Parameters}, {"target", "other", next.Parameters}, {"target", "profile", next.Parameters.With("pattern", canon.Quote("01"))}} {
		if _, err := other.Resume(); err == nil {
			t.Errorf("%+v took the cursor", other)
		}
	}
}
