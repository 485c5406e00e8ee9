package quick_test

import (
	"cmp"
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/provider/quick"
)

// TestAnswersDoNotDependOnOtherQuestions asks up to 2,000 questions of each binary in the list REA_TEST_ORDER, or else of two fixtures.
func TestAnswersDoNotDependOnOtherQuestions(t *testing.T) {
	const maxQuestions = 2000
	paths := filepath.SplitList(cmp.Or(os.Getenv("REA_TEST_ORDER"), "../../fixtures/shapes-x86_64"+string(os.PathListSeparator)+"../../fixtures/ledger-x86_64.exe"))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			provider := quick.New(liveGhidra(t))
			var questions []session.Request
			for i, entry := range compiledFunctions(t, open(t, provider, path)) {
				operation := []string{ops.ProcedurePseudoCode, ops.ProcedurePseudoCode, ops.AnalyzeFunction}[i%3]
				if questions = append(questions, request(operation, ops.FunctionParams{Procedure: entry})); i%100 == 1 {
					questions = append(questions, request(ops.InspectDataType, ops.DataTypeParams{Type: []string{"FILE", "size_t"}[i/100%2]}))
				}
			}
			questions = questions[:min(len(questions), maxQuestions)]
			forward := make([]int, len(questions))
			for i := range forward {
				forward[i] = i
			}
			backward := slices.Clone(forward)
			slices.Reverse(backward)
			shuffled := rand.New(rand.NewPCG(1, 2)).Perm(len(questions))

			want := askInOrder(t, provider, path, questions, forward, false)
			for name, got := range map[string][]string{
				"backward":     askInOrder(t, provider, path, questions, backward, false),
				"shuffled":     askInOrder(t, provider, path, questions, shuffled, false),
				"side by side": askInOrder(t, provider, path, questions, forward, true),
			} {
				for i, question := range questions {
					if got[i] != want[i] {
						t.Errorf("asked %s, %s %s has the id %s, not %s", name, question.Operation, question.Parameters, got[i], want[i])
					}
				}
			}
			t.Logf("%d questions", len(questions))
		})
	}
}

// askInOrder returns the Evidence id of each question's answer, from a Ghidra of its own.
func askInOrder(t *testing.T, provider session.Provider, path string, questions []session.Request, order []int, sideBySide bool) []string {
	s, ids := open(t, provider, path), make([]string, len(questions))
	defer s.Close(t.Context())
	step := func(ctx context.Context, i int) error {
		record, err := s.Execute(ctx, questions[order[i]])
		if err == nil {
			ids[order[i]] = string(record.ID)
		}
		return err
	}
	var err error
	if sideBySide {
		err = parallel.Calls(t.Context(), len(order), step)
	}
	for i := 0; i < len(order) && !sideBySide && err == nil; i++ {
		err = step(t.Context(), i)
	}
	if err != nil {
		t.Fatal(err)
	}
	return ids
}
