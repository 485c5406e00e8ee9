package pairs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// score counts the matches that symbols can judge, and the pairs that the symbols make.
type score struct {
	right, wrong, wronglySure, doubtful int
	renamed                             int // matches of a name that only the old build has with one that only the new has
	found, truePairs                    int
}

func (s score) precision() float64 { return 100 * float64(s.right) / float64(s.right+s.wrong) }
func (s score) recall() float64    { return 100 * float64(s.found) / float64(s.truePairs) }

func (s score) String() string {
	return fmt.Sprintf("%.2f%% of %d matches are right, and %.2f%% of %d true pairs are found; %d matches are doubtful, and %d wrong ones are not; %d seem renamed",
		s.precision(), s.right+s.wrong, s.recall(), s.truePairs, s.doubtful, s.wronglySure, s.renamed)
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
			t.Logf("renamed: %.80v to %.80v", older, newer)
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
			t.Log(s)
			all = score{all.right + s.right, all.wrong + s.wrong, all.wronglySure + s.wronglySure, all.doubtful + s.doubtful, all.renamed + s.renamed, all.found + s.found, all.truePairs + s.truePairs}
		})
	}
	if t.Log("in all:", all); !(all.precision() >= 99 && all.recall() >= 95) {
		t.Error("at least 99% of the matches must be right, and 95% of the true pairs found")
	}
}
