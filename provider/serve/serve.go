package serve

import (
	"context"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
)

// Handler answers one operation. E is whatever the provider's handlers work on, such as its analysis.
type Handler[E any] struct {
	operation  string
	capability ops.Capability
	answer     func(context.Context, E, canon.Value) (session.Answer, error)
}

// Result handles an operation with a function that returns its result. The limitations go with every answer.
func Result[E, P, R any](op ops.Typed[P, R], result func(context.Context, E, P) (R, error), limitations ...string) Handler[E] {
	return Answer(op, func(ctx context.Context, e E, params P) (session.Answer, error) {
		typed, err := result(ctx, e, params)
		if err != nil {
			return session.Answer{}, err
		}
		value, err := canon.Marshal(typed)
		return session.Answer{Result: value, Raw: value}, err
	}, limitations...)
}

// Answer is [Result] for a function that makes the whole answer: one that has notes or
// coverage to add, or whose engine gives JSON that need not be decoded.
func Answer[E, P, R any](op ops.Typed[P, R], answer func(context.Context, E, P) (session.Answer, error), limitations ...string) Handler[E] {
	capability := op.Capability()
	capability.Limitations = limitations
	return Handler[E]{op.Name(), capability, func(ctx context.Context, e E, parameters canon.Value) (session.Answer, error) {
		params, err := op.Decode(parameters)
		if err != nil {
			return session.Answer{}, err
		}
		return answer(ctx, e, params)
	}}
}

// Refuse stands in for a handler, to tell users why there is none. The reason reads as in "it has no decompiler."
func Refuse[E, P, R any](op ops.Typed[P, R], reason string) Handler[E] {
	return Handler[E]{operation: op.Name(), capability: ops.Capability{Effects: op.Capability().Effects, Unavailable: reason}}
}

// Handlers are all that a provider serves.
type Handlers[E any] []Handler[E]

// Traits declares each handler's operation, with the effects that every call to the provider has.
func (handlers Handlers[E]) Traits(effects ...ops.Effect) ops.Traits {
	traits := ops.Traits{Operations: make(map[string]ops.Capability, len(handlers))}
	for _, h := range handlers {
		h.capability.Effects = slices.Concat(h.capability.Effects, effects)
		traits.Operations[h.operation] = h.capability
	}
	return traits
}

// Call answers a request to the provider with the given id. The handler's limitations come before the answer's own.
func (handlers Handlers[E]) Call(ctx context.Context, provider string, e E, request session.Request) (session.Answer, error) {
	i := slices.IndexFunc(handlers, func(h Handler[E]) bool { return h.operation == request.Operation && h.answer != nil })
	if i < 0 {
		return session.Answer{}, fault.Unsupported(provider, request.Operation, handlers.Traits().Refusal(request.Operation))
	}
	answer, err := handlers[i].answer(ctx, e, request.Parameters)
	if err != nil {
		return session.Answer{}, err
	}
	answer.Limitations = slices.Concat(handlers[i].capability.Limitations, answer.Limitations)
	return answer, nil
}
