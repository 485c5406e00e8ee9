package result

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestParseAddress(t *testing.T) {
	tests := []struct {
		text, want string
		explicit   bool
	}{
		{"0x1F", "0x1f", true},
		{"0X001f", "0x1f", true},
		{"add", "0xadd", false},
		{"EXTERNAL:0x1", "EXTERNAL:0x1", true},
		{"a%20b:0x0", "a%20b:0x0", true},
		{"0x10000000000000000", "", true},
		{"", "", false},
		{"0x", "", false},
		{"-1", "", false},
		{"0x1_0", "", false},
		{":0x1", "", false},
		{"A:add", "", false},
		{"A::0x1", "", false},
	}
	for _, tt := range tests {
		got, err := ParseAddress(tt.text)
		if (err != nil) != (tt.want == "") || err == nil && got.String() != tt.want {
			t.Errorf("ParseAddress(%q) = %v, %v; want %q", tt.text, got, err, tt.want)
		}
		if got := IsExplicitAddress(tt.text); got != tt.explicit {
			t.Errorf("IsExplicitAddress(%q) = %v", tt.text, got)
		}
	}
}

func TestPrintedAddressReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Address{rapid.String().Draw(t, "space"), rapid.Uint64().Draw(t, "offset")}
		if got, err := ParseAddress(want.String()); err != nil || got != want {
			t.Fatalf("%q read back as %#v, %v", want, got, err)
		}
	})
}

func TestAddressOrder(t *testing.T) {
	want := []string{"EXTERNAL:0x2", "EXTERNAL:0x10", "0x9", "0x10", "0xffffffffffffffff", ".comment:0x0", "nonsense"}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, CompareAddresses)
	if !slices.Equal(got, want) {
		t.Errorf("sorted to %q", got)
	}
}
