package transcript_test

import (
	"testing"

	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

func TestOutsideRecordingsLoadAsTheyAre(t *testing.T) {
	for name, want := range map[string]int{"capture": 10, "vectors/snapshot-6.5.0.json": 1} {
		set, err := transcript.Load([]string{testenv.Shared(t, name)}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if sections := set.Sections(); len(sections) != 1 || len(sections[0].Exchanges()) != want {
			t.Errorf("%s: want one section of %d exchanges, got %v", name, want, sections[0].Exchanges())
		}
	}
}
