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
	onAnswer func(e *transcript.Exchange, size int) error

	answers *answers

	mu              sync.Mutex
	heard, failures int               // how many answers there are, and how many of them are failures of the engine
	skipped         map[string]string // why, by Question.Key
}

func newAsker(provider session.Provider, t target.Target, say func(string)) (*asker, error) {
	analysis, err := provider.Bind(t)
	if err != nil {
		return nil, err
	}
	answers := newAnswers(replay.HeaderOf(t, analysis))
	return &asker{provider: provider, target: t, analysis: analysis, say: say, answers: answers, skipped: map[string]string{}}, nil
}

// close ends the analysis, and frees its memory. The answers stay until they are closed too.
func (a *asker) close() error {
	analysis := a.analysis
	a.analysis = nil
	a.answers.shrink()
	return analysis.Close()
}

// begin asks for the functions. A refusal here means that the import failed, and is no answer.
func (a *asker) begin(ctx context.Context) error {
	a.say("importing")
	ctx = session.WithProgress(ctx, func(phase, text string) { a.say(phase + ": " + text) })
	l, err := a.ask(ctx, listFunctions)
	if l != nil && l.Refused() {
		return a.answers.parse(l).Err
	}
	return err
}

// ask returns the answer to a question, or nil if the question does not apply.
// An error means that the provider cannot go on, or gave a damaged answer.
func (a *asker) ask(ctx context.Context, q transcript.Question) (*transcript.Line, error) {
	if held := a.answers.find(q); held != nil {
		return held, nil
	}
	e, err := a.askAfresh(ctx, q)
	if e == nil {
		return nil, err
	}
	return a.keep(e)
}

// peek returns a result, or nil, and does not keep a new one.
func (a *asker) peek(ctx context.Context, q transcript.Question) (canon.Value, error) {
	if held := a.answers.find(q); held != nil || a.analysis == nil {
		return a.answers.parse(held).Result, nil
	}
	e, err := a.askAfresh(ctx, q)
	if e == nil {
		return nil, err
	}
	return e.Result, nil
}

func (a *asker) askAfresh(ctx context.Context, q transcript.Question) (*transcript.Exchange, error) {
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
	return e, nil
}

func (a *asker) keep(e *transcript.Exchange) (*transcript.Line, error) {
	l := transcript.NewLine(e)
	if err := a.answers.add(l); err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.heard++; e.Err != nil && e.Err.Code != fault.InvalidRequest {
		a.failures++
	}
	if a.onAnswer != nil {
		return l, a.onAnswer(e, l.Size())
	}
	return l, nil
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
	op, known := ops.Find(q.Operation)
	switch {
	case !known:
		return nil, fault.Unsupported(terms.Profile.Provider.ID, q.Operation, "this release does not know the operation.")
	case op.Composed():
		composed, err := session.Compose(ctx, a.analysis, op, q.Parameters)
		return &transcript.Exchange{Question: q, Answer: composed.Answer, Workflow: &composed.Profile}, err
	}
	parameters, err := op.Normalize(q.Parameters)
	if err != nil {
		return nil, err
	}
	answer, err := a.analysis.Call(ctx, session.Request{Operation: q.Operation, Parameters: parameters})
	return &transcript.Exchange{Question: q, Answer: answer}, err
}

// askReads asks the questions about one function in a row, as a sweep does, so
// that the provider can reuse its decompilation.
func (a *asker) askReads(ctx context.Context, asked *questions, leaveOut exclusion) error {
	if asked == nil {
		return nil
	}
	return each(ctx, a, "function or address", asked.subjects, func(ctx context.Context, s subjectQuestions) error {
		for q := range asked.of(s) {
			if leaveOut != nil && leaveOut(q, s.subject) {
				continue
			}
			if _, err := a.ask(ctx, q); err != nil {
				return err
			}
		}
		return nil
	})
}

// exclusion picks the questions not to ask. It may be nil.
type exclusion func(q transcript.Question, about string) bool

// each runs step for every item, several at a time, and counts them off as noun.
func each[T any](ctx context.Context, a *asker, noun string, items []T, step func(context.Context, T) error) error {
	return parallel.Calls(ctx, len(items), func(ctx context.Context, i int) error {
		a.say(fmt.Sprintf("%s %d of %d", noun, i+1, len(items)))
		return step(ctx, items[i])
	})
}
