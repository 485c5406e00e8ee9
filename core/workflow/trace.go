package workflow

import (
	"context"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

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
	Target     string             `json:"target_address"`
	Source     string             `json:"source_address"`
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
	sources, err := each(ctx, targets, r.xrefs)
	if err != nil {
		return nil, err
	}
	for i, target := range targets {
		for _, source := range sources[i] {
			trace.References = append(trace.References, TraceReference{Target: target, Source: source})
		}
	}
	trace.References, err = each(ctx, trace.References, func(ctx context.Context, reference TraceReference) (TraceReference, error) {
		_, err := r.ask(ctx, ops.ResolveContainingProcedure, with("address", reference.Source), &reference.Containing)
		return reference, err
	})
	return trace, err
}

func (r *run) xrefs(ctx context.Context, address string) (sources []string, err error) {
	_, err = r.ask(ctx, ops.Xrefs, with("address", address), &sources)
	return sources, err
}

// NameXrefs is the result of find_xrefs_to_name.
type NameXrefs struct {
	Status  string   `json:"status"` // resolved or unresolved
	Name    string   `json:"name"`
	Address string   `json:"address,omitzero"`
	Xrefs   []string `json:"xrefs,omitzero"`
	Reason  string   `json:"reason,omitzero"`
}

func xrefsToName(ctx context.Context, r *run, parameters canon.Value) (_ any, err error) {
	name := parameters.Get("name").Text()
	var rows []result.Row
	if _, err := r.ask(ctx, ops.ListNames, with("name", name), &rows); err != nil {
		return nil, err
	}
	var candidates []lookup.Candidate
	for _, row := range rows {
		candidates = append(candidates, lookup.Candidate{Name: name, Address: row.Address})
	}
	switch candidates = slices.Compact(candidates); len(candidates) {
	case 0:
		return NameXrefs{Status: "unresolved", Name: name, Reason: "name_not_found"}, nil
	case 1:
		found := NameXrefs{Status: "resolved", Name: name, Address: candidates[0].Address}
		found.Xrefs, err = r.xrefs(ctx, found.Address)
		return found, err
	}
	return nil, lookup.Ambiguous(ops.FindXrefsToName, name, candidates).Remedy("Give xrefs the address of the one you mean.")
}
