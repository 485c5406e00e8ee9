package builtin

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestByteSearchPagesJoin(t *testing.T) {
	s := fixture(t, "quirks-x86_64")
	addresses := func(page result.ByteSearch) []string {
		return testenv.Column(page.Matches, func(m result.ByteMatch) string { return m.Address })
	}
	whole := addresses(ask[result.ByteSearch](s, ops.SearchBytes, args{"pattern": "48 ?? ec", "limit": 1000}))
	var joined []string
	for query := (args{"pattern": "48 ?? ec", "limit": 2}); ; {
		page := ask[result.ByteSearch](s, ops.SearchBytes, query)
		joined = append(joined, addresses(page)...)
		if page.Complete {
			break
		}
		query["cursor"] = *page.NextCursor
	}
	equal(t, "pages", joined, whole...)
	if len(whole) < 5 {
		t.Errorf("too few matches to page: %v", whole)
	}
	magic := offset(t, addressOfName(s, "magic"))
	bounded := args{"pattern": "aaaa", "start": result.FormatAddress(magic), "end": result.FormatAddress(magic + 6)}
	equal(t, "overlapping matches", addresses(ask[result.ByteSearch](s, ops.SearchBytes, bounded)), result.FormatAddress(magic+4), result.FormatAddress(magic+5))
	s.refusal(ops.SearchBytes, args{"pattern": "aa", "start": "0x2", "end": "0x1"}, fault.InvalidRequest)
	s.refusal(ops.SearchBytes, args{"pattern": "aa", "start": "EXTERNAL:0x1", "end": "0x2"}, fault.InvalidRequest)
	for _, bound := range []string{"start", "end"} {
		equal(t, "matches among the imports", addresses(ask[result.ByteSearch](s, ops.SearchBytes, args{"pattern": "aa", bound: "EXTERNAL:0x1"})))
	}
}

func TestIndexPatternFindsTheFirstMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		few := rapid.SampledFrom([]byte{0, 1, 0x10})
		haystack := rapid.SliceOfN(few, 0, 30).Draw(t, "haystack")
		pattern := lookup.BytePattern{Mask: rapid.SliceOfN(rapid.SampledFrom([]byte{0, 0x0f, 0xff}), 1, 4).Draw(t, "mask")}
		for _, mask := range pattern.Mask {
			pattern.Bytes = append(pattern.Bytes, few.Draw(t, "byte")&mask)
		}
		want := -1
		for at := len(haystack) - len(pattern.Mask); at >= 0; at-- {
			masked := slices.Clone(haystack[at:][:len(pattern.Mask)])
			for i := range masked {
				masked[i] &= pattern.Mask[i]
			}
			if slices.Equal(masked, pattern.Bytes) {
				want = at
			}
		}
		if got := indexPattern(t.Context(), haystack, pattern); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestTextSearch(t *testing.T) {
	s := fixture(t, "ledger-x86_64")
	search := func(arguments args) []string {
		return testenv.Column(ask[[]result.Row](s, ops.SearchProcedures, arguments), func(row result.Row) string { return row.Value })
	}
	equal(t, "literal", search(args{"pattern": "GRADE"}), "grade", "grade_label")
	equal(t, "exact case", search(args{"pattern": "GRADE", "case_sensitive": true}))
	equal(t, "regex", search(args{"pattern": "^GR.*e$", "mode": "regex"}), "grade")
	s.refusal(ops.SearchProcedures, args{"pattern": "(?<=a)b", "mode": "regex"}, fault.InvalidRequest)
}
