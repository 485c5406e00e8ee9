//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/store"
)

type row struct {
	name    string
	goal    float64 // the largest ratio that meets it; 0 is none
	measure func(*bench) measurement
}

// measurement with no baseline was skipped, for the reason in its note.
type measurement struct {
	seconds, baseline float64
	note              string
	missed            bool // a limit other than the ratio
}

var rows = []row{
	{"first-ever", 0, func(b *bench) measurement {
		return measurement{seconds: b.cold, baseline: b.baseline(b.small), note: "empty cache folder: compiles the bridge"}
	}},
	{"first-small", 0.5, func(b *bench) measurement { return b.first(b.small) }},
	{"first-medium", 0.65, func(b *bench) measurement { return b.first(b.medium) }},
	{"worker", 1.0 / 100, (*bench).worker},
	{"stored-small", 0.45, func(b *bench) measurement { return b.stored(b.small) }},
	{"stored-large", 0.07, func(b *bench) measurement { return b.stored(b.large) }},
	{"repeat-store", 1.0 / 500, func(b *bench) measurement { return b.repeat() }},
	{"repeat-file", 1.0 / 500, func(b *bench) measurement {
		return b.repeat("--ephemeral", "--snapshot", filepath.Join(b.dir, "snapshot.json"))
	}},
	{"repeat-mcp", 1.0 / 500, (*bench).repeatOverMCP},
	{"sweep", 1 / 1.6, (*bench).sweep},
	{"edit", 1.0 / 100, (*bench).edit},
	{"annotated-start", 1, (*bench).annotatedStart},
	{"quick-medium", 1.0 / 6, func(b *bench) measurement { return b.quickFirst(b.medium) }},
	{"quick-large", 1.0 / 20, func(b *bench) measurement { return b.quickFirst(b.large) }},
	{"quick-larger", 1.0 / 50, func(b *bench) measurement { return b.quickFirst(b.larger) }},
	{"quick-huge", 2.5, (*bench).quickHuge},
	{"quick-worker", 1.0 / 1000, (*bench).quickWorker},
	{"team-program", 1.0 / 12, fromTeam(false)},
	{"team-answer", 1.0 / 12, fromTeam(true)},
	{"diff-list", 1.0 / 100, againstGhidriff("Changed functions")},
	{"diff-all", 1.0 / 4, againstGhidriff(", pseudocode\n", "--all")},
	{"diff-huge", 4, (*bench).diffHuge},
	{"search-again", 1.0 / 20, (*bench).searchAgain},
	{"peer-first", 1, againstPeer(func(b *bench) measurement { return b.first(b.small) }, func(t peerTimes) float64 { return t.first })},
	{"peer-worker", 1, againstPeer((*bench).worker, func(t peerTimes) float64 { return t.running })},
	{"peer-stored", 1, againstPeer(func(b *bench) measurement { return b.stored(b.small) }, func(t peerTimes) float64 { return t.stored })},
}

// quickRepetitions multiplies the repetitions of a run that takes milliseconds.
const quickRepetitions = 15

func (b *bench) first(binary string) measurement {
	return measurement{baseline: b.baseline(binary), note: filepath.Base(binary), seconds: b.median(b.repetitions, func() float64 {
		b.stop()
		b.forget(store.Answers, store.Programs)
		return b.ask(binary).seconds
	})}
}

// prime leaves a worker and a stored program, and returns how long that took.
func (b *bench) prime(binary string) (baseline, seconds float64) {
	baseline = b.baseline(binary)
	b.forget(store.Answers)
	return baseline, b.ask(binary).seconds
}

func (b *bench) worker() measurement {
	baseline, _ := b.prime(b.small)
	// A dossier is decompiled anew each time, where a worker remembers recent pseudocode.
	return measurement{baseline: baseline, note: "a whole dossier", seconds: b.median(b.repetitions*quickRepetitions, func() float64 {
		b.forget(store.Answers)
		r := b.exec("function", b.small, b.functions[b.small])
		b.require(!r.replayed(), "a new question was replayed")
		return r.seconds
	})}
}

func (b *bench) stored(binary string) measurement {
	baseline, first := b.prime(binary)
	m := measurement{baseline: baseline, note: filepath.Base(binary), seconds: b.median(b.repetitions, func() float64 {
		b.stop()
		b.forget(store.Answers)
		return b.ask(binary).seconds
	})}
	if binary == b.large {
		m.note += fmt.Sprintf("; its first question took %s (%s)", showTime(first), showRatio(first/baseline))
	}
	return m
}

func (b *bench) repeat(flags ...string) measurement {
	m := measurement{baseline: b.baseline(b.small)}
	b.forget(store.Answers)
	b.ask(b.small, flags...)
	b.stop()
	var megabytes float64
	m.seconds = b.median(b.repetitions*quickRepetitions, func() float64 {
		r := b.decompile(b.small, flags...)
		b.require(r.replayed(), "a repeated question was not replayed")
		megabytes = max(megabytes, r.megabytes)
		return r.seconds
	})
	b.require(b.stop() == 0, "a repeated question started a worker")
	m.note, m.missed = fmt.Sprintf("%.0f MB at most, against 30", megabytes), megabytes >= 30
	return m
}

func (b *bench) repeatOverMCP() measurement {
	baseline, _ := b.prime(b.small)
	server := b.command("mcp")
	requests, _ := server.StdinPipe()
	stdout, _ := server.StdoutPipe()
	if b.require(b.err == nil && server.Start() == nil, "rea mcp did not start"); b.err != nil {
		return measurement{}
	}
	replies, id := bufio.NewReader(stdout), 0
	call := func(method, parameters string) (reply []byte, seconds float64) {
		id++
		started := time.Now()
		fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, parameters)
		reply, _ = replies.ReadBytes('\n')
		return reply, time.Since(started).Seconds()
	}
	path, _ := filepath.Abs(b.small)
	call("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	fmt.Fprintln(requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	call("tools/call", fmt.Sprintf(`{"name":"open_binary","arguments":{"path":%s}}`, canon.Quote(path)))
	seconds := b.median(b.repetitions*quickRepetitions*10, func() float64 {
		reply, seconds := call("tools/call", fmt.Sprintf(`{"name":"procedure_pseudo_code","arguments":{"procedure":%q}}`, b.functions[b.small]))
		b.require(run{output: reply}.replayed(), "a repeated question was not replayed")
		return seconds
	})
	requests.Close()
	b.require(server.Wait() == nil, "rea mcp failed")
	return measurement{seconds: seconds, baseline: baseline, note: "round trip, against 1 ms", missed: seconds >= 0.001}
}

// sweep decompiles every function in a warm worker. Its baseline is the same on one core.
func (b *bench) sweep() measurement {
	if _, err := exec.LookPath("taskset"); err != nil || runtime.NumCPU() < 2 {
		return measurement{note: "it needs taskset and two cores"}
	}
	b.exec("analyze", b.medium)
	var functions int
	on := func(cores string) float64 {
		b.stop()
		b.cores = cores
		defer func() { b.cores = "" }()
		all := func() float64 {
			b.forget(store.Answers)
			r := b.exec("batch-decompile", b.medium, "--all")
			functions = bytes.Count(r.output, []byte(`"pseudocode"`))
			return r.seconds
		}
		all()
		return b.median(b.repetitions, all)
	}
	m := measurement{baseline: on("0"), seconds: on("0,1")}
	m.note = fmt.Sprintf("%d functions of %s, two cores against one: %.2f times as fast", functions, filepath.Base(b.medium), m.baseline/m.seconds)
	return m
}
