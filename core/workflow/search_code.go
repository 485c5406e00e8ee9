package workflow

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/plumbing/progress"
)

// CodeMatch is a row of search_pseudocode.
type CodeMatch struct {
	Address string   `json:"address"` // of the function
	Name    string   `json:"name"`
	Line    int      `json:"line"` // from 1, in the function's procedure_pseudo_code
	Value   string   `json:"value"`
	Before  []string `json:"before"`
	After   []string `json:"after"`
}

const searchedByLine = "Each line is searched by itself, and the decompiler wraps a long statement over several. Imports and their stubs are not searched. The notes on one function's pseudocode come with procedure_pseudo_code."

func searchPseudocode(ctx context.Context, r *run, parameters canon.Value) (any, error) {
	params, err := ops.SearchPseudocodeOp.Decode(parameters)
	if err != nil {
		return nil, err
	}
	holdsPattern, err := lookup.TextMatcher(params.Pattern, params.Mode == "regex", params.CaseSensitive)
	if err != nil {
		return nil, err
	}
	functions, err := r.ownFunctions(ctx)
	if err != nil {
		return nil, err
	}
	r.keepNotes(ops.SearchPseudocode, searchedByLine)
	done := progress.Count(ctx, "decompiling", len(functions))
	found, err := each(ctx, functions, func(ctx context.Context, f result.ProcedureRef) ([]CodeMatch, error) {
		defer done()
		text, failure, err := r.pseudocodeOf(ctx, f.Address)
		if failure != nil {
			// An engine that has died would fail every function, and must not pass for a search that found nothing.
			if _, err := r.entryOf(ctx, f.Address); err != nil {
				return nil, err
			}
			r.keepNotes(ops.SearchPseudocode, fmt.Sprintf("%sThe function %.200s at %s was not searched: %s", result.NotePrefix, f.Name, f.Address, failure.Message))
		}
		return matchesIn(f, text, holdsPattern, params.Context), err
	})
	// What the decompiler observed in each function would bury the notes on those that were not searched.
	maps.DeleteFunc(r.notes, func(n note, _ bool) bool {
		return n.operation == ops.ProcedurePseudoCode && strings.HasPrefix(n.text, result.NotePrefix) && !evidence.IsDamage(n.text)
	})
	return slices.Concat(found...), err
}

func matchesIn(f result.ProcedureRef, text string, holdsPattern func(string) bool, context int) (matches []CodeMatch) {
	if text == "" {
		return nil
	}
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
	for i, line := range lines {
		if holdsPattern(line) {
			matches = append(matches, CodeMatch{f.Address, f.Name, i + 1, line, lines[max(0, i-context):i], lines[i+1 : min(len(lines), i+1+context)]})
		}
	}
	return matches
}
