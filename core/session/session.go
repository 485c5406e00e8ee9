package session

import (
	"context"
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
	// Notice is told, in one line, when auto passes over the preferred provider. It may be nil.
	Notice func(line string)
}

// Registration makes a provider available under an id.
type Registration struct {
	ID       string
	Provider Provider
	// OnRequest keeps auto from ever choosing the provider.
	OnRequest bool
}

// Session holds at most one open target, with its cache, and the Evidence
// gathered so far. It is safe for concurrent use: calls take effect in the
// order they were made, and reads overlap.
type Session struct {
	config Config
	line   line

	mu       sync.Mutex // guards the ledger and the state inside open
	ledger   evidence.Ledger
	imported []string // the bundle files that the ledger took in
	open     *opened  // replaced only by a call that runs alone
}

// opened is a target with its binding and its cache.
type opened struct {
	target     target.Target
	providerID string
	source     string
	analysis   Analysis
	terms      Terms

	table   snapshot.Table
	carried []evidence.Bundle // of imported snapshots
	live    bool              // the provider has answered, so it has its own copy of the target
}

// New returns a session with nothing open.
func New(config Config) *Session { return &Session{config: config} }

// OpenRequest says what to open, and how.
type OpenRequest struct {
	Path string // a file, or "sha256:<hex>"
	target.Options
	ProviderID string             // empty means the standing choice
	Snapshot   *snapshot.Snapshot // to import; may be nil
	// SnapshotPath names a file to import in place of Snapshot. It is read after earlier calls have finished.
	SnapshotPath string
}

// Open identifies a target and binds a provider, which analyses nothing yet.
// The same target and profile keep their live analysis and its edits; any other
// replaces it, and the Evidence stays. After an error the session is as it was.
func (s *Session) Open(ctx context.Context, request OpenRequest) (t target.Target, err error) {
	err = s.line.alone(ctx, func() error {
		if request.SnapshotPath != "" {
			if request.Snapshot, err = snapshot.Read(request.SnapshotPath); err != nil {
				return err
			}
		}
		next, err := s.bind(request)
		if err != nil {
			return err
		}
		unused, err := s.adopt(next, request.Snapshot)
		if unused != nil {
			if closeErr := unused.Close(); err == nil {
				err = closeErr
			}
		}
		t = next.target
		return err
	})
	return t, err
}

// adopt makes next the open target, and returns the analysis that is left over.
func (s *Session) adopt(next *opened, imported *snapshot.Snapshot) (unused Analysis, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := s.open
	same := current != nil && current.providerID == next.providerID &&
		current.target.Identity == next.target.Identity && current.terms.Profile.Digest == next.terms.Profile.Digest
	if imported != nil {
		err := imported.Match(next.target.Identity, next.terms.Profile)
		if err == nil && same && current.table.Invalidated() {
			err = snapshot.Unavailable()
		}
		if err == nil {
			_, err = s.ledger.Import(imported.Bundle())
		}
		if err != nil {
			return next.analysis, err
		}
	}
	if same {
		next.table, next.carried, next.live = current.table, current.carried, current.live
		if current.live || current.table.Invalidated() {
			next.analysis, current.analysis = current.analysis, next.analysis
			next.terms = current.terms
		}
	}
	if imported != nil {
		next.table.Import(imported)
		next.carried = append(next.carried, imported.Bundle())
	}
	if s.open = next; current == nil {
		return nil, nil
	}
	return current.analysis, nil
}

// Close waits for calls in progress, releases the target and empties the Evidence.
func (s *Session) Close(ctx context.Context) error { return s.line.alone(ctx, s.release) }

// CloseWithSnapshot is Close, having first saved a snapshot file. If that fails, the session stays open.
// With overwrite, a file of the same target and profile keeps its entries.
func (s *Session) CloseWithSnapshot(ctx context.Context, path string, overwrite bool) (receipt snapshot.Receipt, err error) {
	err = s.line.alone(ctx, func() error {
		exported, err := s.export()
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
		return s.release()
	})
	return receipt, err
}

// Snapshot waits for calls in progress, and returns the cache with the target's Evidence.
func (s *Session) Snapshot(ctx context.Context) (exported *snapshot.Snapshot, err error) {
	err = s.line.alone(ctx, func() error {
		exported, err = s.export()
		return err
	})
	return exported, err
}

func (s *Session) export() (*snapshot.Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		return nil, nothingOpen()
	}
	return s.open.table.Export(s.open.target.Identity, s.open.terms.Profile, s.ledger.Bundle(), s.open.carried...)
}

func (s *Session) release() error {
	s.mu.Lock()
	closing := s.open
	s.open, s.ledger, s.imported = nil, evidence.Ledger{}, nil
	s.mu.Unlock()
	if closing == nil {
		return nil
	}
	return closing.analysis.Close()
}

func nothingOpen() error {
	return fault.New(fault.TargetUnavailable, "No target is open.").Remedy("Call open_binary first.")
}
