package baseline

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/harness/rules"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestPlanCoversEveryTargetOnceAndIsBalanced(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		weights, shards := map[target.Identity]int64{}, 1+random.IntN(8)
		total := 0.0
		for i := range 1 + random.IntN(40) {
			weight := 1000 + random.Int64N(1000<<random.IntN(10))
			weights[target.Identity{SHA256: fmt.Sprint(i)}], total = weight, total+float64(weight)
		}
		pieces := map[target.Identity][]int{}
		for shard := 1; shard <= shards; shard++ {
			load := 0.0
			for id, part := range share(weights, Selection{Shard: shard, Shards: shards}).parts {
				pieces[id], load = append(pieces[id], part.Shard), load+float64(weights[id])/float64(part.Shards)
				if part.Shards > 1 && len(weights) >= shards && float64(weights[id]) <= total/float64(shards) {
					t.Fatalf("a target that fits a shard was split: %v of %v", id, weights)
				}
			}
			if load == 0 || load > 2*total/float64(shards) {
				t.Fatalf("shard %d/%d has %.0f of %.0f: %v", shard, shards, load, total, weights)
			}
		}
		for id := range weights {
			if slices.Sort(pieces[id]); len(pieces[id]) == 0 || pieces[id][len(pieces[id])-1] != len(pieces[id]) {
				t.Fatalf("%v has the pieces %v", id, pieces[id])
			}
		}
	}
}

var fleet = []string{ledger, "ledger-arm64-O2", "ledger-x86_64"}

func recordedFleet(t *testing.T, provider *release, parts ...Selection) string {
	t.Helper()
	dir := t.TempDir()
	for _, part := range parts {
		_, err := Record(t.Context(), dir, RecordOptions{Provider: provider, Targets: fixtures(t, fleet...), Selection: part})
		testenv.Must(t, err)
	}
	return dir
}

func TestEachShardAnalysesOnlyItsOwnBinaries(t *testing.T) {
	t.Parallel()
	provider := &release{version: "1"}
	dir := recordedFleet(t, provider, Selection{Shard: 1, Shards: 2}, Selection{Shard: 2, Shards: 2})
	for shard := 1; shard <= 2; shard++ {
		checkedShard(t, dir, checkOptions(t, provider), shard, 2)
	}
	if analyses := provider.analyses.Load(); analyses != 2*int64(len(fleet)) || content(t, dir) != content(t, recordedFleet(t, provider, Selection{})) {
		t.Errorf("recording and checking took %d analyses, or the shards do not make the whole", analyses)
	}
}

// checkedShard returns the path of the shard's JSON report. Shard 0 is the whole.
func checkedShard(t testing.TB, dir string, options CheckOptions, shard, shards int) string {
	t.Helper()
	options.Shard, options.Shards = shard, shards
	r, err := Check(t.Context(), dir, options)
	testenv.Must(t, err)
	path := filepath.Join(t.TempDir(), "report.json")
	testenv.Must(t, os.WriteFile(path, []byte(jsonOf(t, r)), 0o600))
	return path
}

func jsonOf(t testing.TB, r *report.Report) string {
	var text strings.Builder
	testenv.Must(t, r.WriteJSON(&text))
	return text.String()
}

func TestShardsMergeAndAcceptAsTheWholeDoes(t *testing.T) {
	t.Parallel()
	upgrade := &release{version: "2", alter: together(totalJoinsGrade, newSignature("percent"))}
	afresh := content(t, recordedFleet(t, upgrade, Selection{}))
	for _, shards := range []int{2, 7} { // seven split each binary by function
		t.Run(fmt.Sprint(shards), func(t *testing.T) {
			t.Parallel()
			dir, options := recordedFleet(t, &release{version: "1"}, Selection{}), checkOptions(t, upgrade)
			options.Rules = rules.Rules{Known: []rules.Rule{
				{Verdict: report.Changed, Function: "percent_change", Reason: "only one shard meets this"},
				{Verdict: report.Changed, Function: "absent", Reason: "and none this"},
			}}
			whole := testenv.Content(t, checkedShard(t, dir, options, 0, 0))
			var paths []string
			for shard := shards; shard > 0; shard-- {
				paths = append(paths, checkedShard(t, dir, options, shard, shards))
			}
			merged, err := MergeReports(paths)
			if testenv.Must(t, err); jsonOf(t, merged) != whole || merged.Status() != report.StatusDiffers {
				t.Errorf("the merged report differs from the whole:\n%s", textOf(merged))
			}
			accepted, err := Accept(t.Context(), dir, AcceptOptions{})
			if testenv.Must(t, err); content(t, dir) != afresh || accepted.UncheckedShards != nil {
				t.Errorf("accepting does not give a fresh baseline: %+v", accepted)
			}
		})
	}
}

func TestIncompleteOrMixedShardsAreNamed(t *testing.T) {
	t.Parallel()
	dir, options := recorded(t, &release{version: "1"}), checkOptions(t, &release{version: "2"})
	ofThree := checkedShard(t, dir, options, 3, 3)
	options.Function = regexp.MustCompile("^_total$") // so one of the two shards has nothing to do
	filtered := []string{checkedShard(t, dir, options, 1, 2), checkedShard(t, dir, options, 2, 2)}
	merged, err := MergeReports(filtered)
	testenv.Must(t, err)
	expect(t, merged, 0, "")

	options.Function = nil
	first, second := checkedShard(t, dir, options, 1, 2), checkedShard(t, dir, checkOptions(t, &release{version: "3"}), 2, 2)
	for cause, paths := range map[string][]string{
		"1 of the 2 shards have no report: 2/2": {first},
		"are both shard 1/2":                    {first, second, first},
		"is shard 3/3":                          {first, second, ofThree},
		"shards of different runs":              {first, filtered[1]},
		"is not a whole JSON report":            {first, testenv.Fixture(t, ledger)},
	} {
		_, err := MergeReports(paths)
		mentions(t, err, cause)
	}
	_, err = Accept(t.Context(), dir, AcceptOptions{})
	mentions(t, err, "asked different releases of builtin")
	testenv.Must(t, os.RemoveAll(folder{dir: dir}.work("check-2-of-2")))
	if accepted, err := Accept(t.Context(), dir, AcceptOptions{}); err != nil || !slices.Equal(accepted.UncheckedShards, []string{"2/2"}) {
		t.Errorf("%+v, %v", accepted, err)
	}
}

func TestMissingBinaryIsOneErrorHoweverItIsSplit(t *testing.T) {
	t.Parallel()
	dir, options := recorded(t, &release{version: "1"}), checkOptions(t, &release{version: "1"})
	options.Targets = []string{t.TempDir()}
	merged, err := MergeReports([]string{checkedShard(t, dir, options, 1, 2), checkedShard(t, dir, options, 2, 2)})
	testenv.Must(t, err)
	expect(t, merged, 2, "1 error")
}
