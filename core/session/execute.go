package session

import (
	"context"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/core/workflow"
)

// call is a request on its way through the session.
type call struct {
	Request
	op   ops.Operation
	open *opened

	id     snapshot.QueryID // empty if the call may not use a cache
	edited bool             // it is a mutation, or came after one
}

// Execute answers one request about the open target, from a cache if it can.
// The record is also kept in the session's Evidence.
func (s *Session) Execute(ctx context.Context, request Request) (*evidence.Record, error) {
	return s.execute(ctx, request, true)
}

// Cached is Execute for a request that is not worth the provider's time.
// If no cache holds the answer, it returns nil and no error.
func (s *Session) Cached(ctx context.Context, request Request) (*evidence.Record, error) {
	return s.execute(ctx, request, false)
}

func (s *Session) execute(ctx context.Context, request Request, mayAsk bool) (record *evidence.Record, _ error) {
	c, err := prepare(request)
	if err != nil || c.op.Mutates && !mayAsk {
		return nil, err
	}
	turn := s.line.join(ctx, c.op.Mutates)
	defer turn.leave()
	defer func() { s.offerPeek(ctx, c, turn, record) }()
	if err := await(ctx, turn.mayDecide); err != nil {
		return nil, err
	}
	hit, err := s.decide(c)
	turn.decide()
	if err != nil {
		return nil, err
	}
	if hit == nil {
		hit = s.recall(c)
	}
	if hit != nil {
		return s.replay(ctx, c, hit)
	}
	if !mayAsk {
		return nil, nil
	}
	if err := await(ctx, turn.mayRun); err != nil {
		return nil, err
	}
	record, storable, err := c.ask(ctx)
	if err != nil {
		return nil, err
	}
	s.keep(c, record, storable)
	return record, nil
}

func prepare(request Request) (*call, error) {
	op, known := ops.Find(request.Operation)
	if !known {
		var names []string
		for _, op := range ops.All() {
			names = append(names, op.Name)
		}
		return nil, lookup.NotFound(request.Operation, "operation", request.Operation, names).Remedy("`rea capabilities` lists the operations.")
	}
	parameters, err := op.Normalize(request.Parameters)
	return &call{Request: Request{op.Name, parameters}, op: op}, err
}

