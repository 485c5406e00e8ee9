package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/core/target"
)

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
		unused := fault.New(fault.CapabilityUnavailable, "The %s provider cannot use a debug file for this target.", bound.providerID).Remedy("Give the binary's path, and --provider ghidra.")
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
