package session

import (
	"context"
	"slices"

	"github.com/rea-conform/rea/core/annotations"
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
	*binding // as it was when the call was decided
	op       ops.Operation
	open     *openTarget

	id     snapshot.QueryID // empty if the call may not use a cache
	flight flightKey        // zero if no other call may share its answer
	edited bool             // it is a mutation, or came after one
	notice string           // for the record
}

// Execute answers one request about an open target, from a cache if it can.
// The record is also kept in the session's Evidence.
func (s *Session) Execute(ctx context.Context, request Request) (*evidence.Record, error) {
	return s.execute(ctx, request, true)
}

// Cached is Execute for a request that is not worth the provider's time.
// If no cache holds the answer, it returns nil and no error.
func (s *Session) Cached(ctx context.Context, request Request) (*evidence.Record, error) {
	return s.execute(ctx, request, false)
}

func (s *Session) execute(ctx context.Context, request Request, mayAsk bool) (*evidence.Record, error) {
	c, err := prepare(request)
	if err != nil || c.op.Mutates && !mayAsk {
		return nil, err
	}
	does := reads
	if c.op.Mutates {
		does = edits
	}
	v, err := s.visitOpen(ctx, request.Target, does)
	if err != nil {
		return nil, err
	}
	defer v.leave()
	c.open = v.open
	set, err := s.currentAnnotations(ctx, v, c.op.Mutates)
	if err != nil {
		return nil, err
	}
	hit, err := s.decide(c, set)
	v.turn.decide()
	if err != nil {
		return nil, err
	}
	if hit == nil && !mayAsk {
		if hit = s.recall(c); hit == nil {
			return nil, nil
		}
	}
	var record *evidence.Record
	if hit != nil {
		record, err = s.replay(ctx, c, hit)
	} else if err = await(ctx, v.turn.mayRun); err == nil {
		if does == edits {
			c.open.flights.stop()
		}
		record, err = c.open.flights.share(ctx, c.flight, c.op.Decompiles, func(ctx context.Context) (*evidence.Record, error) { return s.run(ctx, c) })
	}
	if err != nil {
		return nil, c.withLine(err)
	}
	named := *record
	named.Handle, named.Notice = c.open.handle, c.notice
	s.offerPeek(ctx, c, v.turn, &named)
	return &named, nil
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
	return &call{Request: Request{Operation: op.Name, Parameters: parameters}, op: op}, err
}

// decide invalidates the table for a mutation, and otherwise looks the call up in it.
func (s *Session) decide(c *call, set *annotations.Set) (hit *evidence.Record, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.open.follow(set)
	c.binding = c.open.binding
	if err := c.check(); err != nil {
		return nil, err
	}
	c.Parameters = c.op.WithoutFile(c.Parameters, c.target.Name())
	traits, table := c.terms.Traits, &c.open.table
	if cacheable, _ := traits.Cacheable(c.Operation, c.Parameters); cacheable {
		if c.flight = (flightKey{id: c.queryID(c.Operation, c.Parameters), edits: c.open.edits}); !table.Invalidated() {
			c.id = c.flight.id
		}
	}
	if hit := c.lookUp(); hit != nil {
		return hit, nil
	}
	if err := s.ledger.Room(); err != nil {
		return nil, err
	}
	if traits.Mutates(c.Operation) && !c.savesEdit() {
		// Before the call: a failed reply cannot prove that the write was not applied.
		table.Invalidate()
		c.open.edits++
		c.open.parts = keptParts{}
	}
	c.edited = table.Invalidated()
	return nil, nil
}

func (c *call) savesEdit() bool { return c.op.Mutates && c.file != nil }

// check refuses, before any engine starts, what the bound provider cannot take.
func (c *call) check() error {
	traits := c.terms.Traits
	if reason := traits.Refusal(c.Operation); reason != "" {
		return fault.Unsupported(c.providerID, c.Operation, reason)
	}
	if address, _ := c.op.Param("address"); address.Cursor && !traits.Cursor && c.Parameters.Get("address") == nil {
		return fault.Invalid(c.Operation, address.Missing())
	}
	only := c.target.Document()
	if named := c.Parameters.Get("document"); named != nil && !traits.SeveralDocuments && named.Text() != only {
		return fault.Rejected(c.Operation, fault.NotFound, "The argument document takes %q, the only one, not %.60s.", only, named)
	}
	return nil
}

