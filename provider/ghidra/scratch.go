package ghidra

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/internal/plumbing/owned"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// scratch is the private temporary folder of one Ghidra process, and all that it writes to.
type scratch string

const scratchPrefix = "rea-ghidra-scratch-"

func (s scratch) log() string      { return filepath.Join(string(s), "log") }
func (s scratch) pidFile() string  { return filepath.Join(string(s), "pid") }
func (s scratch) socket() string   { return filepath.Join(string(s), "socket") }
func (s scratch) database() string { return filepath.Join(string(s), "program.db") }
func (s scratch) private() string  { return filepath.Join(string(s), "ghidra") }

func (s scratch) inUse() bool { return s != "" && owned.Held(s.log()) }

func (s scratch) pid() int {
	text, _ := os.ReadFile(s.pidFile())
	pid, _ := strconv.Atoi(string(text))
	return pid
}

// kill ends the folder's process and its helpers. While it holds the lease, the pid is still its own.
func (s scratch) kill() {
	if pid := s.pid(); pid > 1 && s.inUse() {
		killGroup(pid)
	}
}

// remove tries more than once, since a killed decompiler or the bridge itself may still be at work in the folder.
func (s scratch) remove() (err error) {
	for range 10 {
		if err = os.RemoveAll(string(s)); err == nil {
			break
		}
		time.Sleep(pollInterval)
	}
	return err
}

func tempDir(env environment) string {
	return userfile.Absolute(userfile.ExpandHome(cmp.Or(env("TMPDIR"), os.TempDir())))
}

// newScratch returns a folder and its lease: the log file, which marks the folder as in use while it is open.
func newScratch(env environment) (scratch, *os.File, error) {
	dir, err := os.MkdirTemp(tempDir(env), scratchPrefix)
	if err != nil {
		return "", nil, err
	}
	s := scratch(dir)
	lease, err := owned.Hold(s.log())
	if err != nil {
		return "", nil, errors.Join(err, s.remove())
	}
	if err := os.Mkdir(s.private(), 0o700); err != nil {
		return "", nil, errors.Join(err, lease.Close(), s.remove())
	}
	return s, lease, nil
}

// abandoned reports whether the folder is ours and its processes have gone.
func (s scratch) abandoned() bool {
	info, err := os.Stat(string(s))
	if err != nil || !owned.Folder(string(s)) {
		return false
	}
	if _, err := os.Stat(s.private()); err == nil {
		return !s.inUse()
	}
	// Its maker has yet to take the lease, or died first.
	return time.Since(info.ModTime()) > time.Minute && !s.inUse()
}

// sweep removes what killed processes left behind. The store may be nil.
func sweep(env environment, st *store.Store) {
	if st != nil {
		st.Sweep()
		Workers(st)
	}
	for _, dir := range glob(below(tempDir(env), scratchPrefix+"[0-9]*")) {
		if scratch(dir).abandoned() {
			_ = scratch(dir).remove()
		}
	}
}
