package extents

import (
	"testing"

	"github.com/rea-conform/rea/core/result"
)

func TestHolderHasTheLargestShare(t *testing.T) {
	body := func(ends ...string) (ranges []result.Range) {
		for i := 0; i < len(ends); i += 2 {
			ranges = append(ranges, result.Range{Start: ends[i], End: ends[i+1]})
		}
		return ranges
	}
	var index Index[string]
	index.Add(body("0x100", "0x10f"), "second")
	index.Add(body("0x20", "0x2f", "0xfc", "0xff"), "first")
	index.Add(body("overlay:0x20", "overlay:0x2f"), "other space")
	index.Sort()
	for _, c := range []struct {
		body []result.Range
		want string
	}{
		{body("0x2f", "0x2f"), "first"},
		{body("0x30", "0xfb"), ""},
		{body("0xf0", "0x102"), "first"},
		{body("0xf0", "0x104"), "second"},
		{body("0x2e", "0x2f", "0xf0", "0x104"), "first"},
		{body("overlay:0x0", "overlay:0x20"), "other space"},
		{body("main", "main"), ""},
	} {
		if got := index.Holder(c.body); got != c.want {
			t.Errorf("%v is held by %q, want %q", c.body, got, c.want)
		}
	}
}
