package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/core/target"
)

// Config is what a session is made from.
type Config struct {
	// Providers are in the order that auto prefers them.
	Providers []Registration
	// Default is the standing choice of provider; empty means auto.
	Default string
	// Store keeps answers between sessions. It may be nil.
	Store Store
	// Team shares answers with other machines. It may be nil, and is used only behind a Store.
	Team TeamStore
	// Notice is told, in one line, what belongs to no answer, as when auto passes over the preferred provider. It may be nil.
	Notice func(line string)
	// EngineMemory is the bytes that all engines may hold before idle ones are stopped. Zero means DefaultEngineMemory.
	EngineMemory int64
	// AnnotationsPath is the annotations file for an OpenRequest that names none, unless it is about another target.
	AnnotationsPath string
	// StateDir is where the edits of a target without such a file are kept. With none they end when it is closed.
	StateDir string
}

// Registration makes a provider available under an id.
type Registration struct {
	ID       string
	Provider Provider
	// OnRequest keeps auto from ever choosing the provider.
	OnRequest bool
}

// Session holds the open targets, each with its cache, and the Evidence gathered
// about all of them. It is safe for concurrent use: calls about one target take
// effect in the order they were made, and reads overlap.
type Session struct {
	config Config
	// arrivals orders all calls. Here a call decides which target it is about, and joins that
	// target's own queue. The writers are the calls that need the Evidence of every target.
	arrivals queue
	matched  lastMatch

	mu       sync.Mutex // guards the rest, and the state of each open target
	ledger   evidence.Ledger
	imported []string              // the bundle files that the ledger took in
	targets  []*openTarget         // the last opened is last
	handles  map[bindingKey]string // of closed targets too, so that no handle ever names another
}

// New returns a session with nothing open.
func New(config Config) *Session { return &Session{config: config, handles: map[bindingKey]string{}} }

// OpenRequest says what to open, and how.
type OpenRequest struct {
	Path string // a file, or "sha256:<hex>"
	target.Options
	ProviderID string             // empty means the standing choice
	Snapshot   *snapshot.Snapshot // to import; may be nil
	// SnapshotPath names a file to import in place of Snapshot. It is read after earlier saves have finished.
	SnapshotPath string
	// AnnotationsPath names the file whose annotations every answer is given under, and that every edit is saved in.
	AnnotationsPath string
}

// Opened is an open target, with the handle that names it in a Request. No id covers a handle.
type Opened struct {
	target.Target
	Handle string `json:"target"`
	// AnnotationsPath is the file in use, if any, and Notice what the user should know about annotations.
	AnnotationsPath string `json:"annotations_path,omitzero"`
	Notice          string `json:"notice,omitzero"`
}

// Open identifies a target and binds a provider, which analyses nothing yet. It closes nothing,
// and makes the target the default one. A target that is open under the same provider, profile and annotations file
// keeps its handle, cache, analysis and edits. After an error the session is as it was.
func (s *Session) Open(ctx context.Context, request OpenRequest) (_ Opened, err error) {
	arrival := s.arrive(ctx, false)
	defer arrival.leave()
	// An earlier close may save the snapshot, close this very target, or empty the Evidence.
	if err := s.awaitCloses(ctx, arrival); err != nil {
		return Opened{}, err
	}
	if request.SnapshotPath != "" {
		if request.Snapshot, err = snapshot.Read(request.SnapshotPath); err != nil {
			return Opened{}, err
		}
	}
	bound, err := s.bind(request)
	if err != nil {
		return Opened{}, err
	}
	if bound.readsFrom = bound.target.Path; request.DebugFile != "" && !bound.usesDebugFile() {
		unused := fault.New(fault.CapabilityUnavailable, "The %s provider would not use the debug file.", bound.providerID).Remedy("Give the binary's path, and --provider ghidra.")
		return Opened{}, cmp.Or[error](unused, bound.analysis.Close())
	}
	next, notice, err := s.annotate(bound, request.AnnotationsPath)
	if err != nil {
		return Opened{}, cmp.Or(err, bound.analysis.Close())
	}

	handle, unused, err := s.adopt(ctx, next, request.Snapshot)
	if unused != nil {
		err = cmp.Or(err, unused.Close())
	}
	return Opened{next.target, handle, next.key().annotationsPath, notice}, err
}

