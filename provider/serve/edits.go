package serve

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/core/editor"
)

// editsAreTemporary is the limitation of an edit that is made without an annotations file.
const editsAreTemporary = "An edit changes the analysis, never the file. It ends on close, and turns the cache and snapshots off until then."

// Edits holds the edits that an analysis was sent, for a provider that applies annotations. The zero value holds none.
type Edits struct {
	held atomic.Pointer[annotations.Set]
}

// Under returns a request with the annotations that it is to be answered under.
func (e *Edits) Under(request session.Request) session.Request {
	request.Annotations = cmp.Or(request.Annotations, e.held.Load())
	return request
}

// Discard forgets the edits.
func (e *Edits) Discard() { e.held.Store(nil) }

// Make works out an edit from the answers of read, and keeps it. The request is the one that Under returned.
func (e *Edits) Make(ctx context.Context, request session.Request, read func(context.Context, session.Request) (session.Answer, error)) (session.Answer, error) {
	outcome, err := editor.Edit{
		Operation: request.Operation, Parameters: request.Parameters, Before: request.Annotations,
		Read: func(ctx context.Context, under *annotations.Set, operation string, parameters canon.Value) (session.Answer, error) {
			return read(ctx, session.Request{Operation: operation, Parameters: parameters, Annotations: under})
		},
	}.Run(ctx)
	if err != nil {
		return session.Answer{}, err
	}
	if e.held.Store(outcome.After); request.Edited != nil {
		request.Edited(outcome.Change)
	}
	return session.Answer{Result: outcome.Result, Raw: outcome.Result}, nil
}

// Editing handles every edit operation with one function, which calls [Edits.Make].
func Editing[E any](makeEdit func(E, context.Context) (session.Answer, error)) Handlers[E] {
	return eachEdit(func(h *Handler[E]) {
		h.capability.Limitations = []string{editsAreTemporary}
		h.answer = func(ctx context.Context, e E, _ canon.Value) (session.Answer, error) { return makeEdit(e, ctx) }
	})
}

// RefuseEdits is [Refuse] for every edit operation.
func RefuseEdits[E any](reason string) Handlers[E] {
	return eachEdit(func(h *Handler[E]) { h.capability.Unavailable = reason })
}

func eachEdit[E any](finish func(*Handler[E])) (handlers Handlers[E]) {
	for _, name := range editor.Operations() {
		h := Handler[E]{operation: name, capability: ops.Operation{Mutates: true}.Capability()}
		finish(&h)
		handlers = append(handlers, h)
	}
	return handlers
}
