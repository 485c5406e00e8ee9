package quick_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/quick"
)

// TestAnswersDoNotDependOnOtherQuestions asks about each binary in the list REA_TEST_ORDER, or else about two fixtures.
func TestAnswersDoNotDependOnOtherQuestions(t *testing.T) {
	paths := filepath.SplitList(os.Getenv("REA_TEST_ORDER"))
	if len(paths) == 0 {
		paths = []string{"../../fixtures/shapes-x86_64", "../../fixtures/ledger-x86_64.exe"}
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			provider := quick.New(liveGhidra(t))
			questions := questionsAbout(t, open(t, provider, path))
			forward := slices.Sorted(slices.Values(rand.Perm(len(questions))))
			backward := slices.Clone(forward)
			slices.Reverse(backward)
			runs := []run{
				{name: "forward", order: forward},
				{name: "backward", order: backward},
				{name: "shuffled", order: rand.New(rand.NewPCG(1, 2)).Perm(len(questions))},
				{name: "side by side", order: forward, sideBySide: true},
			}
			var group errgroup.Group
			for i := range runs {
				s := open(t, provider, path) // with a Ghidra of its own
				group.Go(func() error { return runs[i].ask(t.Context(), s, questions) })
			}
			testenv.Must(t, group.Wait())
			for _, r := range runs[1:] {
				for i, want := range runs[0].ids {
					if r.ids[i] != want {
						t.Errorf("asked %s, %s %s has the id %s, not %s", r.name, questions[i].Operation, questions[i].Parameters, r.ids[i], want)
					}
				}
			}
			t.Logf("%d questions", len(questions))
		})
	}
}

// questionsAbout leaves out the long functions, which would take most of the time.
func questionsAbout(t *testing.T, s *session.Session) (questions []session.Request) {
	const longest = 1 << 10
	for i, entry := range compiledFunctions(t, s) {
		function := ops.FunctionParams{Procedure: entry}
		if ask[result.ProcedureInfo](t, s, ops.ProcedureInfo, function).Length <= longest {
			questions = append(questions, request([]string{ops.ProcedurePseudoCode, ops.ProcedurePseudoCode, ops.AnalyzeFunction}[i%3], function))
		}
	}
	return append(questions, request(ops.InspectDataType, ops.DataTypeParams{Type: "size_t"}))
}

type run struct {
	name       string
	order      []int
	sideBySide bool
	ids        []string // of each question's Evidence
}

func (r *run) ask(ctx context.Context, s *session.Session, questions []session.Request) error {
	r.ids = make([]string, len(questions))
	step := func(ctx context.Context, i int) error {
		question := questions[r.order[i]]
		record, err := s.Execute(ctx, question)
		if err != nil {
			return fmt.Errorf("%s %s: %w", question.Operation, question.Parameters, err)
		}
		r.ids[r.order[i]] = string(record.ID)
		return nil
	}
	if r.sideBySide {
		return parallel.Calls(ctx, len(questions), step)
	}
	for i := range questions {
		if err := step(ctx, i); err != nil {
			return err
		}
	}
	return nil
}
