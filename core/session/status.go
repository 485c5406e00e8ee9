package session

import (
	"context"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/core/target"
)

// Status describes a session, and one of its targets. With nothing open, only Records is set.
type Status struct {
	Open bool
	TargetStatus
	Targets []TargetStatus // all that are open; the last is the default
	Records int            // records in the Evidence
}

// TargetStatus describes an open target.
type TargetStatus struct {
	Handle     string
	Target     target.Target
	ProviderID string // as registered; a replay answers under another provider's profile
	Source     string // request, environment or auto-single-candidate
	Terms      Terms  // under the annotations that the last call saw
	// AnnotationsPath is the target's annotations file, or "".
	AnnotationsPath string
	Edited          bool        // a mutation has turned the cache off
	Entries         int         // answers in the cache
	Engine          EngineState // zero if the analysis is no Engine
}

// Status describes the session and its last opened target, without waiting for a provider.
func (s *Session) Status(ctx context.Context) (Status, error) { return s.StatusOf(ctx, "") }

// StatusOf is Status for the target with a handle.
func (s *Session) StatusOf(ctx context.Context, handle string) (Status, error) {
	v, err := s.visit(ctx, handle, reads)
	if err != nil {
		return Status{}, err
	}
	defer v.leave()
	var analyses []Analysis
	s.mu.Lock()
	status := Status{Open: v.open != nil, Records: s.ledger.Len()}
	for _, o := range s.targets {
		analyses = append(analyses, o.analysis)
		status.Targets = append(status.Targets, TargetStatus{
			Handle: o.handle, Target: o.target, ProviderID: o.providerID, Source: o.source, Terms: o.terms, Edited: o.table.Invalidated(), Entries: o.table.Len(),
			AnnotationsPath: o.key().annotationsPath,
		})
	}
	s.mu.Unlock()
	for i, analysis := range analyses {
		described := &status.Targets[i]
		if described.Engine = engineState(analysis); status.Open && described.Handle == v.open.handle {
			status.TargetStatus = *described
		}
	}
	return status, nil
}

// Explanation says how the cache sees a request.
type Explanation struct {
	Query     snapshot.Query
	Cacheable bool
	Reason    string
}

// Explain returns the query that a request makes about its target. The
// parameters of an operation that is not in the table are hashed as they are.
func (s *Session) Explain(ctx context.Context, request Request) (Explanation, error) {
	status, err := s.StatusOf(ctx, request.Target)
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
