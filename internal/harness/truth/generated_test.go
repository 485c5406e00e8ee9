package truth_test

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/harness/truth"
	"github.com/rea-conform/rea/internal/harness/truth/internal/generate"
	"github.com/rea-conform/rea/provider/builtin"
	"github.com/rea-conform/rea/provider/ghidra"
	"github.com/rea-conform/rea/provider/quick"
)

// eachProvider runs a subtest for each provider that REA_TRUTH_PROVIDER lists.
func eachProvider(t *testing.T, test func(t *testing.T, provider session.Provider)) {
	t.Setenv("REA_CACHE_DIR", t.TempDir())
	for id := range strings.SplitSeq(cmp.Or(os.Getenv("REA_TRUTH_PROVIDER"), builtin.ID), ",") {
		t.Run(id, func(t *testing.T) {
			var provider session.Provider
			switch id {
			case builtin.ID:
				provider = builtin.New()
			case ghidra.ID:
				provider = ghidra.New(ghidra.Options{})
			case quick.ID:
				provider = quick.New(ghidra.New(ghidra.Options{}))
			default:
				t.Fatalf("REA_TRUTH_PROVIDER has %q, which is not builtin, ghidra or ghidra-quick", id)
			}
			if !provider.Describe().Installed {
				t.Fatal("Ghidra was not found; set GHIDRA_INSTALL_DIR")
			}
			test(t, provider)
		})
	}
}

// seeds are those of REA_TRUTH_SEEDS, such as "3,10-19", or else the first REA_TRUTH_COUNT.
func seeds(t *testing.T) (chosen []int) {
	list := cmp.Or(os.Getenv("REA_TRUTH_SEEDS"), "1-"+cmp.Or(os.Getenv("REA_TRUTH_COUNT"), strconv.Itoa(generate.Toolchains)))
	for span := range strings.SplitSeq(list, ",") {
		from, to, _ := strings.Cut(span, "-")
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(cmp.Or(to, from))
		if firstErr != nil || lastErr != nil || last < first {
			t.Fatalf("REA_TRUTH_SEEDS or REA_TRUTH_COUNT gives the seeds %q; want a number, or a range such as 10-19", span)
		}
		for seed := first; seed <= last; seed++ {
			chosen = append(chosen, seed)
		}
	}
	return chosen
}

func TestGenerated(t *testing.T) {
	folder := cmp.Or(os.Getenv("REA_TRUTH_DIR"), t.TempDir())
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	eachProvider(t, func(t *testing.T, provider session.Provider) {
		var mu sync.Mutex
		var total truth.Verdict
		binaries := 0
		t.Cleanup(func() { // after the parallel subtests
			t.Logf("%d binaries: %v", binaries, total)
			if err := total.Err(); err != nil {
				t.Errorf("in all:\n%v", err)
			}
		})
		for _, seed := range seeds(t) {
			t.Run(generate.Name(seed), func(t *testing.T) {
				t.Parallel()
				binary, facts, err := generate.Build(t.Context(), seed, folder)
				if errors.Is(err, exec.ErrNotFound) {
					t.Skip(err)
				} else if err != nil {
					t.Fatal(err)
				}
				verdict, err := truth.JudgeFile(t.Context(), provider, binary, facts)
				if err != nil {
					t.Fatal(err)
				}
				// Recall is judged over all the binaries.
				for _, fault := range verdict.Faults {
					t.Error(fault)
				}
				for _, lacking := range verdict.Disclosed {
					t.Log(lacking)
				}
				mu.Lock()
				defer mu.Unlock()
				total.Add(verdict)
				binaries++
			})
		}
	})
}