// decide invalidates the table for a mutation, and otherwise looks the call up in it.
func (s *Session) decide(c *call) (hit *evidence.Record, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.open = s.open; c.open == nil {
		return nil, nothingOpen()
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	c.Parameters = c.op.WithoutFile(c.Parameters, c.open.target.Name())
	traits, table := c.open.terms.Traits, &c.open.table
	if cacheable, _ := traits.Cacheable(c.Operation, c.Parameters); cacheable && !table.Invalidated() {
		c.id = queryFor(c.open.target, c.open.terms, c.Request).ID()
		// Without the binary, an older revision of a composed answer is the only one to be had.
		if hit := table.Lookup(c.id); hit != nil && (c.sameProfile(hit) || c.open.target.Absent()) {
			return hit, nil
		}
	}
	if err := s.ledger.Room(); err != nil {
		return nil, err
	}
	if traits.Mutates(c.Operation) {
		// Before the call: a failed reply cannot prove that the write was not applied.
		table.Invalidate()
	}
	c.edited = table.Invalidated()
	return nil, nil
}

// check refuses, before any engine starts, what the bound provider cannot take.
func (c *call) check() error {
	traits := c.open.terms.Traits
	if reason := traits.Refusal(c.Operation); reason != "" {
		return fault.Unsupported(c.open.providerID, c.Operation, reason)
	}
	if address, _ := c.op.Param("address"); address.Cursor && !traits.Cursor && c.Parameters.Get("address") == nil {
		return fault.Invalid(c.Operation, address.Missing())
	}
	only := c.open.target.Document()
	if named := c.Parameters.Get("document"); named != nil && !traits.SeveralDocuments && named.Text() != only {
		return fault.Rejected(c.Operation, fault.NotFound, "The argument document takes %q, the only one, not %.60s.", only, named)
	}
	return nil
}

// sameProfile reports whether a cached record was made under the profile that this
// call would use. A query id does not cover a workflow's own revision.
func (c *call) sameProfile(r *evidence.Record) bool {
	expected := c.open.terms.Profile
	if c.op.Composed() {
		expected = workflow.Profile(c.op, expected)
	}
	return r.Profile != nil && r.Profile.Digest == expected.Digest
}

// storeKey returns the call's key in the store, or "" if it may not use one.
func (s *Session) storeKey(c *call) string {
	if s.config.Store == nil || c.id == "" || c.open.terms.Build == "" {
		return ""
	}
	return string(c.id) + " " + c.open.terms.Build
}

// recall returns the stored answer to a call. Whatever does not verify is a miss.
func (s *Session) recall(c *call) *evidence.Record {
	key := s.storeKey(c)
	if key == "" {
		return nil
	}
	text, _ := s.config.Store.Get(key)
	value, err := canon.Parse(text)
	if err != nil {
		return nil
	}
	r, err := evidence.Parse(value)
	if err != nil || r.Operation != c.Operation || !r.Parameters.Equal(c.Parameters) || !c.sameProfile(r) || r.Subject == nil || !r.Subject.Is(c.open.target.Identity) {
		return nil
	}
	return r
}

func (s *Session) replay(ctx context.Context, c *call, hit *evidence.Record) (*evidence.Record, error) {
	if admitter, ok := c.open.analysis.(Admitter); ok && c.open.terms.Traits.AdmitsSource {
		if err := admitter.Admit(ctx); err != nil {
			return nil, err
		}
	}
	record := hit.Rebound(c.open.target)
	s.mu.Lock()
	s.ledger.Add(record)
	c.open.table.Store(c.id, record)
	s.mu.Unlock()
	shown := *record
	shown.Replayed = true
	return &shown, nil
}

// ask has the provider answer, and reports whether the answer may be cached.
func (c *call) ask(ctx context.Context) (record *evidence.Record, storable bool, err error) {
	r := evidence.Record{Subject: evidence.SubjectOf(c.open.target), Operation: c.Operation, Parameters: c.Parameters}
	if c.op.Composed() {
		var composed workflow.Outcome
		composed, err = Compose(ctx, c.open.analysis, c.op, c.Parameters)
		r.Answer, r.Profile, r.Confidence = composed.Answer, &composed.Profile, evidence.Derived
	} else {
		r.Answer, err = upstream(c.open.analysis).Ask(ctx, c.op, c.Parameters)
		r.Profile, r.Confidence = &c.open.terms.Profile, evidence.Observed
	}
	if err != nil {
		return nil, false, err
	}
	r.Provider = r.Profile.Provider
	if c.edited && !r.Edited() {
		r.Limitations = append(slices.Clip(r.Limitations), evidence.EditedSentence)
	}
	return evidence.Seal(r), c.id != "" && !r.Edited() && !r.Damaged(), nil
}

// Compose answers a composed operation, whose parameters are normalized: whole if the analysis
// holds it, and otherwise from its parts. No cache is consulted.
func Compose(ctx context.Context, analysis Analysis, op ops.Operation, parameters canon.Value) (workflow.Outcome, error) {
	if composer, ok := analysis.(Composer); ok {
		if answer, made, held, err := composer.Composed(ctx, Request{op.Name, parameters}); held || err != nil {
			return workflow.Outcome{Answer: answer, Profile: made}, err
		}
	}
	return workflow.Run(ctx, op, parameters, upstream(analysis))
}

func upstream(analysis Analysis) workflow.Upstream {
	terms := analysis.Terms()
	return workflow.Upstream{Profile: terms.Profile, Traits: terms.Traits, Call: func(ctx context.Context, operation string, parameters canon.Value) (Answer, error) {
		return analysis.Call(ctx, Request{operation, parameters})
	}}
}

func (s *Session) keep(c *call, record *evidence.Record, storable bool) {
	s.mu.Lock()
	c.open.live = true
	s.ledger.Add(record)
	// An answer that was in flight when a mutation arrived is not stored.
	storable = storable && !c.open.table.Invalidated()
	if storable {
		c.open.table.Store(c.id, record)
	}
	s.mu.Unlock()
	if key := s.storeKey(c); storable && key != "" {
		s.config.Store.Put(key, canon.Join(record.Portable()))
	}
}
