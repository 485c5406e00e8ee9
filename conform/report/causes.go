package report

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/ops"
)

// account sorts the differences of one binary by their cause.
type account struct {
	*Binary
	Functions []*subject `json:"functions"`
	// Questions are those about the whole binary that differ for a cause of their own.
	Questions []*subject `json:"questions"`
	// Consequences counts the cases that only repeat the changes of functions.
	Consequences int `json:"consequences"`

	// asides gather the cases that say nothing about the analysis, such as skipped ones, by their reason.
	asides []Finding
	byKey  map[string]*subject
}

// subject is a function, or a question about the whole binary, with all that differs because of it.
type subject struct {
	Function
	Changes []Change `json:"changes,omitempty"`
	Story   string   `json:"story,omitzero"` // the changes in words
	// Verdict is the most serious of its cases'. Known is set if rules excuse all that fail.
	Verdict      Verdict `json:"verdict"`
	Known        string  `json:"known,omitzero"`
	Cases        []int   `json:"cases"`                  // indexes into the report's cases
	Consequences []int   `json:"consequences,omitempty"` // the cases elsewhere that repeat its change

	fails, consequenceFails bool
	example                 example
	cause                   *subject // one of them, if it differs only as a consequence
}

// A diff of at most shortDiffLines is shown before longer ones, because it can be shown whole.
const shortDiffLines = 16

// example is what best shows a subject's change.
type example struct {
	question, reason string
	difference       Difference
	inPseudocode     bool
	rank             int // 0 without an example
}

func (s *subject) has(change Change) bool { return slices.Contains(s.Changes, change) }

func (s *subject) note(change Change) {
	if !s.has(change) {
		s.Changes = append(s.Changes, change)
	}
}

// accountFor takes two passes. The first finds the functions that changed in themselves, and the second what follows from them.
func accountFor(b *Binary, first int) *account {
	a := &account{Binary: b, byKey: map[string]*subject{}}
	renames := renames{}
	for _, f := range b.functions {
		s := &subject{Function: f, Verdict: Same}
		if f.Fate != "" {
			s.note(f.Fate)
		} else if f.resized() {
			s.note(Extent)
		}
		if f.OldName != "" {
			s.note(Renamed)
			renames[f.OldName] = s
		}
		a.Functions, a.byKey[f.key()] = append(a.Functions, s), s
	}
	changed := map[*subject]bool{}
	for _, c := range b.cases.walk(first, true) {
		if s := a.byKey[c.Function]; s != nil && !changed[s] && !a.isAside(c) {
			changed[s] = len(s.Changes) > 0 || len(c.Differences) == 0 || slices.ContainsFunc(c.Differences, func(d Difference) bool {
				return d.Kind == Observation && !slices.ContainsFunc(d.About, s.lacks) && renames.explaining(c, d) == nil
			})
		}
	}
	causes := newCauseIndex(slices.DeleteFunc(slices.Clone(a.Functions), func(s *subject) bool { return !changed[s] }), renames)
	var asides findingSet
	for index, c := range b.cases.walk(first, true) {
		if a.isAside(c) {
			c.Operation, c.Differences = "", nil
			asides.add(index, c)
		} else {
			a.attribute(index, c, causes)
		}
	}
	a.asides = asides.sorted()
	a.Functions = slices.DeleteFunc(a.Functions, func(s *subject) bool { return s.Verdict == Same })
	for _, s := range a.Functions {
		s.settle()
	}
	return a
}

func (f Function) resized() bool {
	return len(f.OldBody) > 0 && len(f.NewBody) > 0 && !slices.Equal(f.OldBody, f.NewBody)
}

// isAside is true for a case that could not be compared, or differs only in its wording.
func (a *account) isAside(c Case) bool {
	switch c.Verdict {
	case Broken, Skipped, Reworded:
		return true
	case Added, Missing:
		s := a.byKey[c.Function]
		return s == nil || s.Fate == "" && !s.resized()
	}
	return false
}

