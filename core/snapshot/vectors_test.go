package snapshot

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestIndependentlyComputedIDs(t *testing.T) {
	var vectors struct {
		Profiles map[string]profile.Profile `json:"profiles"`
		Queries  []struct {
			Query
			Name    string  `json:"name"`
			Profile string  `json:"profile"`
			Want    QueryID `json:"query_id"`
		} `json:"queries"`
	}
	if err := testenv.ReadJSON(t, testenv.Shared(t, "vectors", "ids.json")).Decode(&vectors); err != nil || len(vectors.Queries) == 0 {
		t.Fatalf("no vectors: %v", err)
	}
	for name, p := range vectors.Profiles {
		if err := p.Verify(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, q := range vectors.Queries {
		if q.Binding = vectors.Profiles[q.Profile].Binding(); q.ID() != q.Want {
			t.Errorf("%s: %s, want %s", q.Name, q.ID(), q.Want)
		}
	}
}

func TestForeignSnapshotsLoadAndSaveByteForByte(t *testing.T) {
	var loaded []*Snapshot
	for _, name := range []string{"snapshot-6.5.0.json", "snapshot-6.7.0.json"} {
		source, saved := testenv.Shared(t, "vectors", name), filepath.Join(t.TempDir(), name)
		s, err := Read(source)
		if err != nil {
			t.Fatal(err)
		}
		var table Table
		table.Import(s)
		exported, err := table.Export(s.Target(), s.Binding().Profile, s.Bundle(), evidence.Bundle{})
		if err == nil {
			_, err = exported.Write(saved, false)
		}
		want, _ := os.ReadFile(source)
		if got, _ := os.ReadFile(saved); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s changed in a load and a save: %v", name, err)
		}
		loaded = append(loaded, s)
	}
	err := loaded[0].Match(loaded[1].Target(), loaded[1].Binding().Profile)
	if !fault.Is(err, fault.IntegrityMismatch) || !strings.HasSuffix(err.Error(), "differ in parameters.function_boundary_observations, parameters.instruction_references.") {
		t.Error(err)
	}
}
