package ghidra

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/store"
)

// launcher holds what every start of Ghidra for one target has in common.
type launcher struct {
	*setup
	settings settings
	target   target.Target
	store    *store.Store // nil if ephemeral
	key      string       // of the stored program, its lock and its worker

	chores sync.WaitGroup // work beside the user's question, which closing waits for
}

// job tells the bridge which program to open. Without a file, it is the database in the scratch folder.
type job struct {
	File   string `json:"file,omitzero"`
	Source struct {
		Document       string `json:"document"`
		ImportedSHA256 string `json:"importedSha256"`
		SliceOffset    int64  `json:"sliceOffset"`
	} `json:"source"`
	Language          string   `json:"language,omitzero"`
	Compiler          string   `json:"compiler,omitzero"`
	EntryPoint        string   `json:"entryPoint,omitzero"`
	DisabledAnalyzers []string `json:"disabledAnalyzers"`
	Scripts           bool     `json:"scripts"` // some analyzer may run a script
}

// start is one effort to reach an open program, by the cheapest way that works:
// a running worker, the stored program, or a new analysis.
type start struct {
	*launcher
	shared bool
	source atomic.Pointer[func() status]
}

func (s *start) status() status {
	if source := s.source.Load(); source != nil {
		return (*source)()
	}
	return status{}
}

func (s *start) report(text string) {
	source := func() status { return status{"start", text} }
	s.source.Store(&source)
}

// pollInterval is how often we look for a lock or a worker that another process is about to provide.
const pollInterval = 20 * time.Millisecond

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pollInterval):
		return nil
	}
}

func (s *start) run(ctx context.Context) (*link, error) {
	if limit := s.settings.deadline; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit,
			fault.New(fault.ProviderTimeout, "Ghidra had not finished its analysis after %v, and nothing of it was kept.", limit).
				Remedy("Raise %s, or unset it to wait as long as it takes.", deadlineVariable))
		defer cancel()
	}
	if s.store == nil {
		return s.launch(ctx, false, func() {})
	}
	// Whoever holds the lock is starting Ghidra for this program, and will leave a worker or a stored program.
	for {
		if l, err := s.joinWorker(ctx); l != nil || err != nil {
			return l, err
		}
		if unlock, ok := s.store.TryLock(s.key); ok {
			if l, err := s.joinWorker(ctx); l != nil || err != nil {
				unlock()
				return l, err
			}
			return s.launch(ctx, true, unlock)
		}
		s.report("waiting for another command that is opening this file")
		if err := pause(ctx); err != nil {
			return nil, err
		}
	}
}

// joinWorker returns neither a link nor an error if there is no worker to join.
func (s *start) joinWorker(ctx context.Context) (*link, error) {
	if !s.shared {
		return nil, nil
	}
	l := dialWorker(s.store, s.key)
	if l == nil {
		return nil, nil
	}
	if err := s.await(ctx, l); err != nil {
		defer l.close()
		if errors.Is(err, errHungUp) && l.currentStatus() == (status{}) {
			return nil, nil // it was just leaving
		}
		return nil, l.explain(err, "analysing the file")
	}
	if l.readiness.Analyzed && !s.store.Has(store.Programs, s.key) {
		// The command that started the worker may have left before the analysis ended.
		if unlock, ok := s.store.TryLock(s.key); ok {
			s.keep(l, unlock)
		}
	}
	return l, nil
}

// launch starts a Ghidra, and unlocks once others can get the program without analysing it.
func (s *start) launch(ctx context.Context, restore bool, unlock func()) (*link, error) {
	if s.shared {
		Workers(s.store) // clears a dead worker's registration now, so that the sweep cannot take ours for it
	}
	s.chores.Go(func() { sweep(s.env, s.store) })
	l, restored, err := s.spawn(ctx, restore)
	if err != nil {
		unlock()
		return nil, err
	}
	if restored && !l.shared {
		unlock()
	}
	if err := s.await(ctx, l); err != nil {
		failed, ok := errors.AsType[*failure](err)
		err = l.explain(err, "analysing the file")
		_ = l.close() // a later run sweeps up what is left
		if ok && restored && failed.Code == "exception" {
			return s.launch(ctx, false, unlock) // a stored program that does not open is a miss
		}
		unlock()
		return nil, err
	}
	s.keep(l, unlock)
	return l, nil
}

