//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/provider/builtin"
)

// pair is two builds of one program, given as OLD,NEW.
type pair struct{ before, after string }

func (p *pair) set(text string) (err error) {
	before, after, ok := strings.Cut(text, ",")
	if !ok {
		return errors.New("give two paths, as OLD,NEW")
	}
	if p.before, err = filepath.Abs(before); err == nil {
		p.after, err = filepath.Abs(after)
	}
	return err
}

// timeGhidriff runs it in an empty folder each time, so that it finds no project from the last.
func (b *bench) timeGhidriff() float64 {
	b.stop()
	once := func() float64 {
		dir, err := os.MkdirTemp(b.dir, "ghidriff")
		b.require(err == nil, "ghidriff has no folder")
		return b.runPeer(dir, b.ghidriff, "--no-bsim", b.pair.before, b.pair.after)
	}
	return b.median(b.repetitions, once)
}

// againstGhidriff makes a row of rea diff, with nothing held about either file.
func againstGhidriff(shows string, flags ...string) func(*bench) measurement {
	return func(b *bench) measurement {
		if b.ghidriff == "" || b.pair == (pair{}) {
			return measurement{note: "it needs -ghidriff and -pair"}
		}
		if b.ghidriffSeconds == 0 {
			b.ghidriffSeconds = b.timeGhidriff()
		}
		b.warmUpQuick()
		return measurement{baseline: b.ghidriffSeconds, note: "the baseline is ghidriff", seconds: b.median(b.repetitions, func() float64 {
			b.stop()
			b.forget(store.Answers, store.Programs)
			r := b.exec(append([]string{"diff", b.pair.before, b.pair.after, "--provider", "auto", "--format", "text"}, flags...)...)
			b.require(bytes.Contains(r.output, []byte(shows)), fmt.Sprintf("rea diff did not show %q", shows))
			return r.seconds
		})}
	}
}

func (b *bench) diffHuge() (m measurement) {
	if b.hugePair == (pair{}) {
		return measurement{note: "it needs -huge-pair"}
	}
	b.stop()
	timed := func(args ...string) (seconds, megabytes float64) {
		seconds = b.median(b.repetitions, func() float64 {
			b.forget(store.Answers)
			r := b.exec(append(args, "--provider", builtin.ID)...)
			megabytes = max(megabytes, r.megabytes)
			return r.seconds
		})
		return seconds, megabytes
	}
	var megabytes float64
	m.baseline, _ = timed("list-procedures", b.hugePair.before)
	m.seconds, megabytes = timed("diff", b.hugePair.before, b.hugePair.after)
	m.note = fmt.Sprintf("against list-procedures of one; %.0f MB at most", megabytes)
	return m
}

// searchAgain has as its baseline the first search, in a worker that has already analysed the binary.
func (b *bench) searchAgain() measurement {
	b.stop()
	b.exec("list-segments", b.medium)
	b.forget(store.Answers)
	search := func(pattern string) float64 {
		r := b.exec("search", b.medium, pattern, "--kind", "pseudocode")
		b.require(!r.replayed(), "a new search was replayed")
		return r.seconds
	}
	searches := 0
	return measurement{baseline: search("malloc"), note: filepath.Base(b.medium) + ", against the first search", seconds: b.median(b.repetitions, func() float64 {
		searches++
		return search(fmt.Sprint("param_", searches))
	})}
}