// attribute gives a case to its own subject, unless other functions explain all that differs in it.
func (a *account) attribute(index int, c Case, causes causeIndex) {
	s := a.byKey[c.Function]
	var own []Difference
	var others []*subject
	for _, d := range c.Differences {
		if found := causes.of(c, d, s); found != nil {
			others = append(others, found...)
		} else if d.Kind != Prose {
			own = append(own, d)
		}
	}
	// An answer that differs between two sessions is a fault in itself.
	if own == nil && others != nil && c.Verdict != Unstable {
		a.Consequences++
		for _, cause := range others {
			if n := len(cause.Consequences); n == 0 || cause.Consequences[n-1] != index {
				cause.Consequences, cause.consequenceFails = append(cause.Consequences, index), cause.consequenceFails || c.Fails()
			}
		}
		if s != nil && len(s.Cases) == 0 && s.cause == nil {
			s.cause, s.Verdict, s.Known = others[0], c.Verdict, c.Known
		}
		return
	}
	if s == nil {
		s = &subject{Function: Function{Name: c.Name}}
		a.Questions = append(a.Questions, s)
	}
	s.take(index, c, own)
}

func (s *subject) take(index int, c Case, own []Difference) {
	if len(s.Cases) == 0 {
		s.cause, s.Verdict, s.Known = nil, c.Verdict, ""
	} else if c.Verdict.rank() < s.Verdict.rank() {
		s.Verdict = c.Verdict
	}
	s.Cases = append(s.Cases, index)
	if s.fails = s.fails || c.Fails(); s.fails {
		s.Known = ""
	} else {
		s.Known = cmp.Or(s.Known, c.Known)
	}
	// The most serious case is shown, and of its differences the one that is easiest to read.
	offer := func(d Difference, worth int) {
		rank := (len(Verdicts)-c.Verdict.rank())*10 + worth
		if c.Fails() {
			rank += 1000
		}
		if rank > s.example.rank {
			s.example = example{c.Name, c.Reason, d, isPseudocode(c, d), rank}
		}
	}
	// A question about the whole binary has no kind of change.
	note := func(change Change) {
		if c.Function != "" {
			s.note(change)
		}
	}
	if len(own) == 0 {
		offer(Difference{}, reasonOnly)
		note(OtherAnswers)
	}
	for _, d := range own {
		change, worth := weigh(c, d)
		offer(d, worth)
		note(change)
	}
}

// How well an example shows a change, the worst first.
const (
	renumbering = iota + 1
	reasonOnly
	valueFlow
	fieldValue
	fieldLines
	longPseudocode
	shortPseudocode
)

// weigh says what change a difference is, and how well it shows that.
func weigh(c Case, d Difference) (change Change, worth int) {
	switch {
	case d.Kind == Renumbering:
		return Renumbered, renumbering
	case isPseudocode(c, d) && strings.Count(d.Lines, "\n") <= shortDiffLines:
		return Pseudocode, shortPseudocode
	case isPseudocode(c, d):
		return Pseudocode, longPseudocode
	case strings.Contains(d.Field, "native_value_flow"):
		return OtherAnswers, valueFlow
	case d.Lines != "":
		return OtherAnswers, fieldLines
	}
	return OtherAnswers, fieldValue
}

// settle drops the changes that others imply.
func (s *subject) settle() {
	if len(s.Changes) == 0 {
		s.note(Consequence)
	}
	slices.SortFunc(s.Changes, func(a, b Change) int { return slices.Index(changes, a) - slices.Index(changes, b) })
	s.Changes = slices.Concat(s.Changes[:1], slices.DeleteFunc(s.Changes[1:], func(c Change) bool { return c == OtherAnswers || c == Renumbered }))
	s.Story = s.story()
}

func isPseudocode(c Case, d Difference) bool {
	return d.Field == "result.pseudocode" || d.Field == "result" && c.Operation == ops.ProcedurePseudoCode
}

// accounts yields the account of each binary, with the index of its first case. Only one is held at a time.
func (r *Report) accounts() iter.Seq2[int, *account] {
	return func(yield func(int, *account) bool) {
		for first, b := range r.placed() {
			if !yield(first, accountFor(b, first)) {
				return
			}
		}
	}
}
