// Package compare finds the places in which two answers differ, and tells an
// observation from prose and from mere renumbering.
package compare

import (
	"bytes"
	"slices"

	"github.com/rea-conform/rea/conform/diff"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
)

// Values returns the differences between two JSON values. There are none only if they are equal.
func Values(before, after canon.Value) []diff.Difference {
	var w walker
	w.value(before, after)
	return w.found
}

// Ignore reports whether a field, with all that is inside it, is left out of a comparison. It may be nil.
type Ignore func(field string) bool

// Answers returns the differences between two answers, at paths that start
// with result, limitations, relationship_coverage, locations or raw.
func Answers(before, after evidence.Answer, ignore Ignore) []diff.Difference {
	w := walker{ignore: ignore}
	w.member("result", before.Result.OrNull(), after.Result.OrNull())
	if !slices.Equal(before.Limitations, after.Limitations) {
		w.member("limitations", canon.MustMarshal(before.Limitations), canon.MustMarshal(after.Limitations))
	}
	w.member("relationship_coverage", before.Coverage.OrNull(), after.Coverage.OrNull())
	w.member("locations", orEmpty(before.Locations), orEmpty(after.Locations))
	beforeRaw, afterRaw := unrepeated(before, after)
	w.member("raw", beforeRaw, afterRaw)
	return w.found
}

// Errors returns the differences between two refusals. Only the code and the category are observations.
func Errors(before, after *fault.Error, ignore Ignore) []diff.Difference {
	w := walker{ignore: ignore}
	w.member("error", canon.MustMarshal(before), canon.MustMarshal(after))
	return w.found
}

// Observed reports whether any of the differences is more than prose.
func Observed(differences []diff.Difference) bool {
	return slices.ContainsFunc(differences, func(d diff.Difference) bool { return d.Kind != diff.Prose })
}

// unrepeated returns the raw results less what both only repeat, so that no difference is reported twice.
func unrepeated(before, after evidence.Answer) (beforeRaw, afterRaw canon.Value) {
	beforeRaw, afterRaw = before.Raw.OrNull(), after.Raw.OrNull()
	if repeats(beforeRaw, before) && repeats(afterRaw, after) {
		return nil, nil
	}
	if !beforeRaw.IsObject() || !afterRaw.IsObject() {
		return beforeRaw, afterRaw
	}
	left, right := canon.Object{}, canon.Object{}
	for _, m := range pairMembers(beforeRaw, afterRaw) {
		if repeats(m.before, before) && repeats(m.after, after) {
			continue
		}
		if m.name == "limitations" && repeatsLimitations(m.before, before) && repeatsLimitations(m.after, after) {
			continue
		}
		if m.before != nil {
			left[m.name] = m.before
		}
		if m.after != nil {
			right[m.name] = m.after
		}
	}
	return canon.Join(left), canon.Join(right)
}

func repeats(v canon.Value, a evidence.Answer) bool {
	return v != nil && (v.Equal(a.Result.OrNull()) || v.Equal(a.Coverage) ||
		v.IsObject() && bytes.Contains(a.Result, []byte(`"observations":`)) && v.Equal(a.Result.Get("observations")))
}

func repeatsLimitations(list canon.Value, a evidence.Answer) bool {
	return list.IsArray() && !slices.ContainsFunc(list.Elements(), func(v canon.Value) bool { return !slices.Contains(a.Limitations, v.Text()) })
}

func orEmpty(list canon.Value) canon.Value {
	if list == nil {
		return canon.Value("[]")
	}
	return list
}
