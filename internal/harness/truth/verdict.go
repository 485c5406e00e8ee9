package truth

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The least shares that pass. Without them, a provider could pass by calling every answer partial.
const (
	MinRecall   = 0.99
	MinComplete = 0.5
)

// Verdict is how a provider did on one binary, or on several.
type Verdict struct {
	Faults []Fault // each breaks the rule
	// Disclosed holds the facts that an answer lacks and owns up to. They lower recall.
	Disclosed []Fault
	Calls     Share // direct calls that were reported, counted once from each end
	Texts     Share // uses of text that were reported, counted once for each operation
	Symbols   Share // imports and exports that were listed
	Complete  Share // lists of callers or callees that said complete, of those that no pointer bears on
}

// Fault is one thing that is wrong with an answer.
type Fault struct {
	Kind   string // the operation, and what is wrong in general
	Detail string
}

func (f Fault) String() string { return f.Kind + ": " + f.Detail }

// Share is a part of a whole.
type Share struct{ Part, Whole int }

// Count adds one to the whole, and to the part if it is in.
func (s *Share) Count(in bool) {
	if s.Whole++; in {
		s.Part++
	}
}

func (s *Share) add(other Share) { s.Part, s.Whole = s.Part+other.Part, s.Whole+other.Whole }

// Below reports whether the share is less than least. A share of nothing is not.
func (s Share) Below(least float64) bool { return float64(s.Part) < least*float64(s.Whole) }

func (s Share) String() string {
	if s.Whole == 0 {
		return "not judged"
	}
	return fmt.Sprintf("%d of %d (%.2f%%)", s.Part, s.Whole, float64(s.Part*10000/s.Whole)/100) // never rounded up
}

// Add takes in the verdict on another binary.
func (v *Verdict) Add(other Verdict) {
	v.Faults, v.Disclosed = append(v.Faults, other.Faults...), append(v.Disclosed, other.Disclosed...)
	v.Calls.add(other.Calls)
	v.Texts.add(other.Texts)
	v.Symbols.add(other.Symbols)
	v.Complete.add(other.Complete)
}

// Err says why the provider fails, with one example of each kind of fault. It is nil if the provider passes.
func (v Verdict) Err() error {
	var shortfalls []string
	for _, floor := range []struct {
		what  string
		share Share
		least float64
	}{{"recall of direct calls", v.Calls, MinRecall}, {"recall of string uses", v.Texts, MinRecall}, {"answers that say complete", v.Complete, MinComplete}} {
		if floor.share.Below(floor.least) {
			shortfalls = append(shortfalls, fmt.Sprintf("%s: %v, under %v%%", floor.what, floor.share, 100*floor.least))
		}
	}
	faults := v.Faults
	if shortfalls != nil {
		faults = slices.Concat(faults, v.Disclosed)
	}
	if lines := slices.Concat(shortfalls, byKind(faults)); len(lines) > 0 {
		return errors.New(strings.Join(lines, "\n"))
	}
	return nil
}

func byKind(faults []Fault) (lines []string) {
	kinds := map[string][]Fault{}
	for _, f := range faults {
		kinds[f.Kind] = append(kinds[f.Kind], f)
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		lines = append(lines, fmt.Sprintf("%d × %v", len(kinds[kind]), kinds[kind][0]))
	}
	return lines
}

func (v Verdict) String() string {
	return fmt.Sprintf("direct calls %v; string uses %v; imports and exports %v; complete %v; %d faults", v.Calls, v.Texts, v.Symbols, v.Complete, len(v.Faults))
}
