//go:build unix

package ghidra

import (
	"os"
	"os/exec"
	"syscall"
)

// detach gives java a session of its own, so that Ctrl-C in one terminal stops no
// shared worker, and so that it and its decompilers can be killed as a group.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// A nil entry closes that descriptor. One that our own parent leaked, such as
	// a shell's 3>&1, would otherwise stay open for as long as a worker lives.
	command.ExtraFiles = make([]*os.File, 61)
}

func killGroup(leader int) { _ = syscall.Kill(-leader, syscall.SIGKILL) }

func terminate(process *os.Process, exited <-chan struct{}) {
	_ = process.Kill() // whoever waits for it kills the rest of its group
	<-exited
}
