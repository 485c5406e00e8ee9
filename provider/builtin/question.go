package builtin

import (
	"context"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// question is one request on its way to an answer.
type question struct {
	*analysis
	ctx         context.Context
	operation   string
	parameters  canon.Value
	annotations *annotations.Set

	image   *objfile.Image
	program *program.Program // nil if the operation needs only the headers

	identities map[*program.Function]*result.Identity

	// repeatedBytes counts what the answer will repeat: an edge spells out both its functions.
	repeatedBytes int

	// wrapsResult is set by the operations whose raw result holds the notes and the coverage.
	wrapsResult bool
	notes       []string
	coverage    *result.Coverage
}

func (q *question) prepare(needs depth) (err error) {
	if q.image, err = q.openImage(); err != nil {
		return err
	}
	names, err := q.namesUnder(q.annotations, q.image)
	if err != nil || needs == toHeaders {
		return err
	}
	if q.image.NoCode != "" && (needs == toCode || needs == toReferences && q.image.Scannable == 0) {
		return fault.Unsupported(ID, q.operation, q.image.NoCode).Remedy(ghidraRemedy)
	}
	if q.program, err = q.openProgram(q.image); err == nil && len(names) > 0 {
		q.program = q.program.WithNames(names)
	}
	return err
}

// answer puts a result together with what was noted on the way to it.
func (q *question) answer(value canon.Value) session.Answer {
	answer := session.Answer{Result: value, Raw: value, Limitations: q.notes}
	if q.wrapsResult {
		wrapper := canon.Value("{}").With("limitations", canon.MustMarshal(q.notes))
		if q.coverage != nil {
			answer.Coverage = canon.MustMarshal(q.coverage)
			wrapper = wrapper.With("relationship_coverage", answer.Coverage)
		}
		answer.Raw = wrapper.With("value", value)
	}
	return answer
}

func (q *question) reject(format string, args ...any) error {
	return fault.Rejected(q.operation, fault.Unusable, format, args...)
}
