package cli

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/internal/registry"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestStoredSnapshotsAnswerAndUpgrade(t *testing.T) {
	t.Setenv("GHIDRA_INSTALL_DIR", t.TempDir())
	for _, c := range []struct{ name, binary, provider string }{
		{"snapshot.json", "ledger-arm64-O1", "replay"},
		{"builtin-snapshot.json", "ledger-x86_64", "auto"},
		{"universal-snapshot.json", "ledger-universal", "auto"},
	} {
		t.Run(c.name, func(t *testing.T) {
			oldPath, newPath := testenv.Root(t, "testdata", "stored", "v1", c.name), filepath.Join(t.TempDir(), "new.json")
			before := testenv.Content(t, oldPath)
			old := expectAnswersByDigest(t, oldPath)
			report := succeed(t, "snapshot", "upgrade", oldPath, newPath, "--target", testenv.Fixture(t, c.binary), "--provider", c.provider)
			upgraded := expectAnswersByDigest(t, newPath)
			if len(upgraded.Entries()) != len(old.Entries()) || upgraded.Target() != old.Target() || report.Get("questions").String() != strconv.Itoa(len(old.Entries())) {
				t.Errorf("the report is %s", report)
			}
			if testenv.Content(t, oldPath) != before {
				t.Error("the old file changed")
			}
		})
	}
}

// expectAnswersByDigest asks a snapshot file each of its questions, without the binary.
func expectAnswersByDigest(t *testing.T, path string) *snapshot.Snapshot {
	t.Helper()
	held, err := snapshot.Read(path)
	testenv.Must(t, err)
	config, err := registry.Registry{}.Config(registry.Options{Ephemeral: true})
	testenv.Must(t, err)
	s := session.New(config)
	_, err = s.Open(t.Context(), session.OpenRequest{Path: "sha256:" + held.Target().SHA256, Snapshot: held})
	testenv.Must(t, err)
	for _, entry := range held.Entries() {
		got, err := s.Execute(t.Context(), session.Request{Operation: entry.Record.Operation, Parameters: entry.Record.Parameters})
		if err != nil || got.ID != entry.Record.ID {
			t.Errorf("%s %s: %v", entry.Record.Operation, entry.Record.Parameters, err)
		}
	}
	testenv.Must(t, s.Close(t.Context()))
	return held
}

func TestOlderRevisionOfAComposedAnswerServesADigest(t *testing.T) {
	stored, err := snapshot.Read(testenv.Root(t, "testdata", "stored", "v1", "snapshot.json"))
	testenv.Must(t, err)
	var table snapshot.Table
	var ledger evidence.Ledger
	for _, entry := range stored.Entries() {
		if r := *entry.Record; entry.Workflow() {
			older := profile.New(r.Provider, r.Profile.Parameters.With("workflow_revision", canon.Value("0")))
			r.Profile = &older
			table.Store(entry.QueryID, evidence.Seal(r))
			ledger.Add(table.Lookup(entry.QueryID))
		}
	}
	altered, err := table.Export(stored.Target(), stored.Binding().Profile, ledger.Bundle())
	testenv.Must(t, err)
	path := filepath.Join(t.TempDir(), "older.json")
	_, err = altered.Write(path, false)
	if testenv.Must(t, err); len(expectAnswersByDigest(t, path).Entries()) == 0 {
		t.Error("the sample holds no composed answer")
	}
}
