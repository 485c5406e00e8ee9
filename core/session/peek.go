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
// in the queue. So what show peeks at is about the same target, and comes before any later edit.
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
	c.open, c.binding, c.edited = shown.open, shown.binding, shown.edited
	if c.terms.Traits.Mutates(c.Operation) || c.check() != nil {
		return nil
	}
	if cacheable, _ := c.terms.Traits.Cacheable(c.Operation, c.Parameters); cacheable && !c.edited {
		c.id = c.queryID(c.Operation, c.Parameters)
		c.flight = flightKey{id: c.id, kind: asPeek}
	}
	s.mu.Lock()
	hit, mayAsk := c.lookUp(), c.open.live || len(c.open.carried) == 0
	s.mu.Unlock()
	if hit != nil {
		return hit
	}
	record, _ := c.open.flights.share(ctx, c.flight, false, func(ctx context.Context) (*evidence.Record, error) {
		if hit := s.recall(c); hit != nil || !mayAsk || await(ctx, t.mayRun) != nil {
			return hit, ctx.Err()
		}
		record, storable, err := s.ask(ctx, c)
		if storable {
			s.store(c, record)
		}
		return record, err
	})
	return record
}
