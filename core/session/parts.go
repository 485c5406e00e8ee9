package session

import (
	"context"
	"sync"
	"time"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/core/workflow"
)

const (
	// maxPartBytes bounds the parts that one target keeps in memory.
	maxPartBytes = 32 << 20
	// fileTime is about what a stored answer costs. A part that the provider answers sooner is not worth a file.
	fileTime = time.Millisecond
)

// keptParts are the costly answers that composed operations asked for. Nobody has seen them as
// Evidence, so they are in neither the ledger nor the table until somebody asks the question itself.
type keptParts struct {
	answers map[snapshot.QueryID]*evidence.Record
	bytes   int
}

func (p *keptParts) add(id snapshot.QueryID, r *evidence.Record) {
	const envelope = 1 << 10
	size := envelope + len(r.Result) + len(r.Raw)
	if p.bytes+size > maxPartBytes {
		return
	}
	if p.answers == nil {
		p.answers = map[snapshot.QueryID]*evidence.Record{}
	}
	p.answers[id], p.bytes = r, p.bytes+size
}

// cachingUpstream returns the provider as one call sees it, with a cache before each part of its answer.
func (s *Session) cachingUpstream(ctx context.Context, whole *call) workflow.Upstream {
	provider := upstream(whole.analysis, whole.terms, Request{
		Annotations: whole.annotations, Edited: func(change annotations.Change) { s.keepEdit(whole, change) },
	})
	direct, answered := provider.Call, sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		whole.open.live = true
	})
	provider.Call = func(ctx context.Context, operation string, parameters canon.Value) (Answer, error) {
		answer, err := direct(ctx, operation, parameters)
		if err == nil {
			answered()
		}
		return answer, err
	}
	if whole.edited {
		return provider
	}
	var quick sync.Map // the operations whose last answer took less than fileTime
	admit := sync.OnceValue(func() error { return whole.admit(ctx) })
	provider.Part = func(ctx context.Context, op ops.Operation, parameters canon.Value) (Answer, error) {
		c := &call{Request: Request{Operation: op.Name, Parameters: parameters}, binding: whole.binding, op: op, open: whole.open}
		if cacheable, _ := c.terms.Traits.Cacheable(op.Name, parameters); cacheable {
			c.id = c.queryID(op.Name, parameters)
		}
		s.mu.Lock()
		hit := c.lookUp()
		s.mu.Unlock()
		if isQuick, _ := quick.Load(op.Name); hit == nil && isQuick != true {
			hit = s.recall(c)
		}
		if hit != nil {
			return hit.Answer, admit()
		}
		ask := func(ctx context.Context) (Answer, error) {
			start := time.Now()
			answer, err := provider.Ask(ctx, op, parameters)
			isQuick := time.Since(start) < fileTime
			if quick.Store(op.Name, isQuick); err == nil && op.Costly {
				s.keepPart(c, answer, !isQuick)
			}
			return answer, err
		}
		if op.Decompiles && c.id != "" {
			return c.acrossRetries(ctx, ask)
		}
		return ask(ctx)
	}
	return provider
}

// acrossRetries asks for a part in a flight of its own, which a retry of the composed question can join.
func (c *call) acrossRetries(ctx context.Context, ask func(context.Context) (Answer, error)) (Answer, error) {
	carrier, err := c.open.flights.share(ctx, flightKey{id: c.id, kind: asPart}, true, func(ctx context.Context) (*evidence.Record, error) {
		answer, err := ask(ctx)
		return &evidence.Record{Answer: answer}, err
	})
	if err != nil {
		return Answer{}, err
	}
	return carrier.Answer, nil
}

func (s *Session) keepPart(c *call, answer Answer, worthAFile bool) {
	record := c.seal(workflow.Outcome{Answer: answer, Profile: c.terms.Profile})
	s.mu.Lock()
	storable := c.mayKeep(record) && !c.open.table.Invalidated()
	if storable {
		c.open.parts.add(c.id, record)
	}
	s.mu.Unlock()
	if storable && worthAFile {
		s.store(c, record)
	}
}
