package session

import (
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/target"
)

// bindHeld opens a target that is known only by its digest, beside a snapshot. No engine can
// look at such a target, so the snapshot answers under its own profile, however old that is.
func (s *Session) bindHeld(t target.Target, request OpenRequest) (*opened, error) {
	id, own := request.Snapshot.Target(), request.Snapshot.Binding().Profile
	if !t.Fits(id) {
		return nil, request.Snapshot.Match(t.Overlay(id), own)
	}
	t.Identity = id
	_ = own.Parameters.Decode(&t.Facts) // a profile without these facts leaves them empty

	o := &opened{target: t, terms: Terms{Profile: own, Traits: heldTraits()}}
	o.analysis = offline{o.terms, t.NeedBytes()}
	o.providerID, o.source = s.wanted(request)
	automatic := o.providerID == Auto
	if automatic {
		o.providerID = own.Provider.ID
	}
	chosen, err := s.config.Find(o.providerID)
	if automatic && (err != nil || chosen.OnRequest) {
		return o, nil //nolint:nilerr // a maker that this rea lacks is not needed
	} else if err != nil {
		return nil, err
	}
	// The provider may hold further answers, in its recordings or in the store.
	analysis, err := chosen.Provider.Bind(t)
	anotherEngine := chosen.ID != own.Provider.ID && !chosen.OnRequest
	switch {
	case err != nil && (anotherEngine || isAboutAFile(err)):
		return nil, err
	case err != nil:
		return o, nil //nolint:nilerr // the engine is missing or cannot take the target, and is not needed
	case anotherEngine || analysis.Terms().Profile.Digest == own.Digest:
		o.analysis, o.terms = analysis, analysis.Terms()
		return o, nil
	}
	return o, analysis.Close()
}

// isAboutAFile reports whether a provider refused a file that the user named, such as a transcript.
func isAboutAFile(err error) bool {
	return fault.Is(err, fault.InvalidRequest) || fault.Is(err, fault.IntegrityMismatch) || fault.Is(err, fault.AccessDenied)
}

// heldTraits let every read reach the table, and no edit empty it.
func heldTraits() ops.Traits {
	traits := ops.Traits{Operations: map[string]ops.Capability{}}
	for _, op := range ops.All() {
		if !op.Mutates && !op.Composed() {
			traits.Operations[op.Name] = ops.Capability{CachePolicy: ops.Snapshot}
		}
	}
	return traits
}
