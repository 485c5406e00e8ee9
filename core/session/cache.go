package session

import (
	"context"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/core/workflow"
)

// lookUp returns the answer that the target holds in memory, or nil. The caller holds the session's lock.
func (c *call) lookUp() *evidence.Record {
	if c.id == "" {
		return nil
	}
	// Without the binary, an older revision of a composed answer is the only one to be had.
	if hit := c.open.table.Lookup(c.id); hit != nil && (c.sameProfile(hit) || c.target.Absent()) {
		return hit
	}
	return c.open.parts.answers[c.id]
}

// sameProfile reports whether a cached record was made under the profile that this
// call would use. A query id does not cover a workflow's own revision.
func (c *call) sameProfile(r *evidence.Record) bool {
	expected := c.terms.Profile
	if c.op.Composed() {
		expected = workflow.Profile(c.op, expected)
	}
	return r.Profile != nil && r.Profile.Digest == expected.Digest
}

// storeKey returns the call's key in the store, or "" if it may not use one.
func (s *Session) storeKey(c *call) string {
	if s.config.Store == nil || c.id == "" || c.terms.Build == "" {
		return ""
	}
	return string(c.id) + " " + c.terms.Build
}

// recall returns the answer to a call that is stored on this machine.
func (s *Session) recall(c *call) *evidence.Record {
	key := s.storeKey(c)
	if key == "" {
		return nil
	}
	text, _ := s.config.Store.Get(key)
	return c.verified(text)
}

// fetch is recall that goes on to the team store.
func (s *Session) fetch(ctx context.Context, c *call) *evidence.Record {
	key := s.storeKey(c)
	if hit := s.recall(c); hit != nil || key == "" || s.config.Team == nil {
		return hit
	}
	text, _ := s.config.Team.Get(ctx, key)
	hit := c.verified(text)
	if hit != nil {
		s.config.Store.Put(key, text)
	}
	return hit
}

// verified returns a stored record if it is whole and answers the call. Anything else is a miss.
func (c *call) verified(text []byte) *evidence.Record {
	value, err := canon.Parse(text)
	if err != nil {
		return nil
	}
	r, err := evidence.Parse(value)
	if err != nil || r.Operation != c.Operation || !r.Parameters.Equal(c.Parameters) || !c.sameProfile(r) || r.Subject == nil || !r.Subject.Is(c.target.Identity) {
		return nil
	}
	return r
}

func (c *call) mayKeep(r *evidence.Record) bool { return c.id != "" && !r.Edited() && !r.Damaged() }

func (s *Session) keep(ctx context.Context, c *call, record *evidence.Record, storable bool) {
	s.mu.Lock()
	s.ledger.Add(record)
	// An answer that was in flight when a mutation arrived is not stored.
	storable = storable && !c.open.table.Invalidated()
	if storable {
		c.remember(record)
	}
	s.mu.Unlock()
	if !storable {
		return
	}
	if key, text := s.store(c, record); key != "" && s.config.Team != nil {
		s.config.Team.Put(ctx, key, text)
	}
}

// store keeps a record on this machine, and returns its key and its text there. The key is empty if it may not be kept.
func (s *Session) store(c *call, record *evidence.Record) (key string, text []byte) {
	if key = s.storeKey(c); key != "" {
		// The file's digest stands in for its path and name.
		text = canon.Join(record.Rebound(target.Target{Path: target.DigestPrefix + c.target.SHA256}))
		s.config.Store.Put(key, text)
	}
	return key, text
}
