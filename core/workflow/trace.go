package workflow

import (
	"context"
	"fmt"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// MaxPointerHops is how many tables may lie between a match and the code that uses it.
const MaxPointerHops = 3

// Trace is the result of trace_feature.
type Trace struct {
	Query      string           `json:"query"`
	SearchMode string           `json:"search_mode"`
	Matches    []TraceMatch     `json:"matches"`
	References []TraceReference `json:"references"`
	Truncated  bool             `json:"truncated"`
	Unknowns   []string         `json:"residual_unknowns"`
}

// TraceMatch is a string or a function name that holds the query.
type TraceMatch struct {
	Type string `json:"type"` // string or procedure
	result.Row
}

// TraceReference is one use of a match.
type TraceReference struct {
	Target string `json:"target_address"` // the match's
	Source string `json:"source_address"`
	// Text is the rest of the string, if the use starts after its first byte.
	Text string `json:"text,omitzero"`
	// Through is the address of a pointer to the match. The source refers to that
	// pointer or to its table, or to a further table that leads there.
	Through    string             `json:"through,omitzero"`
	Containing result.Containment `json:"containing_procedure"`
}

func traceFeature(ctx context.Context, r *run, parameters canon.Value) (any, error) {
	trace := Trace{Query: parameters.Get("query").Text(), SearchMode: "literal"}
	search := canon.Object{"pattern": parameters.Get("query"), "case_sensitive": parameters.Get("case_sensitive")}
	var targets []string
	seen := map[string]bool{}
	for _, kind := range []struct{ name, operation string }{{"string", ops.SearchStrings}, {"procedure", ops.SearchProcedures}} {
		var rows []result.Row
		if _, err := r.ask(ctx, kind.operation, search, &rows); err != nil {
			return nil, err
		}
		for _, row := range rows {
			if trace.Matches = append(trace.Matches, TraceMatch{kind.name, row}); !seen[row.Address] {
				seen[row.Address], targets = true, append(targets, row.Address)
			}
		}
	}
	users, err := each(ctx, targets, r.usersOf)
	for _, references := range users {
		trace.References = append(trace.References, references...)
		if len(references) > 0 && !slices.ContainsFunc(references, TraceReference.inCode) {
			trace.Unknowns = append(trace.Unknowns, fmt.Sprintf("Which code reaches %s through %s?", references[0].Target, references[0].Source))
		}
	}
	return trace, err
}

func (t TraceReference) inCode() bool { return t.Containing.Found }

// usersOf returns the references to a match, each pointer followed by the code that it leads to.
func (r *run) usersOf(ctx context.Context, target string) (references []TraceReference, err error) {
	direct, err := r.referencesTo(ctx, target)
	for _, reference := range direct {
		if references = append(references, reference); reference.inCode() || err != nil {
			continue
		}
		var users []TraceReference
		users, err = r.codeBehind(ctx, reference.Source)
		for _, user := range users {
			user.Target, user.Text, user.Through = target, reference.Text, reference.Source
			references = append(references, user)
		}
	}
	return references, err
}

// codeBehind returns the nearest code that reaches a pointer.
func (r *run) codeBehind(ctx context.Context, pointer string) (code []TraceReference, err error) {
	if r.Traits.Refusal(ops.FindUses) != "" {
		return nil, nil
	}
	seen := map[string]bool{pointer: true}
	for hop, level := 0, []string{pointer}; hop < MaxPointerHops && len(code) == 0; hop++ {
		var next []string
		for _, address := range level {
			references, err := r.referencesTo(ctx, address)
			if err != nil {
				return nil, err
			}
			for _, reference := range references {
				switch {
				case seen[reference.Source]:
				case reference.inCode():
					code = append(code, reference)
				default:
					next = append(next, reference.Source)
				}
				seen[reference.Source] = true
			}
		}
		level = next
	}
	return code, nil
}

func (r *run) referencesTo(ctx context.Context, address string) ([]TraceReference, error) {
	found, err := r.findUses(ctx, address)
	if err != nil {
		return nil, err
	}
	references, err := each(ctx, found.Uses, func(ctx context.Context, use result.Use) (TraceReference, error) {
		reference := TraceReference{Target: address, Source: use.Source, Text: use.Text}
		_, err := r.ask(ctx, ops.ResolveContainingProcedure, with("address", use.Source), &reference.Containing)
		return reference, err
	})
	// A loop over a string refers to several of its bytes from one instruction.
	return slices.CompactFunc(references, func(a, b TraceReference) bool { return a.Source == b.Source }), err
}
