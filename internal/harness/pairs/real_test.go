package pairs

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rea-conform/rea/internal/testenv"
)

// score counts the matches that symbols can judge, and the pairs that the symbols make.
type score struct {
	right, wrong, wronglySure, doubtful int
	renamed                             int // matches of a name that only the old build has with one that only the new has
	found, truePairs                    int
	variables, located, misplaced       int // of the data that both builds name
}

func (s score) precision() float64 { return 100 * float64(s.right) / float64(s.right+s.wrong) }
func (s score) recall() float64    { return 100 * float64(s.found) / float64(s.truePairs) }

func (s score) String() string {
	return fmt.Sprintf("%.2f%% of %d matches are right, and %.2f%% of %d true pairs are found; %d matches are doubtful, and %d wrong ones are not; %d seem renamed; "+
		"%d of %d variables are located, %d of them wrongly",
		s.precision(), s.right+s.wrong, s.recall(), s.truePairs, s.doubtful, s.wronglySure, s.renamed, s.located, s.variables, s.misplaced)
}

// judge compares the files old and new in a folder, by the symbols of old.sym and new.sym. A function
// that rea does not see counts as a pair that it did not find.
func (s *score) judge(t *testing.T, folder string) {
	olds, news := readSymbols(t, filepath.Join(folder, "old.sym")), readSymbols(t, filepath.Join(folder, "new.sym"))
	inOld, inNew := olds.names(), news.names()
	partners := map[string]string{}
	for _, f := range compare(t, filepath.Join(folder, "old"), filepath.Join(folder, "new"), false).Functions {
		if f.MatchedBy == nil || olds[f.Old.Address] == nil && news[f.New.Address] == nil {
			continue
		}
		if f.Doubtful {
			s.doubtful++
		}
		older, newer := olds[f.Old.Address], news[f.New.Address]
		if slices.ContainsFunc(older, func(name string) bool { return slices.Contains(newer, name) }) {
			s.right, partners[f.Old.Address] = s.right+1, f.New.Address
			continue
		}
		if older != nil && newer != nil && !inNew(older) && !inOld(newer) {
			s.renamed++
			t.Logf("renamed: %.80v to %.80v (doubtful: %t)", older, newer, f.Doubtful)
			continue
		}
		if s.wrong++; !f.Doubtful {
			s.wronglySure++
		}
		t.Logf("wrong: %.80v is not %.80v (%s, matched by %s, doubtful: %t)", older, newer, f.Status, *f.MatchedBy, f.Doubtful)
	}
	for address, names := range olds {
		if !inNew(names) {
			continue
		}
		if s.truePairs++; partners[address] != "" {
			s.found++
		} else {
			t.Logf("missed: %.80v at %s", names, address)
		}
	}
}

// judgeData checks where annotations on the data of an ELF file would be carried.
func (s *score) judgeData(t *testing.T, folder string) {
	olds, news := places(t, filepath.Join(folder, "old.sym"), elf.STT_OBJECT), places(t, filepath.Join(folder, "new.sym"), elf.STT_OBJECT)
	session, handles := open(t, filepath.Join(folder, "old"), filepath.Join(folder, "new"))
	comparison, err := session.Match(t.Context(), handles[0], handles[1])
	testenv.Must(t, err)
	locator := comparison.Locator()
	for name, address := range olds {
		truth, shared := news[name]
		if !shared {
			continue
		}
		s.variables++
		if at := locator.Locate(address.Offset); at.Known {
			if s.located++; at.New != truth.Offset {
				s.misplaced++
				t.Logf("misplaced: %.80s is at %s, not %#x", name, truth, at.New)
			}
		}
	}
}

// TestRealPairs judges the folders that REA_DIFF_PAIRS lists, or else one generated pair.
func TestRealPairs(t *testing.T) {
	folders := filepath.SplitList(os.Getenv("REA_DIFF_PAIRS"))
	if len(folders) == 0 {
		folders = []string{generatedRelease(t)}
	}
	var all score
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			var s score
			s.judge(t, folder)
			s.judgeData(t, folder)
			t.Log(s)
			all = score{all.right + s.right, all.wrong + s.wrong, all.wronglySure + s.wronglySure, all.doubtful + s.doubtful, all.renamed + s.renamed, all.found + s.found, all.truePairs + s.truePairs,
				all.variables + s.variables, all.located + s.located, all.misplaced + s.misplaced}
		})
	}
	if t.Log("in all:", all); !(all.precision() >= 99 && all.recall() >= 95) {
		t.Error("at least 99% of the matches must be right, and 95% of the true pairs found")
	}
}
