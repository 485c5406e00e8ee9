//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/store"
)

// fromTeam makes a row of a colleague's first question about the large binary, which the writer has analysed and shared.
// The colleague has a cache folder and a copy of Ghidra of their own.
// Without sharedAnswer, the team store holds the program alone.
func fromTeam(sharedAnswer bool) func(*bench) measurement {
	return func(b *bench) measurement {
		baseline, shared := b.baseline(b.large), filepath.Join(b.dir, "team")
		b.require(os.MkdirAll(shared, 0o700) == nil, "the team store cannot be made")
		id := func(r run) []byte {
			record, _ := canon.Parse(r.output)
			return record.Get("evidence_id")
		}
		writer := b.site
		defer func() { b.stop(); b.site = writer }()
		b.site.env = []string{"REA_TEAM_STORE=file://" + shared, "REA_TEAM_STORE_WRITE=1"}
		b.exec("cache", "warm", b.large)
		if !sharedAnswer {
			b.site = writer
		}
		b.forget(store.Answers)
		want := id(b.ask(b.large))
		b.stop()

		ghidra := filepath.Join(b.dir, "colleague-ghidra")
		b.require(os.RemoveAll(ghidra) == nil && os.CopyFS(ghidra, os.DirFS(b.stock.Ghidra)) == nil, "Ghidra cannot be copied")
		b.site = site{cache: fmt.Sprint("colleague-", sharedAnswer), env: []string{"GHIDRA_INSTALL_DIR=" + ghidra, "REA_TEAM_STORE=file://" + shared}}
		ask := func() float64 {
			b.stop()
			b.forget(store.Answers, store.Programs)
			r := b.decompile(b.large)
			b.require(r.replayed() == sharedAnswer, "the answer did not come from where it should")
			b.require(sharedAnswer || len(want) > 0 && bytes.Equal(id(r), want), "the colleague's answer has another id")
			return r.seconds
		}
		cold := ask()
		if !sharedAnswer {
			b.ask(b.small) // only a worker that has analysed writes the archive
			b.awaitArchive("")
		}
		note := fmt.Sprintf("%s; %s (%s) with an empty cache folder", filepath.Base(b.large), showTime(cold), showRatio(cold/baseline))
		return measurement{baseline: baseline, seconds: b.median(b.repetitions, ask), note: note}
	}
}
