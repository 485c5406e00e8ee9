package ghidra

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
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
func startLink(command *exec.Cmd, folder scratch, lease *os.File) (*link, error) {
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
	_ = os.WriteFile(folder.pidFile(), []byte(strconv.Itoa(command.Process.Pid)), 0o600) // only to show, and to stop a stuck worker
	l := &link{wire: newWire(replies, requests), scratch: folder, log: log, process: command, exited: make(chan struct{})}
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
	return l, nil
}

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

// explain turns a fault of the process into an error for the user. The activity is a phrase such as "analysing the file".
func (l *link) explain(err error, activity string) error {
	if _, explained := errors.AsType[*fault.Error](err); explained || errors.Is(err, context.Canceled) {
		return err
	}
	message, log := "Ghidra failed while "+activity+": "+err.Error(), ""
	if errors.Is(err, errHungUp) {
		message = "Ghidra stopped while " + activity + l.exitStatus()
		log = string(l.noise)
	}
	log += l.logTail()
	evidence := err.Error()
	if failed, ok := errors.AsType[*failure](err); ok {
		switch failed.Code {
		case "unsupported_target":
			return fault.New(fault.UnsupportedTarget, "Ghidra cannot import this file: %s.", strings.TrimSuffix(failed.Message, ".")).
				Remedy("Check that the file is whole. For an unusual processor, set %s, or use --target-format raw-binary.", languageVariable)
		case "unknown_language":
			return badSetting(languageVariable, failed.Message, "a language of this Ghidra, such as x86:LE:64:default")
		case "unknown_compiler":
			return badSetting(compilerVariable, failed.Message, "a compiler of that language")
		case "unknown_analyzer":
			return badSetting(analyzersVariable, failed.Message, "an analyzer of this Ghidra, as its Analysis Options window spells it")
		}
	} else {
		evidence = log
	}
	return diagnose(message, evidence, log, activity)
}

// diagnose names the resource that ran out if the evidence shows one, and otherwise blames Ghidra and quotes its log.
func diagnose(message, evidence, log, activity string) error {
	shows := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(evidence, sign) })
	}
	switch {
	case shows("java.lang.OutOfMemoryError", "Too small maximum heap", "GC triggered before VM initialization"):
		return fault.New(fault.ResourceConstraint, "Ghidra ran out of memory while %s; %s sets the size of its heap.", activity, heapVariable).
			Remedy("Set %s to a larger size, such as 8G.", heapVariable)
	case shows("No space left on device", "Disk quota exceeded", "File too large", "not enough space on the disk"):
		return fault.New(fault.ResourceConstraint, "Ghidra ran out of disk space while %s.", activity).
			Remedy("Free some space in the temporary folder, or set TMPDIR to another.")
	}
	lines := strings.FieldsFunc(strings.ToValidUTF8(log, "\uFFFD"), func(r rune) bool { return r == '\n' || r == '\r' })
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "\t") }) // stack frames
	lines = lines[max(0, len(lines)-10):]
	if strings.HasPrefix(message, "Ghidra stopped") && !strings.Contains(message, "killed") && len(lines) > 0 {
		message += "; its log ends: " + lines[len(lines)-1]
	}
	// Having a cause marks it as an accident, which a recorder must not keep as an answer.
	return fault.New(fault.ExecutionFailure, "%w.", fmt.Errorf("%.500s", strings.TrimSuffix(message, "."))).
		Remedy("Try again. If it fails the same way, run `rea doctor`.").
		With(struct {
			Log []string `json:"log"`
		}{lines})
}

func (l *link) exitStatus() string {
	select {
	case <-l.exited: // nil, and never ready, for a worker that we joined
		return " (" + l.process.ProcessState.String() + ")"
	case <-time.After(time.Second):
		return ""
	}
}

func (l *link) logTail() string {
	info, err := l.log.Stat()
	if err != nil {
		return ""
	}
	text, _ := io.ReadAll(io.NewSectionReader(l.log, max(0, info.Size()-tailBytes), tailBytes))
	return string(text)
}
