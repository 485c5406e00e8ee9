package session

import (
	"context"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
)

// Warmer is an Analysis that keeps its work on a target for later sessions.
type Warmer interface {
	// Warm leaves that work in the local store, and in a team store that may be written. It starts no engine that it can do without.
	Warm(ctx context.Context) (Warmed, error)
}

// Warmed says how a target came to be ready for later sessions.
type Warmed struct {
	Origin Origin `json:"outcome"`
	// Shared is set if the team store holds the analysed program.
	Shared bool `json:"shared"`
}

// Origin is where the work on a target came from.
type Origin string

// The origins.
const (
	Analysed Origin = "analysed" // just now
	Fetched  Origin = "fetched"  // from the team store
	Stored   Origin = "stored"   // it was there already
)

// Warm does, ahead of need, what the first question about an open target would wait for.
// An empty handle means the last opened.
func (s *Session) Warm(ctx context.Context, handle string) (Warmed, error) {
	warmed, err := s.warmEngine(ctx, handle)
	if err != nil || warmed.Origin == Fetched || warmed.Origin == Stored {
		return warmed, err
	}
	// The usual first question, which costs little while the engine runs.
	overview, err := s.Execute(ctx, Request{Operation: ops.BinaryOverview, Target: handle})
	if err == nil && warmed.Origin == "" {
		if warmed.Origin = Analysed; overview.Replayed {
			warmed.Origin = Stored
		}
	}
	return warmed, err
}

// warmEngine returns no origin if the provider keeps only answers.
func (s *Session) warmEngine(ctx context.Context, handle string) (Warmed, error) {
	v, err := s.visitOpen(ctx, handle, reads)
	if err != nil {
		return Warmed{}, err
	}
	defer v.leave()
	s.mu.Lock()
	bound := v.open.binding
	s.mu.Unlock()
	v.turn.decide()
	if s.config.Store == nil || bound.terms.Build == "" {
		return Warmed{}, fault.New(fault.CapabilityUnavailable, "The %s provider keeps nothing in the store, so there is nothing to warm.", bound.providerID).Remedy("Choose another provider.")
	}
	warmer, ok := As[Warmer](bound.analysis)
	if !ok {
		return Warmed{}, nil
	}
	if err := await(ctx, v.turn.mayRun); err != nil {
		return Warmed{}, err
	}
	return warmer.Warm(ctx)
}
