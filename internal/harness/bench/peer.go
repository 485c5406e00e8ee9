//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// peerTimes are ghidra-cli's, for the small binary.
type peerTimes struct{ first, running, stored float64 }

func (b *bench) ghidraCLI(project string, args ...string) float64 {
	projects := filepath.Join(b.dir, "peer", "projects")
	return b.runPeer("", b.ghidraCLIPath, append([]string{"--projects-dir", projects, "--project", project}, args...)...)
}

// runPeer times one command of a peer, in the folder dir and with a home folder of the peers' own.
func (b *bench) runPeer(dir, peer string, args ...string) float64 {
	if b.err != nil {
		return 0
	}
	home := filepath.Join(b.dir, "peer")
	command := exec.Command(peer, args...)
	command.Dir = dir
	command.Env = append(os.Environ(), "GHIDRA_INSTALL_DIR="+b.stock.Ghidra, "JAVA_HOME="+b.stock.Java, "HOME="+home,
		"XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home, "XDG_DATA_HOME="+home,
		"PATH="+filepath.Join(b.stock.Java, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	// A file and not a pipe, which the peer's server could hold open.
	log, err := os.Create(filepath.Join(b.dir, "peer.log"))
	if b.err = err; err != nil {
		return 0
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	started := time.Now()
	if err := command.Run(); err != nil {
		output, _ := os.ReadFile(log.Name())
		b.err = fmt.Errorf("%s %v: %w\n%.2000s", peer, args, err, output)
	}
	return time.Since(started).Seconds()
}

func (b *bench) measurePeer() peerTimes {
	b.stop()
	var project string
	stop := func() {
		failed := b.err
		b.err = nil
		b.ghidraCLI(project, "stop")
		b.err = failed
	}
	defer stop()
	b.require(os.MkdirAll(filepath.Join(b.dir, "peer", "projects"), 0o700) == nil, "the peer has no project folder")
	path, _ := filepath.Abs(b.small)
	decompile := func() float64 {
		return b.ghidraCLI(project, "decompile", b.functions[b.small], "--program", filepath.Base(path))
	}
	first := func() float64 {
		if project != "" {
			stop()
		}
		project += "p"
		return b.ghidraCLI(project, "import", path) + decompile()
	}
	first() // it compiles its own bridge
	return peerTimes{
		b.median(b.repetitions, first),
		b.median(b.repetitions*quickRepetitions, decompile),
		b.median(b.repetitions, func() float64 { stop(); return decompile() }),
	}
}

// againstPeer makes a row whose baseline is ghidra-cli in the same state.
func againstPeer(ours func(*bench) measurement, theirs func(peerTimes) float64) func(*bench) measurement {
	return func(b *bench) measurement {
		if b.ghidraCLIPath == "" {
			return measurement{note: "it needs -ghidra-cli"}
		}
		if b.peerTimes == (peerTimes{}) {
			b.peerTimes = b.measurePeer()
		}
		return measurement{seconds: ours(b).seconds, baseline: theirs(b.peerTimes), note: "the baseline is ghidra-cli"}
	}
}
