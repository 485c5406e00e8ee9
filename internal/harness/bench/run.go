//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/internal/harness/stock"
)

// bench is one run. After its first error every step does nothing.
type bench struct {
	rea, small, medium, large string
	larger, huge              string // for the quick provider alone; either may be ""
	repetitions               int
	ghidraCLIPath, ghidriff   string // the peers; either may be ""
	pair, hugePair            pair

	ctx             context.Context
	dir             string
	stock           stock.Headless
	baselines       map[string]float64 // seconds, by binary
	functions       map[string]string  // the address that the baseline decompiled, by binary
	cold            float64            // seconds of the very first question
	cores           string             // for taskset; "" is all
	peerTimes       peerTimes
	ghidriffSeconds float64
	site            site
	quickIsWarm     bool // its class-data archive has been written
	err             error
}

// site is the machine that a command pretends to run on.
type site struct {
	cache string // the name of its cache folder
	env   []string
}

// run is one finished rea command.
type run struct {
	seconds   float64
	megabytes float64
	output    []byte
}

func (r run) replayed() bool { return bytes.Contains(r.output, []byte(evidence.ReplaySentence)) }

func (b *bench) cacheDir() string { return filepath.Join(b.dir, b.site.cache) }

func (b *bench) command(args ...string) *exec.Cmd {
	args = append([]string{b.rea}, args...)
	if b.cores != "" {
		args = append([]string{"taskset", "-c", b.cores}, args...)
	}
	command := exec.CommandContext(b.ctx, args[0], args[1:]...)
	command.Env = append(os.Environ(), "REA_CACHE_DIR="+b.cacheDir(), "REA_ANALYSIS_PROVIDER=ghidra", "REA_EPHEMERAL=0", "REA_TEAM_STORE=")
	command.Env = append(command.Env, b.site.env...)
	command.Stderr = os.Stderr
	return command
}

func (b *bench) exec(args ...string) run {
	if b.err != nil {
		return run{}
	}
	command, started := b.command(args...), time.Now()
	output, err := command.Output()
	if err != nil {
		b.err = fmt.Errorf("rea %s: %w\n%.2000s", strings.Join(args, " "), err, output)
		return run{}
	}
	r := run{seconds: time.Since(started).Seconds(), output: output}
	if usage, ok := command.ProcessState.SysUsage().(*syscall.Rusage); ok {
		if r.megabytes = float64(usage.Maxrss) / 1024; runtime.GOOS == "darwin" { // which counts bytes, not kilobytes
			r.megabytes /= 1024
		}
	}
	return r
}

func (b *bench) require(holds bool, complaint string) {
	if !holds && b.err == nil {
		b.err = errors.New(complaint)
	}
}

// decompile asks for the function that the baseline decompiled.
func (b *bench) decompile(binary string, flags ...string) run {
	return b.exec(append([]string{"decompile", binary, b.functions[binary]}, flags...)...)
}

// ask is decompile for an answer that must come from Ghidra.
func (b *bench) ask(binary string, flags ...string) run {
	r := b.decompile(binary, flags...)
	b.require(!r.replayed(), "a new question was replayed")
	return r
}

func (b *bench) stop() (workers int) {
	var stopped struct {
		Workers int `json:"stopped_workers"`
	}
	b.require(json.Unmarshal(b.exec("cache", "stop").output, &stopped) == nil, "rea cache stop printed no JSON")
	return stopped.Workers
}

func (b *bench) store() *store.Store {
	st, _ := store.Open(func(name string) string { return map[string]string{"REA_CACHE_DIR": b.cacheDir()}[name] }, nil)
	return st
}

func (b *bench) folder(kind store.Kind) string { return b.store().Existing(kind) }

func (b *bench) forget(kinds ...store.Kind) {
	for _, kind := range kinds {
		b.require(os.RemoveAll(b.folder(kind)) == nil, "the store cannot be emptied")
	}
}

// median runs a step n times, and returns the middle one of its times.
func (b *bench) median(n int, step func() float64) float64 {
	times := make([]float64, n)
	for i := 0; i < n && b.err == nil; i++ {
		times[i] = step()
	}
	slices.Sort(times)
	return times[(n-1)/2]
}

func (b *bench) runStock(binary string) float64 {
	if b.err != nil {
		return 0
	}
	started := time.Now()
	reports, err := b.stock.Run(b.ctx, false, binary)
	if b.err = err; err == nil {
		b.require(len(reports[0].Code) == 1, "stock Ghidra found no function in "+binary)
		b.functions[binary] = strings.Join(slices.Collect(maps.Keys(reports[0].Code)), "")
	}
	return time.Since(started).Seconds()
}

func (b *bench) baseline(binary string) float64 {
	if _, measured := b.baselines[binary]; !measured {
		n := b.repetitions
		if binary == b.large || binary == b.larger {
			n = 1
		}
		b.stop()
		b.baselines[binary] = b.median(n, func() float64 { return b.runStock(binary) })
	}
	return b.baselines[binary]
}

// warmUp lets both sides do what they do once for an installation: compile their Java, and fill their caches.
func (b *bench) warmUp() {
	b.functions = map[string]string{}
	b.runStock(b.small)
	b.cold = b.ask(b.small).seconds
	b.awaitArchive("")
}

// awaitArchive waits for a worker to write a class-data archive into a subfolder of the toolkit.
func (b *bench) awaitArchive(subfolder string) {
	for deadline := time.Now().Add(2 * time.Minute); b.err == nil; time.Sleep(100 * time.Millisecond) {
		if archives, _ := filepath.Glob(filepath.Join(b.folder(store.Tools), "*", subfolder, "*.jsa")); len(archives) > 0 {
			break
		}
		b.require(time.Now().Before(deadline) && b.ctx.Err() == nil, "the worker wrote no class-data archive")
	}
}
