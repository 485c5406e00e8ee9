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

// interview puts questions to a fresh analysis of one target. It goes past the
// session, whose cache must not answer and whose ledger would keep every record.
type interview struct {
	provider session.Provider
	target   target.Target
	analysis session.Analysis
	say      func(text string)
	// heard, if set, is told each new answer. Calls do not overlap.
	heard func(*transcript.Exchange) error

	mu      sync.Mutex
	answers *sheet
	skipped map[string]string // why, by Question.Key
}

func startInterview(provider session.Provider, t target.Target, say func(string)) (*interview, error) {
	analysis, err := provider.Bind(t)
	if err != nil {
		return nil, err
	}
	answers := newSheet(replay.HeaderOf(t, analysis))
	return &interview{provider: provider, target: t, analysis: analysis, say: say, answers: answers, skipped: map[string]string{}}, nil
}

func (v *interview) close() error { return v.analysis.Close() }

// begin asks for the functions. A refusal here means that the import failed, and is no answer.
func (v *interview) begin(ctx context.Context) error {
	v.say("importing")
	ctx = session.WithProgress(ctx, func(phase, text string) { v.say(phase + ": " + text) })
	e, err := v.ask(ctx, listFunctions)
	if e != nil && e.refused {
		return e.exchange().Err
	}
	return err
}

// ask returns the answer to a question, or nil if the question does not apply.
// An error means that the provider cannot go on, or gave a damaged answer.
func (v *interview) ask(ctx context.Context, q transcript.Question) (*entry, error) {
	v.mu.Lock()
	held := v.answers.find(q)
	v.mu.Unlock()
	if held != nil {
		return held, nil
	}
	e, err := v.call(ctx, q)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case fault.Is(err, fault.CapabilityUnavailable):
		v.skip(q, err)
		return nil, nil
	case err != nil && !evidence.Repeatable(err):
		return nil, err
	case err != nil:
		e = &transcript.Exchange{Question: q, Err: v.target.Portable(err)}
	case e.Damaged():
		return nil, fmt.Errorf("%s: %w", q, e.Damage())
	}
	held = newEntry(v.answers.header, e)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.answers.put(held)
	if v.heard != nil {
		return held, v.heard(e)
	}
	return held, nil
}

func (v *interview) skip(q transcript.Question, why error) {
	reason := why.Error()
	if transcript.IsMiss(fault.From(why)) { // without the particulars, so that these make one finding
		reason = "the provider's recording lacks the question"
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.skipped[q.Key()] = reason
}

func (v *interview) call(ctx context.Context, q transcript.Question) (*transcript.Exchange, error) {
	terms := v.analysis.Terms()
	if reason := terms.Traits.Refusal(q.Operation); reason != "" {
		return nil, fault.Unsupported(terms.Profile.Provider.ID, q.Operation, reason)
	}
	op, _ := ops.Find(q.Operation)
	if !op.Composed() {
		answer, err := v.callPrimitive(ctx, q.Operation, q.Parameters)
		return &transcript.Exchange{Question: q, Answer: answer}, err
	}
	composed, err := session.Compose(ctx, v.analysis, op, q.Parameters)
	return &transcript.Exchange{Question: q, Answer: composed.Answer, Workflow: &composed.Profile}, err
}

func (v *interview) callPrimitive(ctx context.Context, operation string, parameters canon.Value) (session.Answer, error) {
	op, known := ops.Find(operation)
	if !known {
		return session.Answer{}, fault.Unsupported(v.answers.header.Profile.Provider.ID, operation, "this release does not know the operation.")
	}
	parameters, err := op.Normalize(parameters)
	if err != nil {
		return session.Answer{}, err
	}
	return v.analysis.Call(ctx, session.Request{Operation: operation, Parameters: parameters})
}

// askReads asks the questions about one function in a row, as a sweep does, so
// that the provider can reuse its decompilation.
func (v *interview) askReads(ctx context.Context, asked []*entry) error {
	var subjects [][]*entry
	position := map[string]int{}
	for _, e := range asked {
		if _, seen := position[e.about]; !seen {
			position[e.about], subjects = len(subjects), append(subjects, nil)
		}
		subjects[position[e.about]] = append(subjects[position[e.about]], e)
	}
	return each(ctx, v, "function or address", subjects, func(ctx context.Context, subject []*entry) (err error) {
		for i := 0; i < len(subject) && err == nil; i++ {
			_, err = v.ask(ctx, subject[i].Question)
		}
		return err
	})
}

// each runs step for every item, several at a time, and counts them off as noun.
func each[T any](ctx context.Context, v *interview, noun string, items []T, step func(context.Context, T) error) error {
	return parallel.Calls(ctx, len(items), func(ctx context.Context, i int) error {
		v.say(fmt.Sprintf("%s %d of %d", noun, i+1, len(items)))
		return step(ctx, items[i])
	})
}
