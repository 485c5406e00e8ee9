package session

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/snapshot"
)

// openTarget is a target with its binding, its cache and its order of calls.
type openTarget struct {
	handle  string
	queue   queue
	flights flights
	// closeSettled is closed once the last close that was asked for has succeeded or failed.
	// Only the call that is deciding in the session's arrivals may use this field.
	closeSettled chan struct{}

	*binding
	table   snapshot.Table
	parts   keptParts
	carried []evidence.Bundle // of imported snapshots
	edits   int               // mutations decided so far
	saving  int               // edits on their way into the annotations file
	live    bool              // the provider has answered, so it has its own copy of the target
	calls   int               // in the queue
	used    time.Time         // when the last of them left
}

func newOpenTarget(handle string, b *binding) *openTarget {
	open := &openTarget{handle: handle, binding: b, closeSettled: make(chan struct{})}
	close(open.closeSettled)
	return open
}

// untouched reports whether the analysis holds nothing that a new one would lack.
func (o *openTarget) untouched() bool { return !o.live && !o.table.Invalidated() }

// join takes a place in the target's queue, which Session.leave gives up. The caller holds the session's lock.
func (o *openTarget) join(writer bool) *turn {
	o.calls++
	return o.queue.join(writer)
}

func (s *Session) leave(open *openTarget, t *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	open.calls, open.used = open.calls-1, time.Now()
	t.leave()
}

func (s *Session) openTargets() []*openTarget {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.targets // replaced, and never changed in place
}

func (s *Session) without(open *openTarget) []*openTarget {
	return slices.DeleteFunc(slices.Clone(s.targets), func(other *openTarget) bool { return other == open })
}

// find returns the open target with a handle, or for an empty one the last opened, or nil.
func (s *Session) find(handle string) *openTarget {
	for _, open := range slices.Backward(s.targets) {
		if handle == "" || open.handle == handle {
			return open
		}
	}
	return nil
}

// access is what a call does to its target.
type access int

const (
	reads access = iota
	edits
	closes // or saves
)

// visit is a call's place in the session's arrivals, and in the queue of its target.
type visit struct {
	session *Session
	arrival *turn
	open    *openTarget // nil if the call names no target and none is open
	turn    *turn
	saves   bool // it counts in open.saving
}

// visit finds a call's target, and returns once the call may decide there.
func (s *Session) visit(ctx context.Context, handle string, does access) (_ *visit, err error) {
	v, wait := &visit{session: s, arrival: s.arrive(ctx, false)}, await
	defer func() {
		if err != nil {
			v.leave()
		}
	}()
	if does == closes {
		wait = awaitEvenIfLeft
	}
	if err := wait(ctx, v.arrival.mayDecide); err != nil {
		return nil, err
	}
	if handle == "" { // which target is the default depends on how a close of the last one ends
		for _, open := range slices.Backward(s.openTargets()) {
			if err := wait(ctx, open.closeSettled); err != nil {
				return nil, err
			}
			if slices.Contains(s.openTargets(), open) {
				break
			}
		}
	}
	s.mu.Lock()
	if v.open = s.find(handle); v.open != nil {
		v.turn = v.open.join(does != reads)
	}
	s.mu.Unlock()
	if v.open != nil {
		if does == closes {
			v.open.closeSettled = v.turn.finished
		}
		v.arrival.decide()
		if err := wait(ctx, v.turn.mayDecide); err != nil {
			return nil, err
		}
	}
	if handle != "" && !slices.Contains(s.openTargets(), v.open) {
		return nil, s.notOpen(handle)
	}
	return v, nil
}

// visitOpen is visit for a call that needs a target.
func (s *Session) visitOpen(ctx context.Context, handle string, does access) (*visit, error) {
	v, err := s.visit(ctx, handle, does)
	if err == nil && v.open == nil {
		v.leave()
		return nil, nothingOpen()
	}
	return v, err
}

func (v *visit) leave() {
	if v.saves {
		v.session.mu.Lock()
		v.open.saving--
		v.session.mu.Unlock()
	}
	if v.open != nil {
		v.session.leave(v.open, v.turn)
	}
	v.arrival.leave()
}

// alone runs act after every earlier call about a target or the Evidence has finished, and
// before any later one about that target decides. With nothing open, act is given nil.
func (s *Session) alone(ctx context.Context, handle string, act func(*openTarget) error) error {
	v, err := s.visit(ctx, handle, closes)
	if err != nil {
		return err
	}
	defer v.leave()
	if err := awaitEvenIfLeft(ctx, v.arrival.mayRun); err != nil {
		return err
	}
	if v.open != nil {
		if err := awaitEvenIfLeft(ctx, v.turn.mayRun); err != nil {
			return err
		}
	}
	return act(v.open)
}

// awaitCloses returns once an arrival may decide, and every earlier close has succeeded or failed.
func (s *Session) awaitCloses(ctx context.Context, arrival *turn) error {
	if err := awaitEvenIfLeft(ctx, arrival.mayDecide); err != nil {
		return err
	}
	for _, open := range s.openTargets() {
		if err := awaitEvenIfLeft(ctx, open.closeSettled); err != nil {
			return err
		}
	}
	return nil
}

func nothingOpen() error {
	return fault.New(fault.TargetUnavailable, "No target is open.").Remedy("Call open_binary first.")
}

func (s *Session) notOpen(handle string) error {
	var handles []string
	for _, open := range s.openTargets() {
		handles = append(handles, open.handle)
	}
	return fault.New(fault.TargetUnavailable, "No open target has the handle %.40q. Open now: %s.", handle, cmp.Or(strings.Join(handles, ", "), "none")).
		Remedy("Give the `target` that open_binary returned, or call open_binary again.")
}
