package replay

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"sync"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// Asker returns the result of a question, or nil if the provider refuses it or lacks the operation. It is called concurrently.
type Asker func(context.Context, transcript.Question) (canon.Value, error)

// SweepUses asks what a sweep of the functions leaves out, and what a replay needs to trace any text: the
// uses of each string and of each datum that the file names, and of the pointers that lead to these or to a function.
// The answers of keep belong in the recording. Those of look only show the way.
func SweepUses(ctx context.Context, keep, look Asker) error {
	texts, textsErr := list[result.Row](ctx, look, ops.ListStrings)
	functions, functionsErr := list[result.Row](ctx, look, ops.ListProcedures)
	names, namesErr := list[result.NameRow](ctx, look, ops.ListNames)
	if err := cmp.Or(textsErr, functionsErr, namesErr); err != nil {
		return err
	}
	s := usesSweep{look: look, seen: map[string]bool{}}
	var entries, data []string
	for _, row := range functions {
		entries = s.appendNew(entries, row.Address)
	}
	for _, row := range texts {
		data = s.appendNew(data, row.Address)
	}
	for _, row := range names {
		if row.Symbol.Source == "imported" && row.Symbol.Type != "function" {
			data = s.appendNew(data, row.Address)
		}
	}
	if _, err := askEach(ctx, keep, ops.Xrefs, data, nil); err != nil {
		return err
	}
	if err := s.noteBodies(ctx, entries); err != nil {
		return err
	}
	toFunctions, err := askEach(ctx, look, ops.FindUses, entries, s.sourcesOutsideBodies)
	if err != nil {
		return err
	}
	sources, err := askEach(ctx, keep, ops.FindUses, data, s.sourcesOutsideBodies)
	sources = append(sources, toFunctions...)
	for hop := 0; hop < workflow.MaxPointerHops && err == nil; hop++ {
		var pointers []string
		for _, source := range sources {
			pointers = s.appendNew(pointers, source)
		}
		sources, err = askEach(ctx, keep, ops.FindUses, pointers, s.sourcesOutsideBodies)
	}
	return err
}

func list[Row any](ctx context.Context, look Asker, operation string) (rows []Row, err error) {
	value, err := look(ctx, transcript.Question{Operation: operation, Parameters: canon.Value("{}")})
	_ = value.Decode(&rows) // a list that is refused has nothing to ask about
	return rows, err
}

type usesSweep struct {
	look Asker
	seen map[string]bool
	code []result.Range // in order
}

func (s *usesSweep) appendNew(addresses []string, address string) []string {
	if s.seen[address] {
		return addresses
	}
	s.seen[address] = true
	return append(addresses, address)
}

func (s *usesSweep) noteBodies(ctx context.Context, entries []string) error {
	var mu sync.Mutex
	_, err := askEach(ctx, s.look, ops.ResolveContainingProcedure, entries, func(found canon.Value) []string {
		var ranges []result.Range
		_ = found.Get("procedure", "body", "ranges").Decode(&ranges) // without them, the sweep only asks more
		mu.Lock()
		defer mu.Unlock()
		s.code = append(s.code, ranges...)
		return nil
	})
	slices.SortFunc(s.code, func(a, b result.Range) int {
		return cmp.Or(result.CompareAddresses(a.Start, b.Start), result.CompareAddresses(a.End, b.End))
	})
	return err
}

func (s *usesSweep) sourcesOutsideBodies(found canon.Value) (sources []string) {
	for _, use := range found.Get("uses").Elements() {
		source := use.Get("source_address").Text()
		after := sort.Search(len(s.code), func(i int) bool { return result.CompareAddresses(s.code[i].Start, source) > 0 })
		if after == 0 || result.CompareAddresses(s.code[after-1].End, source) < 0 {
			sources = append(sources, source)
		}
	}
	return sources
}

// askEach asks about each address, and returns the addresses that next, which may be nil, finds in the results.
func askEach(ctx context.Context, ask Asker, operation string, addresses []string, next func(canon.Value) []string) ([]string, error) {
	found := make([][]string, len(addresses))
	err := parallel.Calls(ctx, len(addresses), func(ctx context.Context, i int) error {
		value, err := ask(ctx, transcript.Question{Operation: operation, Parameters: canon.Join(canon.Object{"address": canon.Quote(addresses[i])})})
		if next != nil {
			found[i] = next(value)
		}
		return err
	})
	return slices.Concat(found...), err
}
