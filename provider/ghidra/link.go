package ghidra

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/rea-conform/rea/core/fault"
)

// link is a wire to a running Ghidra, with what it takes to end it and to explain its end.
type link struct {
	*wire
	scratch scratch
	log     *os.File // open from the start, since the folder may be gone when the log is needed
	shared  bool     // a worker, which outlives the link

	// Only for a process that we started.
	process *exec.Cmd
	exited  chan struct{}
}

// startLink starts java with pipes for its standard input and output. Its standard error is
// the lease, so the scratch folder counts as in use for exactly as long as the process lives.
func startLink(command *exec.Cmd, folder scratch, lease *os.File, shared bool) (*link, error) {
	log, err := os.Open(folder.log())
	if err != nil {
		return nil, err
	}
	// Wait would close a pipe from StdoutPipe before its last lines are read.
	replies, stdout, err := os.Pipe()
	if err != nil {
		log.Close()
		return nil, err
	}
	defer stdout.Close()
	command.Stdout, command.Stderr = stdout, lease
	detach(command)
	requests, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, errors.Join(err, replies.Close(), log.Close())
	}
	_ = os.WriteFile(folder.pidFile(), []byte(strconv.Itoa(command.Process.Pid)), 0o600) // only to show, and to stop a stuck process
	l := &link{wire: newWire(replies, requests), scratch: folder, log: log, shared: shared, process: command, exited: make(chan struct{})}
	go func() {
		_ = command.Wait()
		killGroup(command.Process.Pid) // a decompiler that is busy does not notice that java has died
		close(l.exited)
		// Some other descendant may still hold the pipe open.
		select {
		case <-l.done:
		case <-time.After(time.Second):
			replies.Close()
		}
	}()
	go l.killIfFrozen(time.NewTicker(silenceTick))
	return l, nil
}

// silenceTick is the unit in which a bridge's silence is counted, so that a sleep of the whole
// machine counts as one. Tests shorten it.
var silenceTick = time.Second

const (
	// workerSilence is for a worker, which costs seconds to replace.
	workerSilence = 20
	// longSilence is for a Ghidra that may hold an hour's analysis or a user's edits, and a large heap to collect.
	longSilence = 180
)

// killIfFrozen ends a process that has fallen silent, which even a busy one does not.
func (l *link) killIfFrozen(ticker *time.Ticker) {
	defer ticker.Stop()
	for {
		select {
		case <-l.done:
			return
		case <-ticker.C:
		}
		limit := int32(longSilence)
		if l.shared && isClosed(l.ready) || l.process == nil && l.currentStatus() == (status{}) {
			limit = workerSilence
		}
		if l.waiting() && l.silence.Add(1) >= limit {
			l.scratch.kill()
			l.wire.close()
			return
		}
	}
}

// frozen reports whether the process fell silent before it hung up. Another command may have been the one to kill it.
func (l *link) frozen() bool { return l.silence.Load() >= workerSilence/4 }

// close ends a private Ghidra and deletes its folder. A worker decides for itself whether to stay.
func (l *link) close() error {
	broken := isClosed(l.done)
	l.wire.close()
	l.log.Close()
	switch {
	case l.process != nil && (broken || !l.shared):
		terminate(l.process.Process, l.exited)
	case !broken || l.scratch.inUse():
		return nil
	}
	if err := l.scratch.remove(); err != nil {
		return fault.New(fault.CleanupIncomplete, "Cannot delete Ghidra's temporary folder: %w.", err).Remedy("Delete %s.", l.scratch)
	}
	return nil
}
