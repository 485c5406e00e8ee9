package builtin

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/testenv"
)

// twinSuffix follows the name of a stripped binary to give that of its unstripped twin.
const twinSuffix = ".twin"

// corpus lists the stripped binaries in the folder that REA_TEST_CORPUS names.
func corpus(t *testing.T) []string {
	folder := os.Getenv("REA_TEST_CORPUS")
	if folder == "" {
		t.Skip("REA_TEST_CORPUS names no folder of binaries and their twins")
	}
	twins, _ := filepath.Glob(filepath.Join(folder, "*"+twinSuffix))
	if len(twins) == 0 {
		t.Fatalf("%s holds no file ending in %s", folder, twinSuffix)
	}
	return testenv.Column(twins, func(twin string) string { return strings.TrimSuffix(twin, twinSuffix) })
}

// share counts how many of some cases agree, and keeps a few that do not.
type share struct {
	agreed, total int
	misses        []string
}

func (s *share) count(agrees bool, addr uint64) {
	if s.total++; agrees {
		s.agreed++
	} else if len(s.misses) < 6 {
		s.misses = append(s.misses, fmt.Sprintf("%#x", addr))
	}
}

func (s *share) add(other share) { s.agreed, s.total = s.agreed+other.agreed, s.total+other.total }

func (s share) percent() float64 { return 100 * float64(s.agreed) / float64(s.total) }

func (s share) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%.3f%% of %d %v", s.percent(), s.total, s.misses), " []")
}

func (s share) require(t *testing.T, what string, least float64) {
	t.Helper()
	t.Logf("all: %s %v", what, s)
	if s.total == 0 || s.percent() < least {
		t.Errorf("%s: want at least %v%%", what, least)
	}
}
