package replay

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
)

// understudy is the live provider behind a recording. It is not bound until a question misses,
// so a run that misses nothing needs no engine.
type understudy struct {
	provider session.Provider // which records
	target   target.Target
	profile  profile.Profile

	mu       sync.RWMutex // calls share it
	analysis atomic.Pointer[session.Analysis]
	applied  int         // how many of the player's edits the analysis has had
	adrift   atomic.Bool // a failure left it unknown which edits it holds
	unsaved  error
}

// ask puts a request to an analysis that has had the given edits. It reports whether
// the outcome is settled. An edit overlaps no other call.
func (u *understudy) ask(ctx context.Context, edits []session.Request, request session.Request, mutates bool) (_ session.Answer, isSettled bool, _ error) {
	u.mu.RLock()
	for u.analysis.Load() == nil || u.applied != len(edits) || u.adrift.Load() {
		u.mu.RUnlock()
		if err := u.catchUp(ctx, edits); err != nil {
			return session.Answer{}, false, err
		}
		u.mu.RLock()
	}
	defer u.mu.RUnlock()
	answer, err := u.call(ctx, request, mutates)
	return answer, settled(ctx, err), err
}

func (u *understudy) call(ctx context.Context, request session.Request, mutates bool) (session.Answer, error) {
	analysis := *u.analysis.Load()
	if request.Annotations.Len() > 0 && !analysis.Terms().AppliesAnnotations {
		return session.Answer{}, fault.Unsupported(u.profile.Provider.ID, request.Operation, "it cannot apply annotations.")
	}
	answer, err := analysis.Call(ctx, request)
	switch {
	case fault.Is(err, fault.CapabilityUnavailable):
	case !settled(ctx, err) && (mutates || u.applied > 0), mutates && answer.Damaged():
		u.adrift.Store(true)
	case mutates:
		u.applied++
	}
	return answer, err
}

// settled reports whether an outcome is the one that the question would have again.
func settled(ctx context.Context, err error) bool {
	return err == nil || ctx.Err() == nil && evidence.Repeatable(err) && !fault.Is(err, fault.CapabilityUnavailable)
}

func (u *understudy) catchUp(ctx context.Context, edits []session.Request) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.adrift.Load() {
		u.release()
	}
	if u.analysis.Load() == nil {
		analysis, err := u.provider.Bind(u.target)
		if err != nil {
			return err
		}
		if live := analysis.Terms().Profile; live.Digest != u.profile.Digest {
			return cmp.Or(mismatch(u.profile, live), analysis.Close())
		}
		u.analysis.Store(&analysis)
	}
	for _, edit := range edits[u.applied:] {
		before := u.applied
		if answer, err := u.call(ctx, edit, true); u.applied == before {
			return cmp.Or(err, answer.Damage())
		}
	}
	return nil
}

func mismatch(recorded, live profile.Profile) error {
	var fields []string
	for _, change := range profile.Diff(recorded, live) {
		fields = append(fields, change.Field)
	}
	return fault.New(fault.IntegrityMismatch, "The recording lacks this answer, and cannot take it from a provider of another profile: it has %s, and the provider has %s. They differ in %.200s.",
		label(recorded), label(live), strings.Join(fields, ", ")).
		Remedy("Use the provider that made the recording, update the recording with `rea-conform check` and `accept`, or record afresh into a new file.")
}

// release saves what was recorded, and drops the edits. The caller holds the lock.
func (u *understudy) release() {
	if analysis := u.analysis.Swap(nil); analysis != nil {
		u.unsaved = errors.Join(u.unsaved, (*analysis).Close())
	}
	u.applied = 0
	u.adrift.Store(false)
}

func (u *understudy) close() (err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.release()
	err, u.unsaved = u.unsaved, nil
	return err
}

func (u *understudy) engine() (session.Engine, bool) {
	if u == nil {
		return nil, false
	}
	if analysis := u.analysis.Load(); analysis != nil {
		return session.As[session.Engine](*analysis)
	}
	return nil, false
}
