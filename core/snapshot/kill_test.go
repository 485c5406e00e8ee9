package snapshot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/internal/testenv"
)

// killWhileSaving alternates between two files, each several write buffers long.
func killWhileSaving(t *testing.T, save func(s *Snapshot, path string) error) {
	var versions []*Snapshot
	var whole []string
	path := filepath.Join(t.TempDir(), "file.json")
	for _, filler := range []string{"old", "new"} {
		s := Repeating(t, evidence.Answer{Result: canon.Quote(strings.Repeat(filler, 100_000))}, 2)
		if err := save(s, path); err != nil {
			t.Fatal(err)
		}
		content, _ := os.ReadFile(path)
		versions, whole = append(versions, s), append(whole, string(content))
	}
	testenv.KillWriter(t, path, func(path string, round int) error { return save(versions[round%2], path) }, func() {
		if left, _ := os.ReadFile(path); !slices.Contains(whole, string(left)) {
			t.Errorf("a kill left %d bytes, which are neither version", len(left))
		}
	})
	if err := save(versions[0], path); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("the next writer left %v", left)
	}
}

func TestKilledWriterLeavesTheOldSnapshotOrTheNew(t *testing.T) {
	t.Parallel()
	killWhileSaving(t, func(s *Snapshot, path string) error {
		_, err := s.Write(path, true)
		return err
	})
}

func TestKilledWriterLeavesTheOldBundleOrTheNew(t *testing.T) {
	t.Parallel()
	killWhileSaving(t, func(s *Snapshot, path string) error {
		_, err := s.Bundle().Write(path, true)
		return err
	})
}
