package report

import (
	"cmp"
	"slices"
	"strings"
)

// Finding gathers the cases that seem to have one cause: the same verdict, and
// a difference in the same field of the same operation, or else the same reason.
type Finding struct {
	Verdict   Verdict `json:"verdict"`
	Operation string  `json:"operation,omitzero"`
	Field     string  `json:"field,omitzero"`
	Kind      Kind    `json:"kind,omitzero"`
	Reason    string  `json:"reason,omitzero"`
	Known     string  `json:"known,omitzero"`
	Cases     []int   `json:"cases"` // indexes into the report's cases

	inCode  bool     // it shows as a line diff
	example []string // what its first case has to say about it
	labels  []string // of its first few cases
}

// Findings groups every case that is not same or passed, the most serious first.
// A case that differs in several fields is in several findings.
func (r *Report) Findings() []Finding {
	var set findingSet
	for index, c := range r.walk(true) {
		set.add(index, c)
	}
	return set.sorted()
}

type findingSet struct {
	findings []Finding
	position map[findingKey]int
}

type findingKey struct {
	verdict                         Verdict
	kind                            Kind
	operation, field, reason, known string
	own                             int
}

func (set *findingSet) add(index int, c Case) {
	if c.Verdict.uneventful() {
		return
	}
	k := findingKey{verdict: c.Verdict, operation: c.Operation, known: c.Known}
	if len(c.Differences) == 0 {
		k.reason = c.Reason
		if c.Output != "" && c.Fails() {
			k.own = index + 1 // its log must be shown
		}
		set.join(k, index, c, Difference{})
	}
	for _, d := range c.Differences {
		k.field, k.kind = causeOf(d), d.Kind
		set.join(k, index, c, d)
	}
}

func (set *findingSet) join(k findingKey, index int, c Case, d Difference) {
	at, seen := set.position[k]
	if !seen {
		if set.position == nil {
			set.position = map[findingKey]int{}
		}
		at, set.position[k] = len(set.findings), len(set.findings)
		set.findings = append(set.findings, Finding{Verdict: k.verdict, Operation: k.operation, Field: k.field, Kind: k.kind, Reason: k.reason, Known: k.known, example: c.example(d)})
	}
	f := &set.findings[at]
	if f.inCode = f.inCode || d.Lines != ""; seen && f.Cases[len(f.Cases)-1] == index {
		return
	}
	if f.Cases = append(f.Cases, index); len(f.labels) <= maxNamedCases {
		f.labels = append(f.labels, c.label())
	}
}

func (set *findingSet) sorted() []Finding {
	findings := set.findings
	kinds := []Kind{"", Observation, Renumbering, Prose}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			trueFirst(a.Known == "", b.Known == ""),
			cmp.Compare(a.Verdict.rank(), b.Verdict.rank()),
			cmp.Compare(slices.Index(kinds, a.Kind), slices.Index(kinds, b.Kind)),
			trueFirst(a.inCode, b.inCode),
			cmp.Compare(len(b.Cases), len(a.Cases)),
			cmp.Compare(a.Operation, b.Operation),
			cmp.Compare(a.Field, b.Field))
	})
	return findings
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// causeOf returns the field of the difference's finding. One renumbering shows in
// every list of a value flow, so those count as one field.
func causeOf(d Difference) string {
	const flow = "native_value_flow"
	if outer, _, inFlow := strings.Cut(d.Field, flow); inFlow && d.Kind == Renumbering {
		return outer + flow
	}
	return d.Field
}

func (f Finding) fails() bool { return Case{Verdict: f.Verdict, Known: f.Known}.Fails() }

// subject names the operation and field, either of which may be empty.
func (f Finding) subject() string {
	if f.Operation == "" || f.Field == "" {
		return f.Operation + f.Field
	}
	return f.Operation + " " + f.Field
}

// extent counts the cases, and marks a finding that means little.
func (f Finding) extent() string {
	return count(len(f.Cases), "case") + map[Kind]string{Renumbering: ", only renumbered", Prose: ", only prose"}[f.Kind]
}
