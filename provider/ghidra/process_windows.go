package ghidra

import (
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// detach takes java off our console, so that Ctrl-C in one terminal stops no shared worker.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// killGroup reaches the leader only. Its decompilers end when their pipes close.
func killGroup(leader int) {
	if process, err := os.FindProcess(leader); err == nil {
		_ = process.Kill()
	}
}

// terminate first gives the bridge, whose input has been closed, time to end its own children.
func terminate(process *os.Process, exited <-chan struct{}) {
	select {
	case <-exited:
	case <-time.After(3 * time.Second):
		_ = process.Kill()
		<-exited
	}
}
