package workflow

import (
	"context"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// findUses takes an address or a name. A provider need not serve find_uses;
// without it, a name must be exact, and only references to the very address are seen.
func (r *run) findUses(ctx context.Context, place string) (found result.Uses, err error) {
	if r.Traits.Refusal(ops.FindUses) == "" {
		_, err = r.ask(ctx, ops.FindUses, with("address", place), &found)
		return found, err
	}
	if found.Address = place; !result.IsExplicitAddress(place) {
		if found.Address, err = r.addressOfExactName(ctx, place); err != nil {
			return found, err
		}
	}
	var sources []string
	_, err = r.ask(ctx, ops.Xrefs, with("address", found.Address), &sources)
	for _, source := range sources {
		found.Uses = append(found.Uses, result.Use{Source: source, Target: found.Address})
	}
	return found, err
}

func (r *run) addressOfExactName(ctx context.Context, name string) (string, error) {
	var rows []result.Row
	if _, err := r.ask(ctx, ops.ListNames, with("name", name), &rows); err != nil {
		return "", err
	}
	var candidates []lookup.Candidate
	for _, row := range rows {
		candidates = append(candidates, lookup.Candidate{Name: name, Address: row.Address})
	}
	switch candidates = slices.Compact(candidates); len(candidates) {
	case 0:
		return "", lookup.NotFound(ops.ListNames, "symbol", name, nil)
	case 1:
		return candidates[0].Address, nil
	}
	return "", lookup.Ambiguous(ops.ListNames, name, candidates)
}

// NameXrefs is the result of find_xrefs_to_name.
type NameXrefs struct {
	Status  string   `json:"status"` // resolved or unresolved
	Name    string   `json:"name"`
	Address string   `json:"address,omitzero"`
	Xrefs   []string `json:"xrefs,omitzero"`
	Reason  string   `json:"reason,omitzero"`
}

func xrefsToName(ctx context.Context, r *run, parameters canon.Value) (any, error) {
	name := parameters.Get("name").Text()
	found, err := r.findUses(ctx, name)
	if fault.IsRejected(err, fault.NotFound) {
		return NameXrefs{Status: "unresolved", Name: name, Reason: "name_not_found"}, nil
	}
	sources := make([]string, len(found.Uses))
	for i, use := range found.Uses {
		sources[i] = use.Source
	}
	return NameXrefs{Status: "resolved", Name: name, Address: found.Address, Xrefs: slices.Compact(sources)}, err
}
