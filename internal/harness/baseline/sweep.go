package baseline

import (
	"context"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/replay"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// sweepQuestions returns what the table asks about one subject, which is at the given address.
func sweepQuestions(about ops.Subject, address string) (questions []transcript.Question) {
	for _, op := range ops.All() {
		for _, question := range op.Sweep {
			if question.About == about {
				questions = append(questions, sweepQuestion(op, question, address))
			}
		}
	}
	return questions
}

func sweepQuestion(op ops.Operation, question ops.Question, address string) transcript.Question {
	parameters := op.Ask(question, address)
	if normalized, err := op.Normalize(parameters); err == nil { // otherwise asking gives that error
		parameters = normalized
	}
	return transcript.Question{Operation: op.Name, Parameters: parameters}
}

func (a *asker) sweepBinary(ctx context.Context) error {
	return each(ctx, a, "inventory", sweepQuestions(ops.Binary, ""), func(ctx context.Context, question transcript.Question) error {
		_, err := a.ask(ctx, question)
		return err
	})
}

func (a *asker) sweepFunctions(ctx context.Context, functions []result.Row) error {
	return each(ctx, a, "function", functions, func(ctx context.Context, function result.Row) error {
		site := ""
		for _, question := range sweepQuestions(ops.EachFunction, function.Address) {
			l, err := a.ask(ctx, question)
			if err != nil {
				return err
			}
			if l != nil && question.Operation == ops.ProcedureReferences && question.Parameters.Get("direction").Text() == "outgoing" {
				site = firstCall(a.answers.parse(l).Result)
			}
		}
		if site == "" {
			return nil
		}
		for _, question := range sweepQuestions(ops.EachFirstCall, site) {
			if _, err := a.ask(ctx, question); err != nil {
				return err
			}
		}
		return nil
	})
}

// sweepUses asks who uses each string and datum, without which a replay could trace no text.
func (a *asker) sweepUses(ctx context.Context) error {
	a.say("uses of strings and data")
	return replay.SweepUses(ctx, func(ctx context.Context, q transcript.Question) (canon.Value, error) {
		l, err := a.ask(ctx, q)
		return a.answers.parse(l).Result, err
	}, a.peek)
}

func firstCall(references canon.Value) (address string) {
	for _, edge := range references.Get("references").Elements() {
		if edge.Get("kind", "call").String() == "true" {
			return edge.Get("source_address").Text()
		}
	}
	return ""
}
