package ghidra

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
)

// besideHeap is about what a JVM's classes and compiled code take, with one decompiler.
const besideHeap = 200 << 20

// memory returns what the Ghidra at the other end holds: measured where the system has /proc, and otherwise estimated from its heap.
func (l *link) memory() int64 {
	if isClosed(l.done) {
		return 0
	}
	if resident := residentBytes(strconv.Itoa(l.scratch.pid())); resident > 0 {
		return resident
	}
	return l.heap.Load() + besideHeap
}

// residentBytes counts a process and its descendants. It is zero if the process cannot be seen.
func residentBytes(pid string) int64 {
	statm, _ := os.ReadFile(filepath.Join("/proc", pid, "statm"))
	fields := bytes.Fields(statm)
	if len(fields) < 2 {
		return 0
	}
	pages, _ := strconv.ParseInt(string(fields[1]), 10, 64)
	total := pages * int64(os.Getpagesize())
	for _, list := range glob(below(filepath.Join("/proc", pid), "task/*/children")) { // each thread has its own
		children, _ := os.ReadFile(list)
		for child := range bytes.FieldsSeq(children) {
			total += residentBytes(string(child))
		}
	}
	return total
}
