//go:build unix

package ghidra

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/harness/stock"
	"github.com/rea-conform/rea/internal/testenv"
)

var everyBinary = flag.Bool("every-binary", false, "compare routes, and stock Ghidra, over every fixture and the system's ls")

// liveWorld has this machine's Ghidra, or skips the test.
func liveWorld(t *testing.T) *world {
	ghidra, java, err := New(Options{}).Homes()
	if err != nil {
		testenv.SkipLive(t, "%v", err)
	}
	if testing.Short() {
		testenv.SkipLive(t, "-short leaves Ghidra out")
	}
	w := emptyWorld(t)
	w.vars["GHIDRA_INSTALL_DIR"], w.vars["JAVA_HOME"] = ghidra, java
	return w
}

// binaries returns the named fixtures or, on request, everything.
func binaries(t *testing.T, names ...string) (paths []string) {
	if *everyBinary {
		ls, err := exec.LookPath("ls")
		testenv.Must(t, err)
		return append(glob(below(testenv.Root(t, "fixtures"), "ledger-*", "quirks-*", "seh-*", "shapes-*")), ls)
	}
	for _, name := range names {
		paths = append(paths, testenv.Fixture(t, name))
	}
	return paths
}

func (w *world) open(u use, answers session.Store, path string) *session.Session {
	s := session.New(session.Config{Providers: []session.Registration{{ID: ID, Provider: w.provider(u)}}, Store: answers})
	request := session.OpenRequest{Path: path}
	if strings.HasSuffix(path, ".raw") {
		request.Options = target.Options{Format: target.Raw, Architecture: target.ARM, EntryPoint: "0x8000"}
	}
	_, err := s.Open(w.t.Context(), request)
	testenv.Must(w.t, err)
	return s
}

func column(t *testing.T, s *session.Session, operation, member string) (values []string) {
	record, err := s.Execute(t.Context(), session.Request{Operation: operation})
	testenv.Must(t, err)
	for _, row := range record.Result.Elements() {
		values = append(values, row.Get(member).Text())
	}
	return values
}

// everyQuestion asks each read-only operation, about each function if it takes one.
func everyQuestion(entries []string) (questions []session.Request) {
	functionParameters := []string{"procedure", "address", "start"}
	for _, op := range ops.All() {

		example, _ := canon.Parse([]byte(op.Example))
		at := slices.IndexFunc(functionParameters, func(name string) bool { return example.Get(name) != nil })
		switch {
		case op.Mutates:
		case op.Name == ops.BatchDecompile:
			questions = append(questions, session.Request{Operation: op.Name, Parameters: example.With("addresses", canon.MustMarshal(entries))})
		case at < 0:
			questions = append(questions, session.Request{Operation: op.Name, Parameters: example})
		default:
			for _, entry := range entries {
				parameters := example.With("goal", nil).With(functionParameters[at], canon.Quote(entry))
				questions = append(questions, session.Request{Operation: op.Name, Parameters: parameters})
			}
		}
	}
	return questions
}

// outcomes asks in an order of the seed's, two at a time, and gives each question's Evidence id or error.
func outcomes(t *testing.T, s *session.Session, questions []session.Request, seed uint64) (ids []string, replayed int) {
	ids = make([]string, len(questions))
	replays := make([]bool, len(questions))
	var calls errgroup.Group
	calls.SetLimit(2)
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(questions)) {
		calls.Go(func() error {
			record, err := s.Execute(t.Context(), questions[i])
			if fault.Is(err, fault.InvalidRequest) {
				ids[i] = err.Error()
				return nil
			} else if err == nil {
				ids[i], replays[i] = fmt.Sprint(record.ID), record.Replayed
			}
			return err
		})
	}
	testenv.Must(t, calls.Wait())
	testenv.Must(t, s.Close(t.Context()))
	return ids, len(slices.DeleteFunc(replays, func(replay bool) bool { return !replay }))
}

func TestLiveEveryRouteGivesEqualEvidence(t *testing.T) {
	shared := liveWorld(t)
	for _, path := range binaries(t, "shapes-x86_64", "ledger-arm64-O1") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			w := &world{t: t, vars: shared.vars, store: shared.store}
			fresh := w.open(ephemeral, nil, path)
			questions := everyQuestion(column(t, fresh, ops.ListProcedures, "address"))
			want, _ := outcomes(t, fresh, questions, 0)
			for seed, route := range []struct {
				name    string
				use     use
				answers session.Store
			}{
				{"a second analysis, in a worker", withWorkers, nil},
				{"the running worker", withWorkers, w.store.Answers()},
				{"the stored program", stored, nil},
				{"stored answers", stored, w.store.Answers()},
			} {
				got, replayed := outcomes(t, w.open(route.use, route.answers, path), questions, uint64(seed)+1)
				for i, q := range questions {
					if got[i] != want[i] {
						t.Errorf("%s %s from %s is %s, and fresh %s", q.Operation, q.Parameters, route.name, got[i], want[i])
					}
				}
				if route.name == "stored answers" && replayed < len(questions)*3/4 {
					t.Errorf("only %d of %d answers were stored", replayed, len(questions))
				}
			}
			t.Logf("%d questions", len(questions))
			if w.stopWorkers() != 1 || w.store.Usage(store.Programs).Files == 0 {
				t.Error("there was no worker or no stored program")
			}
		})
	}
}

// The no-return repair is rea's own step after analysis, so the fixture that needs it is left out.
func TestLiveAnalysisEqualsStockHeadless(t *testing.T) {
	w := liveWorld(t)
	var paths, copies []string
	for _, path := range binaries(t, "shapes-x86_64", "ledger-x86_64.exe") {
		opened, err := target.Open(path, target.Options{})
		if err != nil || opened.Format == target.MachOUniversal || strings.Contains(path, "quirks") {
			continue
		}
		content, err := os.ReadFile(path)
		testenv.Must(t, err)
		paths, copies = append(paths, path), append(copies, w.write("stock/"+opened.Document(), string(content)))
	}
	reports, err := stock.Headless{Ghidra: w.vars["GHIDRA_INSTALL_DIR"], Java: w.vars["JAVA_HOME"], Dir: w.path("stock")}.Run(t.Context(), true, copies...)
	testenv.Must(t, err)
	for i, path := range paths {
		s := w.open(ephemeral, nil, path)
		names := column(t, s, ops.ListNames, "value")
		for _, name := range reports[i].Names {
			if !slices.Contains(names, name) {
				t.Errorf("%s lacks the name %s", path, name)
			}
		}
		for entry, want := range reports[i].Code {
			record, err := s.Execute(t.Context(), session.Request{Operation: ops.ProcedurePseudoCode, Parameters: canon.Value("{}").With("procedure", canon.Quote(entry))})
			testenv.Must(t, err)
			if got := record.Result.Text(); got != want {
				t.Errorf("%s at %s:%s\nstock Ghidra:%s", path, entry, got, want)
			}
		}
		if len(reports[i].Code) == 0 {
			t.Errorf("stock Ghidra found no function in %s", path)
		}
		t.Logf("%s: %d functions, %d names", filepath.Base(path), len(reports[i].Code), len(reports[i].Names))
		testenv.Must(t, s.Close(t.Context()))
	}
}