// run answers a call that missed when it was decided.
func (s *Session) run(ctx context.Context, c *call) (*evidence.Record, error) {
	if c.savesEdit() {
		return s.saveEdit(ctx, c)
	}
	s.mu.Lock()
	hit := c.lookUp() // the same call may have ended since
	s.mu.Unlock()
	if hit == nil {
		hit = s.fetch(ctx, c)
	}
	if hit != nil {
		return s.replay(ctx, c, hit)
	}
	s.keepWithinBudget(c.open)
	record, storable, err := s.ask(ctx, c)
	if err != nil {
		return nil, err
	}
	s.keep(ctx, c, record, storable)
	s.keepWithinBudget(c.open)
	return record, nil
}

func (s *Session) replay(ctx context.Context, c *call, hit *evidence.Record) (*evidence.Record, error) {
	if err := c.admit(ctx); err != nil {
		return nil, err
	}
	record := hit.Rebound(c.target)
	s.mu.Lock()
	s.ledger.Add(record)
	c.remember(record)
	s.mu.Unlock()
	shown := *record
	shown.Replayed = true
	return &shown, nil
}

// admit has the provider accept the file, if it must before an answer is replayed.
func (b *binding) admit(ctx context.Context) error {
	if admitter, ok := As[Admitter](b.analysis); ok && b.terms.Traits.AdmitsSource {
		return admitter.Admit(ctx)
	}
	return nil
}

// ask has the provider answer, and reports whether the answer may be cached.
func (s *Session) ask(ctx context.Context, c *call) (record *evidence.Record, storable bool, err error) {
	made := workflow.Outcome{Profile: c.terms.Profile}
	if provider := s.cachingUpstream(ctx, c); c.op.Composed() {
		made, err = compose(ctx, c.analysis, provider, c.op, Request{Parameters: c.Parameters, Annotations: c.annotations})
	} else {
		made.Answer, err = provider.Ask(ctx, c.op, c.Parameters)
	}
	if err != nil {
		return nil, false, err
	}
	if notes := c.debugFileNotes(); c.Operation == ops.BinaryOverview && notes != nil && !slices.Contains(made.Answer.Limitations, notes[0]) {
		made.Answer.Limitations = slices.Concat(made.Answer.Limitations, notes)
	}
	record = c.seal(made)
	return record, c.mayKeep(record), nil
}

func (c *call) seal(made workflow.Outcome) *evidence.Record {
	r := evidence.Record{
		Subject: evidence.SubjectOf(c.target), Operation: c.Operation, Parameters: c.Parameters,
		Answer: made.Answer, Provider: made.Profile.Provider, Profile: &made.Profile, Confidence: evidence.Observed,
	}
	if c.op.Composed() {
		r.Confidence = evidence.Derived
	}
	if c.edited && !r.Edited() {
		r.Limitations = append(slices.Clip(r.Limitations), evidence.EditedSentence)
	}
	return evidence.Seal(r)
}

// Compose answers a composed operation, whose parameters are normalized: whole if the analysis
// holds it, and otherwise from its parts. No cache is consulted.
func Compose(ctx context.Context, analysis Analysis, op ops.Operation, parameters canon.Value) (workflow.Outcome, error) {
	return compose(ctx, analysis, upstream(analysis, analysis.Terms(), Request{}), op, Request{Parameters: parameters})
}

func compose(ctx context.Context, analysis Analysis, provider workflow.Upstream, op ops.Operation, request Request) (workflow.Outcome, error) {
	request.Operation = op.Name
	if composer, ok := As[Composer](analysis); ok {
		if answer, made, held, err := composer.Composed(ctx, request); held || err != nil {
			return workflow.Outcome{Answer: answer, Profile: made}, err
		}
	}
	return workflow.Run(ctx, op, request.Parameters, provider)
}

// upstream returns an analysis as a workflow sees it. Each request is like the given one, but for its question.
func upstream(analysis Analysis, terms Terms, like Request) workflow.Upstream {
	return workflow.Upstream{Profile: terms.Profile, Traits: terms.Traits, Call: func(ctx context.Context, operation string, parameters canon.Value) (Answer, error) {
		request := like
		request.Operation, request.Parameters = operation, parameters
		return analysis.Call(ctx, request)
	}}
}
