package ghidra

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/internal/plumbing/owned"
)

// A worker is registered by a file in the store, named by its key, that holds the path of its
// scratch folder. The worker watches that file, and leaves once it is gone or names another.

// maxWorkers is how many workers are kept.
const maxWorkers = 3

// Worker is a Ghidra that is kept running for later commands.
type Worker struct {
	PID      int       `json:"pid"`
	LastUsed time.Time `json:"last_used"`

	registration string
	scratch      scratch
}

// register returns the registration's path, or "" if the store cannot take one. The caller holds the key's lock.
func register(st *store.Store, key string, folder scratch) string {
	dir := st.Writable(store.Workers)
	if dir == "" {
		return ""
	}
	path := filepath.Join(dir, key)
	if err := os.WriteFile(path, []byte(folder), 0o600); err != nil {
		st.Failed(err)
		return ""
	}
	return path
}

// unregister lets a worker leave once its commands are done. The caller holds the key's lock.
func unregister(st *store.Store, key string, folder scratch) {
	if path := filepath.Join(st.Existing(store.Workers), key); readRegistration(path) == folder {
		os.Remove(path)
	}
}

// unregisterDead removes a registration unless a new worker has it, or is about to.
func unregisterDead(st *store.Store, path string) {
	unlock, ok := st.TryLock(filepath.Base(path))
	if !ok {
		return
	}
	defer unlock()
	if !readRegistration(path).inUse() {
		os.Remove(path)
	}
}

// readRegistration returns the folder that a registration names, or "". Once a worker has
// gone anyone can make a folder of that name, so it must be ours as well.
func readRegistration(path string) scratch {
	text, err := os.ReadFile(path)
	if dir := string(text); err == nil && strings.HasPrefix(filepath.Base(dir), scratchPrefix) && owned.Folder(dir) {
		return scratch(dir)
	}
	return ""
}

// dialWorker returns a link to the worker for a key, or nil.
func dialWorker(st *store.Store, key string) *link {
	dir := st.Existing(store.Workers)
	if dir == "" {
		return nil
	}
	registration := filepath.Join(dir, key)
	l := readRegistration(registration).dial()
	if l != nil {
		_ = os.Chtimes(registration, time.Now(), time.Now())
	}
	return l
}

// maxSocketPath is what fits a socket address on macOS, which allows least.
const maxSocketPath = 103

func (s scratch) dial() *link {
	if s == "" {
		return nil
	}
	address := s.socket()
	if len(address) > maxSocketPath {
		short, err := os.MkdirTemp("/tmp", "rea-")
		if err != nil {
			return nil
		}
		defer os.RemoveAll(short)
		if address = filepath.Join(short, "socket"); os.Symlink(s.socket(), address) != nil {
			return nil
		}
	}
	connection, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: address, Net: "unix"})
	if err != nil {
		return nil
	}
	log, err := os.Open(s.log())
	if err != nil {
		connection.Close()
		return nil
	}
	l := &link{wire: newWire(connection, connection), scratch: s, log: log, shared: true}
	go l.killIfFrozen(time.NewTicker(silenceTick))
	return l
}

// Workers lists the running workers of a store, the most recently used first.
// It clears away the registrations and folders of those that have died.
func Workers(st *store.Store) []Worker {
	var workers []Worker
	for _, path := range glob(below(st.Existing(store.Workers), "*")) {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		folder := readRegistration(path)
		if !folder.inUse() {
			if unregisterDead(st, path); folder.abandoned() {
				_ = folder.remove()
			}
			continue
		}
		workers = append(workers, Worker{folder.pid(), info.ModTime(), path, folder})
	}
	slices.SortFunc(workers, func(a, b Worker) int { return b.LastUsed.Compare(a.LastUsed) })
	return workers
}

// retireWorkers lets all but the most recently used leave, each as soon as no command needs it.
func retireWorkers(st *store.Store, keep int) {
	workers := Workers(st)
	for _, w := range workers[min(keep, len(workers)):] {
		os.Remove(w.registration)
		if l := w.scratch.dial(); l != nil { // a parting client makes it look at its registration now
			_ = l.close()
		}
	}
}

// StopWorkers ends every worker of a store, busy or not, and returns how many there were.
// It also removes the temporary folders that killed commands left behind.
func StopWorkers(ctx context.Context, st *store.Store, getenv func(string) string) (int, error) {
	workers := Workers(st)
	for _, w := range workers {
		if err := w.stop(ctx); err != nil {
			return 0, err
		}
	}
	sweep(getenv, st) // which also removes their registrations
	return len(workers), nil
}

func (w Worker) stop(ctx context.Context) error {
	// The bridge deletes its log on the way out, so it is the hang-up that shows its end.
	if l := w.scratch.dial(); l != nil {
		l.notify("stop", nil)
		select {
		case <-l.done:
		case <-time.After(3 * time.Second):
		}
		l.wire.close()
		l.log.Close()
	}
	w.scratch.kill() // one that is still starting, or is stuck
	ctx, cancel := context.WithTimeoutCause(ctx, 10*time.Second,
		fault.New(fault.CleanupIncomplete, "The Ghidra worker with process id %d does not stop.", w.PID).Remedy("End that process yourself."))
	defer cancel()
	for w.scratch.inUse() {
		if err := pause(ctx); err != nil {
			return err
		}
	}
	return w.scratch.remove()
}