func (s *start) await(ctx context.Context, l *link) error {
	source := l.currentStatus
	s.source.Store(&source)
	select {
	case <-l.ready:
		return nil
	case <-l.done:
		return l.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// keep stores a newly analysed program while the first question is being answered.
func (s *start) keep(l *link, unlock func()) {
	s.chores.Go(func() {
		defer unlock()
		// Ghidra has the file open and never writes to it.
		defer os.Remove(l.scratch.database())
		if s.store == nil {
			return
		}
		if database, err := os.Open(l.scratch.database()); err == nil {
			if l.readiness.Analyzed {
				s.store.Put(store.Programs, s.key, database)
			}
			database.Close()
		}
		if l.shared {
			retireWorkers(s.store, maxWorkers)
		}
	})
}

// spawn fills a new scratch folder, starts java in it and sends the job.
func (s *start) spawn(ctx context.Context, restore bool) (l *link, restored bool, err error) {
	folder, lease, err := newScratch(s.env)
	if err != nil {
		return nil, false, fault.File("create a temporary folder in", tempDir(s.env), err)
	}
	defer func() {
		lease.Close() // from here on it is java that holds it
		if err != nil {
			_ = folder.remove()
		}
	}()
	s.report("copying the file")
	var j job
	if restored = restore && s.restore(folder); !restored {
		if j, err = s.copyTarget(folder); err != nil {
			return nil, false, err
		}
	}
	kit, err := s.tools(ctx, folder)
	if err != nil {
		return nil, false, err
	}
	var registration string
	if s.shared {
		registration = register(s.store, s.key, folder)
	}
	command := s.command(folder, kit.classPath(), kit.options(!restored), registration)
	if l, err = startLink(command, folder, lease); err != nil {
		return nil, false, fault.New(fault.ProviderUnavailable, "Cannot start Java: %w.", err).Remedy("Set JAVA_HOME to %v.", s.javaRange())
	}
	l.shared = registration != ""
	l.send("open", 0, canon.MustMarshal(j))
	return l, restored, nil
}

func (s *start) restore(folder scratch) bool {
	database, err := os.Create(folder.database())
	if err != nil {
		return false
	}
	whole := s.store.Get(store.Programs, s.key, database)
	if database.Close() != nil || !whole {
		os.Remove(folder.database())
		return false
	}
	return true
}

// copyTarget writes the digest-checked copy that Ghidra imports. Its name is always
// the document's, so no character of the user's path reaches Ghidra or an answer.
func (s *start) copyTarget(folder scratch) (job, error) {
	t := s.target
	j := job{
		File: t.Document(), Language: s.settings.language, Compiler: s.settings.compiler, DisabledAnalyzers: s.settings.disabledAnalyzers,
		// Of Ghidra's own analyzers only the one for Windows resources runs a script.
		Scripts: t.Format == target.PE || len(s.extensions) > 0,
	}
	if t.Format == target.Raw {
		j.Language, j.Compiler, j.EntryPoint = rawLanguages[t.Architecture][0], rawLanguages[t.Architecture][1], t.EntryPoint
	}
	sum := sha256.New()
	file, err := os.OpenFile(filepath.Join(string(folder), j.File), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = errors.Join(t.CopyTo(io.MultiWriter(file, sum)), file.Close())
	}
	if err != nil {
		return j, fault.File("copy the target to", tempDir(s.env), err)
	}
	j.Source.Document, j.Source.ImportedSHA256, j.Source.SliceOffset = j.File, hex.EncodeToString(sum.Sum(nil)), t.Offset
	return j, nil
}
