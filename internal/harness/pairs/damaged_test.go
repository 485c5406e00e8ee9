package pairs

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
)

// A listing is written after the provider's call has ended, so a fault in it would not be caught as the provider's.
func TestADamagedBuildIsComparedOrRefused(t *testing.T) {
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	for _, name := range []string{"quirks-x86_64", "ledger-arm64-O1", "ledger-x86_64.exe", "seh-x86.exe"} {
		path := testenv.Fixture(t, name)
		for round := range 20 {
			content, damaged := []byte(testenv.Content(t, path)), filepath.Join(t.TempDir(), name)
			for range len(content) / 100 {
				content[256+random.IntN(len(content)-256)] = byte(random.IntN(256))
			}
			testenv.Must(t, os.WriteFile(damaged, content, 0o600))
			s, handles := open(t, path)
			opened, err := s.Open(t.Context(), session.OpenRequest{Path: damaged})
			if err == nil {
				_, err = s.CompareBinaries(t.Context(), canon.MustMarshal(ops.CompareParams{Old: handles[0], New: opened.Handle, All: true}))
			}
			if err == nil {
				compared++
			} else if fault.Is(err, fault.ExecutionFailure) {
				t.Errorf("%s, round %d: %v", name, round, err)
			}
		}
	}
	if compared < 10 {
		t.Errorf("only %d damaged builds could be compared", compared)
	}
}
