package baseline

import (
	"context"
	"errors"
	"slices"

	"github.com/rea-conform/rea/provider/replay/transcript"
)

// edits knows which mutation leads to each recorded state.
type edits map[transcript.State]transcript.Question

func editsOf(s *targetAnswers) edits {
	known := edits{}
	for _, e := range s.entries {
		if e.header.Traits.Mutates(e.Operation) {
			known[e.Next()] = e.Question
		}
	}
	return known
}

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

// askAll asks each entry's question in the state that it was recorded in. Every chain
// of edits after the first needs an analysis of its own.
func (a *asker) askAll(ctx context.Context, asked []*entry, known edits) error {
	reads := map[transcript.State][]*entry{}
	var ends []transcript.State
	for _, e := range asked {
		end := e.State
		if e.header.Traits.Mutates(e.Operation) {
			end = e.Next()
		} else {
			reads[end] = append(reads[end], e)
		}
		if _, whole := known.chain(end); !whole {
			a.skip(e.Question, errors.New("the recording lacks the edits that came before the question"))
		} else if !slices.Contains(ends, end) {
			ends = append(ends, end)
		}
	}
	// The longest chains come first, and take in the states along their way.
	slices.SortStableFunc(ends, func(a, b transcript.State) int { return b.Edits() - a.Edits() })
	visited, edited := map[transcript.State]bool{}, false
	visit := func(state transcript.State) error {
		if visited[state] {
			return nil
		}
		visited[state] = true
		return a.askReads(ctx, reads[state])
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
	for _, e := range asked {
		if a.answers.find(e.Question) == nil && a.skipped[e.Key()] == "" {
			a.skip(e.Question, errors.New("the provider cannot make an edit that came before the question"))
		}
	}
	return err
}

// follow makes the edits one by one, and visits the state after each.
func (a *asker) follow(ctx context.Context, chain []transcript.Question, visit func(transcript.State) error) error {
	for _, mutation := range chain {
		delete(a.answers.entries, mutation.Key()) // another chain may have made it, but not in this analysis
		if e, err := a.ask(ctx, mutation); e == nil || err != nil {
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
