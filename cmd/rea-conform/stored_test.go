package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/internal/harness/baseline"
	"github.com/rea-conform/rea/internal/harness/rules"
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
	for _, name := range []string{"snapshot.json", "builtin-snapshot.json", "universal-snapshot.json"} {
		s, err := snapshot.Read(stored(name))
		expectWrittenBack(name, s, err)
	}
	bundle, err := evidence.ReadBundle(stored("bundle.json"))
	expectWrittenBack("bundle.json", bundle, err)

	for name, want := range map[string]int{"transcript.jsonl": 4, "capture.jsonl": 1, "baseline": 16, "compressed-baseline": 337, "../index1/baseline": 337, "mcp-capture.jsonl": 3} {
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

func TestIndexOfVersion1FindsEveryAnswer(t *testing.T) {
	folder := testenv.Root(t, "testdata", "stored", "index1", "baseline")
	var indexed transcript.Archive
	defer indexed.Close()
	testenv.Must(t, indexed.Read(t.Context(), []string{folder}, nil))
	for entry, err := range transcript.Entries([]string{testenv.Root(t, "testdata", "stored", "v1", "compressed-baseline")}, nil) {
		if testenv.Must(t, err); entry.Exchange == nil {
			continue
		}
		if line, err := indexed.Part(entry.Header).Find(entry.Exchange.Question); line == nil || !line.Same(transcript.NewLine(entry.Exchange)) {
			t.Errorf("%s gave %v, %v", entry.Exchange.Question, line, err)
		}
	}
}

// Nothing in rea reads a report, but other programs do.
func TestReportKeepsEveryMemberOfVersion1(t *testing.T) {
	stored := testenv.Root(t, "testdata", "stored", "v1")
	r, err := baseline.Diff(t.Context(), filepath.Join(stored, "snapshot.json"), filepath.Join(stored, "transcript.jsonl"), baseline.DiffOptions{})
	testenv.Must(t, err)
	var text bytes.Buffer
	testenv.Must(t, r.WriteJSON(&text))
	now, err := canon.Parse(text.Bytes())
	testenv.Must(t, err)
	var expectMembers func(path string, was, is canon.Value)
	expectMembers = func(path string, was, is canon.Value) {
		if is == nil {
			t.Errorf("the report lacks %s", path)
		} else if before, after := was.Elements(), is.Elements(); was.IsArray() && len(before) > 0 {
			expectMembers(path+"[0]", before[0], append(after, nil)[0])
		} else if was.IsObject() {
			for name, member := range was.Members() {
				expectMembers(path+"."+name, member, is.Get(name))
			}
		}
	}
	expectMembers("$", testenv.ReadJSON(t, filepath.Join(stored, "report.json")), now)
}
