package snapshot

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/testenv"
)

// MapMemory is a Memory that lasts for one test.
type MapMemory map[string][]byte

func (m MapMemory) Get(key string) ([]byte, bool)  { return m[key], m[key] != nil }
func (m MapMemory) Put(key string, content []byte) { m[key] = content }

// checkedOnce returns a file that is large enough to be remembered, and has been read once.
func checkedOnce(t *testing.T) (*Snapshot, string, MapMemory) {
	var b builder
	for n := range 20 {
		b.answer(n, []string{evidence.Observed, evidence.Derived}[n%2], evidence.Answer{Result: canon.Quote(strings.Repeat(fmt.Sprint(n, "é"), 10_000))})
	}
	b.ledger.Add(new(builder).answer(99, evidence.Observed, evidence.Answer{})) // Evidence that is no entry
	s, path, memory := b.snapshot(t), filepath.Join(t.TempDir(), "s.json"), MapMemory{}
	_, err := s.Write(path, false)
	testenv.Must(t, err)
	if f := recalled(t, path, memory); f.Snapshot.unread != nil || len(memory) != 1 {
		t.Fatal("the first read was not a full check that is remembered")
	}
	return s, path, memory
}

func recalled(t *testing.T, path string, memory Memory) *Shared {
	t.Helper()
	f, err := Recall(path, memory)
	testenv.Must(t, err)
	return f
}

func wantEntries(t *testing.T, f *Shared, s *Snapshot) {
	t.Helper()
	var table Table
	table.Import(f.Snapshot)
	for _, entry := range s.entries {
		if got := table.Lookup(entry.QueryID); got == nil || !canon.Join(got).Equal(canon.Join(entry.Record)) || !f.Holds(got.ID) {
			t.Fatalf("%s gave another record", entry.Record.Parameters)
		}
	}
	if table.Lookup(Query{Operation: "other"}.ID()) != nil || f.Snapshot.Match(exampleTarget.Identity, exampleProfile) != nil {
		t.Error("it answers another question, or is about another target")
	}
}

func TestCheckedFileIsReadOneRecordAtATime(t *testing.T) {
	s, path, memory := checkedOnce(t)
	f := recalled(t, path, memory)
	f.Snapshot.unread.whole = func() *Table { t.Fatal("the whole file was read"); return nil }
	wantEntries(t, f, s)
}

func TestAddingToARecalledFileLosesNothing(t *testing.T) {
	s, path, memory := checkedOnce(t)
	reader, writer := recalled(t, path, memory), recalled(t, path, memory)
	var b builder
	b.table.Import(writer.Snapshot)
	b.answer(50, evidence.Observed, evidence.Answer{Result: canon.Quote("new")})
	receipt, err := writer.Add(b.snapshot(t))
	if testenv.Must(t, err); receipt.PrimitiveEntries != 11 || receipt.WorkflowEntries != 10 || receipt.EvidenceRecords != 22 {
		t.Errorf("the file now has %+v", receipt)
	}
	wantEntries(t, reader, s) // though its records have moved
}

func TestFileOfOtherBytesIsCheckedAgain(t *testing.T) {
	s, path, memory := checkedOnce(t)
	text := []byte(testenv.Content(t, path))
	info, _ := os.Stat(path)
	testenv.Must(t, os.WriteFile(path, bytes.Replace(text, []byte("7é"), []byte("8é"), 1), 0o600))
	testenv.Must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
	for range 2 {
		if _, err := Recall(path, memory); !fault.Is(err, fault.IntegrityMismatch) {
			t.Errorf("an altered file gave %v", err)
		}
	}
	for _, saved := range [][]byte{append([]byte("\ufeff"), text...), append([]byte("\n"), text...), append([]byte("{ "), text[1:]...), append(text, "\r\n"...)} {
		testenv.Must(t, os.WriteFile(path, saved, 0o600))
		for range 2 {
			wantEntries(t, recalled(t, path, memory), s)
		}
	}
}
