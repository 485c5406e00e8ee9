package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// How much of check's or diff's outcome the text and Markdown forms lead with.
const (
	maxBinaries  = 20
	maxExamples  = 40
	maxNameBytes = 60
	maxListBytes = 64
)

// overview is what a person would say about a comparison. Its strings are not yet escaped.
type overview struct {
	summaries []summary
	examples  []shownExample // the changes that matter most
	rest      string         // about the binaries without a summary
	differs   bool           // there is more to show than errors
}

// summary says what happened to one binary.
type summary struct {
	Binary string `json:"binary"`
	Title  string `json:"title"`
	Rows   []row  `json:"rows"`
}

// row counts the functions or answers that differ in one way, and names a few.
type row struct {
	Label  string `json:"label"`
	Count  int    `json:"count"`
	Text   string `json:"text"`
	Change Change `json:"change,omitzero"`
}

type shownExample struct {
	verdict     Verdict
	fails       bool
	title       string
	lines       []string
	rank, place int
}

var changeLabels = map[Change]string{
	Pseudocode: "pseudocode changed", Extent: "extent changed", Merged: "merged", Vanished: "vanished", Split: "split off",
	Appeared: "appeared", Renamed: "renamed", OtherAnswers: "other answers changed", Renumbered: "only renumbered", Consequence: "only as a consequence",
}

func (r *Report) overview() (o overview) {
	quiet, further := 0, 0
	for _, a := range r.accounts() {
		switch s := a.summary(); {
		case len(s.Rows) == 0:
			quiet++
		case len(o.summaries) < maxBinaries || a.cases.verdicts[Broken] > 0:
			o.summaries = append(o.summaries, s)
		default:
			further++
		}
		o.addExamples(a)
		o.differs = o.differs || a.cases.total > a.cases.verdicts[Same]+a.cases.verdicts[Broken]
	}
	if further > 0 {
		o.rest = fmt.Sprintf("Further binaries with differences: %d. ", further)
	}
	if quiet > 0 && len(o.summaries) > 0 {
		o.rest += fmt.Sprintf("Binaries without a difference: %d of %d.", quiet, len(r.Binaries))
	}
	o.rest = strings.TrimSpace(o.rest)
	return o
}

// addExamples keeps the best. Of equal ones, the binaries take turns.
func (o *overview) addExamples(a *account) {
	place := 0
	for _, s := range a.ranked() {
		if s.example.rank == 0 || s.example.difference.Kind == Renumbering && s.Verdict == Changed || s.Fate != "" && s.example.difference.Path == "" && s.Verdict != Unstable {
			continue // the summary says all that there is to say
		}
		if place++; place > maxExamples {
			break
		}
		o.examples = append(o.examples, shownExample{s.Verdict, s.fails, a.Name + ": " + s.title(), s.exampleLines(), s.example.rank, place})
	}
	slices.SortStableFunc(o.examples, func(a, b shownExample) int { return cmp.Or(b.rank-a.rank, a.place-b.place) })
	o.examples = o.examples[:min(len(o.examples), maxExamples)]
}

// ranked returns the subjects in the order in which to read them: the most serious first, and pseudocode before fields.
func (a *account) ranked() []*subject {
	return slices.SortedStableFunc(slices.Values(slices.Concat(a.Functions, a.Questions)), func(x, y *subject) int {
		return cmp.Or(y.example.rank-x.example.rank, len(y.Consequences)-len(x.Consequences))
	})
}

func (a *account) summary() summary {
	out, ranked := summary{Binary: a.Name}, a.ranked()
	slices.SortStableFunc(ranked, func(x, y *subject) int { return len(y.Consequences) - len(x.Consequences) })
	add := func(label string, change Change, takes func(*subject) bool) {
		var taken []*subject
		for _, s := range ranked {
			if takes(s) {
				taken = append(taken, s)
			}
		}
		if len(taken) > 0 {
			out.Rows = append(out.Rows, row{label, len(taken), describe(change, taken), change})
		}
	}
	for _, verdict := range []Verdict{Drifted, Unstable, Failed} {
		add(string(verdict), "", func(s *subject) bool { return s.Verdict == verdict && len(s.Cases) > 0 })
	}
	for _, change := range changes[:len(changes)-1] {
		add(changeLabels[change], change, func(s *subject) bool { return s.has(change) })
	}
	add("whole binary", "", func(s *subject) bool { return len(s.Changes) == 0 })
	add("known", "", func(s *subject) bool { return s.Known != "" && len(s.Cases) > 0 })
	if a.Consequences > 0 {
		out.Rows = append(out.Rows, row{"consequences", a.Consequences, "in other answers, which only repeat the changes above", Consequence})
	}
	for _, f := range a.asides {
		label := "answers " + string(f.Verdict)
		if f.Verdict == Broken {
			label = string(Broken)
		}
		out.Rows = append(out.Rows, row{Label: label, Count: len(f.Cases), Text: cmp.Or(f.Reason, "such as "+strings.TrimPrefix(f.labels[0], a.Name+": "))})
	}
	out.Title = a.title()
	return out
}

func (a *account) title() string {
	changed, fresh := 0, 0
	for _, s := range a.Functions {
		if s.Fate == Appeared || s.Fate == Split {
			fresh++
		} else if !s.has(Consequence) {
			changed++
		}
	}
	title := count(changed, "function") + " changed"
	switch {
	case a.cases.verdicts[Broken] > 0:
		return "could not be checked"
	case changed == 0:
		title = "no function changed"
	case a.OldFunctions > 0:
		title = fmt.Sprintf("%d of %s changed", changed, count(a.OldFunctions, "function"))
	}
	if fresh > 0 {
		title += fmt.Sprintf(", %d new", fresh)
	}
	if a.OldFunctions != a.NewFunctions && min(a.OldFunctions, a.NewFunctions) > 0 {
		title += fmt.Sprintf("; it now has %d", a.NewFunctions)
	}
	return title
}

// describe names some of the subjects that have one change.
func describe(change Change, subjects []*subject) string {
	var names []string
	switch change {
	case Merged, Split:
		var holders []string
		shares := map[string]int{}
		for _, s := range subjects {
			holder := shorten(cmp.Or(s.Holder.Name, s.Holder.Address), maxNameBytes)
			if shares[holder]++; shares[holder] == 1 {
				holders = append(holders, holder)
			}
		}
		direction := map[Change]string{Merged: "into ", Split: "from "}[change]
		if len(subjects) == 1 {
			return subjects[0].name() + " " + direction + holders[0]
		}
		slices.SortStableFunc(holders, func(a, b string) int { return shares[b] - shares[a] })
		for _, holder := range holders {
			names = append(names, strings.TrimSuffix(fmt.Sprintf("%s (%d)", holder, shares[holder]), " (1)"))
		}
		return direction + someWithin(names, maxListBytes-len(direction))
	case Renamed:
		for _, s := range subjects {
			names = append(names, shorten(s.OldName, maxNameBytes)+" → "+s.name())
		}
	default:
		for _, s := range subjects {
			names = append(names, s.name())
		}
	}
	if change == Vanished && !subjects[0].HolderUnknown {
		const lead = "no function holds the code of "
		return lead + someWithin(names, maxListBytes-len(lead))
	}
	return someWithin(names, maxListBytes)
}

// someWithin lists at least one name, and more while they fit.
func someWithin(names []string, room int) string {
	text := names[0]
	for _, name := range names[1:] {
		if len(text)+len(name) > room {
			return text + ", …"
		}
		text += ", " + name
	}
	return text
}
