package session

import (
	"context"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/core/target"
)

// Status describes a session. With nothing open, only Records is set.
type Status struct {
	Open       bool
	Target     target.Target
	ProviderID string // as registered; a replay answers under another provider's profile
	Source     string // request, environment or auto-single-candidate
	Terms      Terms
	Edited     bool // a mutation has turned the cache off
	Entries    int  // answers in the cache
	Records    int  // records in the Evidence
}

// Status describes the session without waiting for its provider.
func (s *Session) Status(ctx context.Context) (status Status, err error) {
	err = s.line.promptly(ctx, func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if o := s.open; o != nil {
			status = Status{Open: true, Target: o.target, ProviderID: o.providerID, Source: o.source, Terms: o.terms, Edited: o.table.Invalidated(), Entries: o.table.Len()}
		}
		status.Records = s.ledger.Len()
		return nil
	})
	return status, err
}

// Explanation says how the cache sees a request.
type Explanation struct {
	Query     snapshot.Query
	Cacheable bool
	Reason    string
}

// Explain returns the query that a request makes about the open target. The
// parameters of an operation that is not in the table are hashed as they are.
func (s *Session) Explain(ctx context.Context, request Request) (Explanation, error) {
	status, err := s.Status(ctx)
	if err != nil {
		return Explanation{}, err
	}
	if !status.Open {
		return Explanation{}, nothingOpen()
	}
	op, known := ops.Find(request.Operation)
	if known || !request.Parameters.IsObject() {
		if request.Parameters, err = op.Normalize(request.Parameters); err != nil {
			return Explanation{}, err
		}
	}
	request.Parameters = op.WithoutFile(request.Parameters, status.Target.Name())
	e := Explanation{Query: queryFor(status.Target, status.Terms, request)}
	if e.Cacheable, e.Reason = status.Terms.Traits.Cacheable(request.Operation, request.Parameters); e.Cacheable && status.Edited {
		e.Cacheable, e.Reason = false, "a mutation has turned the cache off"
	}
	return e, nil
}

func queryFor(t target.Target, terms Terms, request Request) snapshot.Query {
	return snapshot.Query{Target: t.Identity, Binding: terms.Profile.Binding(), Operation: request.Operation, Parameters: request.Parameters}
}