// adopt makes next the binding of the default target, and returns the analysis that is left over, if any.
func (s *Session) adopt(ctx context.Context, next *binding, imported *snapshot.Snapshot) (handle string, unused Analysis, err error) {
	s.mu.Lock()
	handle = s.handleFor(next.key())
	open := s.find(handle)
	reopens := open != nil
	if !reopens {
		open = newOpenTarget(handle, next)
	}
	// An analysis that has no copy of its own yet is better off with the file that is known to be there.
	_, lacksEngine := open.analysis.(offline)
	replaces := reopens && open.untouched() && (lacksEngine || open.readsFrom != next.readsFrom)
	turn := open.join(replaces)
	s.mu.Unlock()
	defer s.leave(open, turn)

	ready := turn.mayDecide
	if replaces {
		ready = turn.mayRun
	}
	if err := awaitEvenIfLeft(ctx, ready); err != nil {
		return "", next.analysis, err
	}
	if replaces = replaces && engineState(open.analysis).Activity != Analysing && !open.flights.busy(); replaces {
		open.flights.dropSpared() // it may hold an error about the file that is gone
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	open.follow(next.annotations)
	if imported != nil {
		if err := s.importSnapshot(open, imported); err != nil {
			return "", next.analysis, err
		}
	}
	if replaces && open.untouched() {
		unused = open.analysis
	} else if reopens {
		unused, next.analysis, next.terms, next.readsFrom = next.analysis, open.analysis, open.terms, open.readsFrom
	}
	next.file = open.file
	open.binding, s.handles[next.key()] = next, handle
	s.targets = append(s.without(open), open)
	return handle, unused, nil
}

// handleFor makes a handle from the file's digest, so that one from another run of the server names no other file.
func (s *Session) handleFor(key bindingKey) string {
	if handle, known := s.handles[key]; known {
		return handle
	}
	stem, taken := "t"+key.SHA256[:6], slices.Collect(maps.Values(s.handles))
	handle := stem
	for n := 2; slices.Contains(taken, handle); n++ {
		handle = fmt.Sprint(stem, "-", n)
	}
	return handle
}

func (s *Session) importSnapshot(open *openTarget, imported *snapshot.Snapshot) error {
	if err := imported.Match(open.target.Identity, open.terms.Profile); err != nil {
		return err
	}
	if open.table.Invalidated() {
		return snapshot.Unavailable()
	}
	if _, err := s.ledger.Import(imported.Bundle()); err != nil {
		return err
	}
	open.table.Import(imported)
	open.carried = append(open.carried, imported.Bundle())
	return nil
}

// Close waits for calls in progress, releases every target and empties the Evidence.
func (s *Session) Close(ctx context.Context) error {
	arrival := s.arrive(ctx, true)
	defer arrival.leave()
	if err := awaitEvenIfLeft(ctx, arrival.mayRun); err != nil {
		return err
	}
	return s.release(s.openTargets()...)
}

// CloseTarget waits for the calls about one target, and releases it. An empty handle means the
// last opened. The Evidence stays, that target's included, until no target is open.
func (s *Session) CloseTarget(ctx context.Context, handle string) error {
	return s.alone(ctx, handle, func(open *openTarget) error {
		if open == nil {
			return s.release()
		}
		return s.release(open)
	})
}

// CloseWithSnapshot is CloseTarget, having first saved a snapshot file. If that fails, the target stays open.
// With overwrite, a file of the same target and profile keeps its entries.
func (s *Session) CloseWithSnapshot(ctx context.Context, handle, path string, overwrite bool) (receipt snapshot.Receipt, err error) {
	err = s.alone(ctx, handle, func(open *openTarget) error {
		exported, err := s.export(open)
		if err != nil {
			return err
		}
		if overwrite {
			receipt, err = exported.WriteOver(path)
		} else {
			receipt, err = exported.Write(path, false)
		}
		if err != nil {
			return err
		}
		return s.release(open)
	})
	return receipt, err
}

// Snapshot waits for the calls about the last opened target, and returns its cache with its Evidence.
func (s *Session) Snapshot(ctx context.Context) (exported *snapshot.Snapshot, err error) {
	err = s.alone(ctx, "", func(open *openTarget) error {
		exported, err = s.export(open)
		return err
	})
	return exported, err
}

func (s *Session) export(open *openTarget) (*snapshot.Snapshot, error) {
	if open == nil {
		return nil, nothingOpen()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return open.table.Export(open.target.Identity, open.terms.Profile, s.ledger.Bundle(), open.carried...)
}

// release closes targets that have no call in progress, and empties the Evidence if that leaves none open.
func (s *Session) release(closing ...*openTarget) error {
	for _, open := range closing {
		open.flights.stop()
	}
	s.mu.Lock()
	for _, open := range closing {
		s.targets = s.without(open)
	}
	if len(s.targets) == 0 {
		s.ledger, s.imported = evidence.Ledger{}, nil
	}
	s.mu.Unlock()
	s.matched.forget(closing)
	// Side by side, since stopping one engine can use up a supervisor's patience.
	failures := make([]error, len(closing))
	var all sync.WaitGroup
	for i, open := range closing {
		all.Go(func() { failures[i] = open.analysis.Close() })
	}
	all.Wait()
	return errors.Join(failures...)
}
