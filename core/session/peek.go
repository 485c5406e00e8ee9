package session

import (
	"context"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
)

// Peek returns the result of a read that only serves to show another answer, or nil if none is to be had.
// It leaves no record in the Evidence or the table. Once a snapshot is loaded, it does not start the provider.
type Peek func(Request) canon.Value

type peekKey struct{}

// WithPeek returns a context under which Execute gives its record to show before it gives up its place
// in line. So what show peeks at is about the same target, and comes before any later edit.
func WithPeek(ctx context.Context, show func(*evidence.Record, Peek)) context.Context {
	return context.WithValue(ctx, peekKey{}, show)
}

func (s *Session) offerPeek(ctx context.Context, c *call, t *turn, record *evidence.Record) {
	if show, ok := ctx.Value(peekKey{}).(func(*evidence.Record, Peek)); ok && record != nil {
		show(record, func(request Request) canon.Value {
			if peeked := s.peek(ctx, c, t, request); peeked != nil {
				return peeked.Result
			}
			return nil
		})
	}
}

func (s *Session) peek(ctx context.Context, shown *call, t *turn, request Request) *evidence.Record {
	c, err := prepare(request)
	if err != nil {
		return nil
	}
	c.open, c.edited = shown.open, shown.edited
	if c.open.terms.Traits.Mutates(c.Operation) || c.check() != nil {
		return nil
	}
	var hit *evidence.Record
	s.mu.Lock()
	if cacheable, _ := c.open.terms.Traits.Cacheable(c.Operation, c.Parameters); cacheable && !c.edited {
		c.id = queryFor(c.open.target, c.open.terms, c.Request).ID()
		hit = c.open.table.Lookup(c.id)
	}
	mayAsk := c.open.live || len(c.open.carried) == 0
	s.mu.Unlock()
	if hit == nil {
		hit = s.recall(c)
	}
	if hit != nil || !mayAsk || await(ctx, t.mayRun) != nil {
		return hit
	}
	record, storable, err := c.ask(ctx)
	if key := s.storeKey(c); err == nil && storable && key != "" {
		s.config.Store.Put(key, canon.Join(record.Portable()))
	}
	return record
}
