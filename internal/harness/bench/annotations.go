//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/core/target"
)

// edit renames a function in a running worker. The reply holds the new pseudocode.
func (b *bench) edit() measurement {
	baseline, _ := b.prime(b.medium)
	file, edits := filepath.Join(b.dir, "edits.rea"), 0
	return measurement{baseline: baseline, note: filepath.Base(b.medium), seconds: b.median(b.repetitions*quickRepetitions, func() float64 {
		edits++
		return b.exec("annotate-native-function", b.medium, b.functions[b.medium], "--name", fmt.Sprint("name_", edits), "--annotations", file).seconds
	})}
}

// annotatedStart is what 10,000 annotations add to a start from the stored program. Its baseline is the 2 s that they may add.
func (b *bench) annotatedStart() measurement {
	const count, allowed = 10_000, 2
	opened, err := target.Open(b.medium, target.Options{})
	listed, _ := canon.Parse(b.exec("list-procedures", b.medium).output)
	var rows []result.ProcedureRow
	b.require(err == nil && listed.Get("normalized_result").Decode(&rows) == nil, "the functions cannot be listed")
	text := fmt.Sprintf("rea-annotations %d\ntarget %s\nstruct item { int key; struct item *next; };\n", annotations.Version, annotations.SubjectOf(opened.Identity))
	facts := 0
	for round := 0; facts < count && b.err == nil; round++ {
		before := facts
		for _, row := range rows {
			entry, _ := result.ParseAddress(row.Address)
			if row.Procedure.External || row.Procedure.Thunk || facts >= count {
				continue
			}
			switch facts++; {
			case round == 0:
				text += fmt.Sprintf("%s signature int function_%d(struct item *first, int count)\n", entry, facts)
			case round == 1:
				text += fmt.Sprintf("%s comment Remark %d\n", entry, facts)
			case round%2 == 0:
				text += fmt.Sprintf("%s variable local_%x name variable_%d\n", entry, 0x1000+8*round, facts)
			default:
				text += fmt.Sprintf("%s variable local_%x type struct item *\n", entry, 0x1000+8*(round-1))
			}
		}
		b.require(facts > before, "the binary has no functions")
	}
	file := filepath.Join(b.dir, "many.rea")
	b.require(os.WriteFile(file, []byte(text), 0o600) == nil, "the annotations cannot be written")
	start := func(flags ...string) float64 {
		return b.median(b.repetitions, func() float64 {
			b.stop()
			b.forget(store.Answers)
			return b.ask(b.medium, flags...).seconds
		})
	}
	return measurement{baseline: allowed, seconds: start("--annotations", file) - start(), note: "the time added, against 2 s"}
}
