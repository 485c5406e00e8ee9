package evidence_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestBundleThatGainsNothingIsNotRewritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bundle.json")
	add := func(answer string) (evidence.Exported, os.FileInfo) {
		r := evidence.Seal(evidence.Record{Operation: "address_name", Parameters: canon.Value("{}"), Confidence: evidence.Observed, Answer: evidence.Answer{Result: canon.Quote(answer)}})
		receipt, err := evidence.Bundle{Records: []*evidence.Record{r}}.AddTo(path)
		testenv.Must(t, err)
		info, err := os.Stat(path)
		testenv.Must(t, err)
		return receipt, info
	}
	first, before := add("a")
	if again, after := add("a"); again != first || !os.SameFile(before, after) || !after.ModTime().Equal(before.ModTime()) {
		t.Errorf("the file was replaced, or %+v is not %+v", again, first)
	}
	if grown, _ := add("b"); grown.Records != 2 {
		t.Errorf("got %+v", grown)
	}
}
