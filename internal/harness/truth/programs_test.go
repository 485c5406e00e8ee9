package truth_test

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/harness/truth"
	"github.com/rea-conform/rea/internal/testenv"
)

// programs are the files and the contents of the folders that REA_TRUTH_PROGRAMS lists, or else one fixture.
func programs(t *testing.T) (paths []string) {
	for _, path := range filepath.SplitList(cmp.Or(os.Getenv("REA_TRUTH_PROGRAMS"), testenv.Fixture(t, "ledger-x86_64-stripped"))) {
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		if !info.IsDir() {
			paths = append(paths, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	return paths
}

func TestRealPrograms(t *testing.T) {
	if formats, _ := exec.Command("objdump", "--info").Output(); !strings.Contains(string(formats), "elf64-x86-64") {
		t.Skip("it needs GNU objdump for x86-64")
	}
	eachProvider(t, func(t *testing.T, provider session.Provider) {
		judged := 0
		for _, path := range programs(t) {
			t.Run(filepath.Base(path), func(t *testing.T) {
				shown := readListing(t, path)
				judged++
				h := newHearing(t, provider, path, shown)
				calls, texts := h.importCalls(), h.textUses()
				t.Logf("calls to imports %v; strings traced to all their users %v; %d sites are in no function", calls, texts, shown.outside)
				if calls.Whole+texts.Whole == 0 {
					t.Error("objdump shows nothing to judge")
				}
				if calls.Below(1) || texts.Below(truth.MinRecall) {
					t.Errorf("want every call, and %v%% of the strings", 100*truth.MinRecall)
				}
			})
		}
		if judged == 0 {
			t.Error("no file was judged")
		}
	})
}

// hearing compares a provider's answers with a listing.
type hearing struct {
	*listing
	t     *testing.T
	ask   truth.Ask
	shift uint64
}

func newHearing(t *testing.T, provider session.Provider, path string, shown *listing) *hearing {
	ask, closeSession, err := truth.Open(t.Context(), provider, path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := closeSession(); err != nil {
			t.Error(err)
		}
	})
	h := &hearing{listing: shown, t: t, ask: ask}
	var segments []result.Segment
	h.question(ops.ListSegments, nil, &segments)
	h.shift = h.linked(segments[0].ImageBase) - shown.base
	return h
}

// question leaves the result empty if the question is refused.
func (h *hearing) question(operation string, parameters canon.Object, into any) {
	answer, err := h.ask(h.t.Context(), session.Request{Operation: operation, Parameters: canon.Join(parameters)})
	if err == nil {
		err = answer.Result.Decode(into)
	}
	if fault.Is(err, fault.InvalidRequest) {
		h.t.Logf("%s: %v", operation, err)
	} else if err != nil {
		h.t.Fatalf("%s: %v", operation, err)
	}
}

func (h *hearing) linked(address string) uint64 {
	parsed, err := result.ParseAddress(address)
	if err != nil {
		h.t.Fatal(err)
	}
	return parsed.Offset - h.shift
}

func (h *hearing) importCalls() (found truth.Share) {
	for _, name := range slices.Sorted(maps.Keys(h.calls)) {
		var callers []string
		h.question(ops.ProcedureCallers, canon.Object{"procedure": canon.Quote(name)}, &callers)
		for _, s := range h.calls[name] {
			listed := slices.ContainsFunc(callers, func(caller string) bool { return h.holds(h.linked(caller), s) })
			if found.Count(listed); !listed {
				h.t.Logf("the callers of %s lack %#x, which calls it at %#x", name, s.in.start+h.shift, s.address+h.shift)
			}
		}
	}
	return found
}

func (h *hearing) textUses() (found truth.Share) {
	for _, text := range slices.Sorted(maps.Keys(h.texts)) {
		var trace workflow.Trace
		h.question(ops.TraceFeature, canon.Object{"query": canon.Quote(text), "case_sensitive": canon.Value("true")}, &trace)
		traced := true
		for _, s := range h.texts[text] {
			if !slices.ContainsFunc(trace.References, func(r workflow.TraceReference) bool {
				return r.Containing.Found && h.function(h.linked(r.Source)) == s.in && h.holds(h.linked(r.Containing.Procedure.Address), s)
			}) {
				traced = false
				h.t.Logf("the trace of %.60q lacks %#x, which uses it at %#x", text, s.in.start+h.shift, s.address+h.shift)
			}
		}
		found.Count(traced)
	}
	return found
}
