package baseline

import (
	"context"
	"errors"
	"slices"

	"github.com/rea-conform/rea/provider/replay/transcript"
)

// edits knows which mutation leads to each recorded state.
type edits map[transcript.State]transcript.Question

// chain returns the mutations that lead from a fresh analysis to a state.
func (known edits) chain(state transcript.State) (chain []transcript.Question, whole bool) {
	for state != transcript.Unedited {
		mutation, found := known[state]
		if !found {
			return nil, false
		}
		chain, state = append(chain, mutation), mutation.State
	}
	slices.Reverse(chain)
	return chain, true
}

// askAll asks each question in the state that it was recorded in. Every chain
// of edits after the first needs an analysis of its own.
func (a *asker) askAll(ctx context.Context, asked *agenda, known edits, leaveOut exclusion) error {
	ends := slices.DeleteFunc(slices.Clone(asked.ends), func(end transcript.State) bool {
		_, whole := known.chain(end)
		return !whole
	})
	// The longest chains come first, and take in the states along their way.
	slices.SortStableFunc(ends, func(a, b transcript.State) int { return b.Edits() - a.Edits() })
	visited, edited := map[transcript.State]bool{}, false
	visit := func(state transcript.State) error {
		if visited[state] {
			return nil
		}
		visited[state] = true
		return a.askReads(ctx, asked.reads[state], leaveOut)
	}
	err := visit(transcript.Unedited)
	for _, end := range ends {
		if err != nil || visited[end] {
			continue
		}
		if edited {
			if err := a.restart(); err != nil {
				return err
			}
		}
		chain, _ := known.chain(end)
		edited, err = true, a.follow(ctx, chain, visit)
	}
	for _, q := range asked.edited {
		if _, whole := known.chain(q.State); !whole {
			a.skip(q, errors.New("the recording lacks the edits that came before the question"))
		} else if a.answers.find(q) == nil && a.skipped[q.Key()] == "" {
			a.skip(q, errors.New("the provider cannot make an edit that came before the question"))
		}
	}
	return err
}

// follow makes the edits one by one, and visits the state after each.
func (a *asker) follow(ctx context.Context, chain []transcript.Question, visit func(transcript.State) error) error {
	for _, mutation := range chain {
		e, err := a.askAfresh(ctx, mutation) // another chain may have made it, but not in this analysis
		if e != nil && a.answers.find(mutation) == nil {
			_, err = a.keep(e)
		}
		if e == nil || err != nil {
			return err
		}
		if err := visit(mutation.Next()); err != nil {
			return err
		}
	}
	return nil
}

func (a *asker) restart() error {
	fresh, err := a.provider.Bind(a.target)
	if err != nil {
		return err
	}
	a.say("importing again, for other edits")
	edited := a.analysis
	a.analysis = fresh
	return edited.Close()
}
