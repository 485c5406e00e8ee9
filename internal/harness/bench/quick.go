//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/provider/ghidra"
	"github.com/rea-conform/rea/provider/quick"
)

// spread returns n functions, evenly spaced through a binary. Stock Ghidra's time is nearly all
// analysis, but the quick provider's depends on the function, so it is not timed on the first one alone.
func (b *bench) spread(binary string, n int) []string {
	var rows []result.ProcedureRow
	listed := canon.Value(b.exec("list-procedures", binary, "--provider", quick.ID, "--format", "jsonl", "--ephemeral").output)
	b.require(b.err != nil || listed.Get("normalized_result").Decode(&rows) == nil, "rea list-procedures printed no list")
	var compiled []string
	for _, row := range rows {
		if !row.Procedure.External && !row.Procedure.Thunk {
			compiled = append(compiled, row.Address)
		}
	}
	b.require(len(compiled) >= n, binary+" has too few functions")
	chosen := make([]string, n)
	for i := 0; i < n && b.err == nil; i++ {
		chosen[i] = compiled[(2*i+1)*len(compiled)/(2*n)]
	}
	return chosen
}

func (b *bench) warmUpQuick() {
	if !b.quickIsWarm {
		b.quickIsWarm = true
		b.exec("decompile", b.medium, b.spread(b.medium, 1)[0], "--provider", quick.ID)
		b.awaitArchive("on-demand")
	}
}

// askQuick returns the median time to decompile each of n functions, after a step that is not timed.
func (b *bench) askQuick(binary string, n int, before func()) (seconds, megabytes float64) {
	b.warmUpQuick()
	functions := b.spread(binary, n)
	seconds = b.median(n, func() float64 {
		before()
		b.forget(store.Answers)
		r := b.exec("decompile", binary, functions[0], "--provider", quick.ID)
		b.require(!r.replayed(), "a new question was replayed")
		functions, megabytes = functions[1:], max(megabytes, r.megabytes+b.workerMegabytes())
		return r.seconds
	})
	return seconds, megabytes
}

var peakMemory = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// workerMegabytes is the most that the workers' JVMs have held, or 0 on a system without /proc.
func (b *bench) workerMegabytes() (megabytes float64) {
	for _, worker := range ghidra.Workers(b.store()) {
		status, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(worker.PID), "status"))
		if found := peakMemory.FindSubmatch(status); found != nil {
			kilobytes, _ := strconv.ParseFloat(string(found[1]), 64)
			megabytes += kilobytes / 1024
		}
	}
	return megabytes
}

func (b *bench) quickFirst(binary string) measurement {
	if binary == "" {
		return measurement{note: "it needs -larger"}
	}
	m := measurement{baseline: b.baseline(binary), note: filepath.Base(binary)}
	m.seconds, _ = b.askQuick(binary, b.repetitions, func() { b.stop() })
	return m
}

// quickHuge has rea's own time for the large binary as its baseline, since stock Ghidra would take hours.
func (b *bench) quickHuge() (m measurement) {
	const limit = 2048
	if b.huge == "" {
		return measurement{note: "it needs -huge"}
	}
	var megabytes float64
	m.baseline, _ = b.askQuick(b.large, b.repetitions, func() { b.stop() })
	m.seconds, megabytes = b.askQuick(b.huge, b.repetitions, func() { b.stop() })
	m.note = fmt.Sprintf("%s, against rea on %s; %.0f MB at most, against %d", filepath.Base(b.huge), filepath.Base(b.large), megabytes, limit)
	m.missed = megabytes > limit
	return m
}

func (b *bench) quickWorker() measurement {
	m := measurement{baseline: b.baseline(b.large), note: filepath.Base(b.large) + ", another function each time"}
	b.askQuick(b.large, 1, func() { b.stop() })
	m.seconds, _ = b.askQuick(b.large, 2*b.repetitions*quickRepetitions, func() {})
	return m
}
