package baseline

import (
	"context"
	"fmt"
	"sync"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/provider/replay"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// Progress is told, from any goroutine, what is being done to a binary. An empty text means that it is done with.
type Progress func(binary, text string)

func (p Progress) about(binary string) func(string) {
	return func(text string) {
		if p != nil {
			p(binary, text)
		}
	}
}

// asker puts questions to a fresh analysis of one target. It goes past the
// session, whose cache must not answer and whose ledger would keep every record.
type asker struct {
	provider session.Provider
	target   target.Target
	analysis session.Analysis
	say      func(text string)
	// onAnswer, if set, is told each new answer. Calls do not overlap.
	onAnswer func(*transcript.Exchange) error

	mu      sync.Mutex
	answers *targetAnswers
	skipped map[string]string // why, by Question.Key
}

func newAsker(provider session.Provider, t target.Target, say func(string)) (*asker, error) {
	analysis, err := provider.Bind(t)
	if err != nil {
		return nil, err
	}
	answers := newTargetAnswers(replay.HeaderOf(t, analysis))
	return &asker{provider: provider, target: t, analysis: analysis, say: say, answers: answers, skipped: map[string]string{}}, nil
}

func (a *asker) close() error { return a.analysis.Close() }

// begin asks for the functions. A refusal here means that the import failed, and is no answer.
func (a *asker) begin(ctx context.Context) error {
	a.say("importing")
	ctx = session.WithProgress(ctx, func(phase, text string) { a.say(phase + ": " + text) })
	e, err := a.ask(ctx, listFunctions)
	if e != nil && e.refused {
		return e.exchange().Err
	}
	return err
}

// ask returns the answer to a question, or nil if the question does not apply.
// An error means that the provider cannot go on, or gave a damaged answer.
func (a *asker) ask(ctx context.Context, q transcript.Question) (*entry, error) {
	a.mu.Lock()
	held := a.answers.find(q)
	a.mu.Unlock()
	if held != nil {
		return held, nil
	}
	e, err := a.call(ctx, q)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case fault.Is(err, fault.CapabilityUnavailable):
		a.skip(q, err)
		return nil, nil
	case err != nil && !evidence.Repeatable(err):
		return nil, err
	case err != nil:
		e = &transcript.Exchange{Question: q, Err: a.target.Portable(err)}
	case e.Damaged():
		return nil, fmt.Errorf("%s: %w", q, e.Damage())
	}
	held = newEntry(a.answers.header, e)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.answers.put(held)
	if a.onAnswer != nil {
		return held, a.onAnswer(e)
	}
	return held, nil
}

func (a *asker) skip(q transcript.Question, why error) {
	reason := why.Error()
	if transcript.IsMiss(fault.From(why)) { // without the particulars, so that these make one finding
		reason = "the provider's recording lacks the question"
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.skipped[q.Key()] = reason
}

func (a *asker) call(ctx context.Context, q transcript.Question) (*transcript.Exchange, error) {
	terms := a.analysis.Terms()
	if reason := terms.Traits.Refusal(q.Operation); reason != "" {
		return nil, fault.Unsupported(terms.Profile.Provider.ID, q.Operation, reason)
	}
	op, _ := ops.Find(q.Operation)
	if !op.Composed() {
		answer, err := a.callPrimitive(ctx, q.Operation, q.Parameters)
		return &transcript.Exchange{Question: q, Answer: answer}, err
	}
	composed, err := session.Compose(ctx, a.analysis, op, q.Parameters)
	return &transcript.Exchange{Question: q, Answer: composed.Answer, Workflow: &composed.Profile}, err
}

func (a *asker) callPrimitive(ctx context.Context, operation string, parameters canon.Value) (session.Answer, error) {
	op, known := ops.Find(operation)
	if !known {
		return session.Answer{}, fault.Unsupported(a.answers.header.Profile.Provider.ID, operation, "this release does not know the operation.")
	}
	parameters, err := op.Normalize(parameters)
	if err != nil {
		return session.Answer{}, err
	}
	return a.analysis.Call(ctx, session.Request{Operation: operation, Parameters: parameters})
}

// askReads asks the questions about one function in a row, as a sweep does, so
// that the provider can reuse its decompilation.
func (a *asker) askReads(ctx context.Context, asked []*entry) error {
	var subjects [][]*entry
	position := map[string]int{}
	for _, e := range asked {
		if _, seen := position[e.about]; !seen {
			position[e.about], subjects = len(subjects), append(subjects, nil)
		}
		subjects[position[e.about]] = append(subjects[position[e.about]], e)
	}
	return each(ctx, a, "function or address", subjects, func(ctx context.Context, subject []*entry) (err error) {
		for i := 0; i < len(subject) && err == nil; i++ {
			_, err = a.ask(ctx, subject[i].Question)
		}
		return err
	})
}

// each runs step for every item, several at a time, and counts them off as noun.
func each[T any](ctx context.Context, a *asker, noun string, items []T, step func(context.Context, T) error) error {
	return parallel.Calls(ctx, len(items), func(ctx context.Context, i int) error {
		a.say(fmt.Sprintf("%s %d of %d", noun, i+1, len(items)))
		return step(ctx, items[i])
	})
}
