package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/rea-conform/rea/conform/rules"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

func TestFilesOfVersion1OpenWhole(t *testing.T) {
	stored := func(name string) string { return testenv.Root(t, "testdata", "stored", "v1", filepath.FromSlash(name)) }
	expectWrittenBack := func(name string, content canon.Node, err error) {
		if err != nil {
			t.Fatal(err)
		}
		if text, _ := os.ReadFile(stored(name)); !canon.Join(content).Equal(bytes.TrimSpace(text)) {
			t.Errorf("%s lost something", name)
		}
	}
	s, err := snapshot.Read(stored("snapshot.json"))
	expectWrittenBack("snapshot.json", s, err)
	bundle, err := evidence.ReadBundle(stored("bundle.json"))
	expectWrittenBack("bundle.json", bundle, err)

	for name, want := range map[string]int{"transcript.jsonl": 4, "capture.jsonl": 1, "baseline": 16} {
		exchanges := 0
		for entry, err := range transcript.Entries([]string{stored(name)}, nil) {
			if err != nil {
				t.Fatal(err)
			}
			if entry.Exchange != nil {
				exchanges++
			}
		}
		if exchanges != want {
			t.Errorf("%s gave %d exchanges, want %d", name, exchanges, want)
		}
	}
	if r, err := rules.Read(stored("baseline/" + rules.FileName)); err != nil || len(r.Ignore) != 1 || len(r.Known) != 1 {
		t.Errorf("the rules are %+v, %v", r, err)
	}
}
