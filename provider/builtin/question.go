package builtin

import (
	"context"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// question is one request on its way to an answer.
type question struct {
	*analysis
	ctx        context.Context
	operation  string
	parameters canon.Value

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
	if q.image, err = q.openImage(); err != nil || needs == toHeaders {
		return err
	}
	if q.image.NoCode != "" && (needs == toCode || needs == toReferences && q.image.Scannable == 0) {
		return fault.Unsupported(ID, q.operation, q.image.NoCode).Remedy(ghidraRemedy)
	}
	q.program, err = q.openProgram(q.image)
	return err
}

func (q *question) text(parameter string) string { return q.parameters.Get(parameter).Text() }

func (q *question) number(parameter string) (n int, err error) {
	err = q.parameters.Get(parameter).Decode(&n)
	return n, err
}

func (q *question) reject(format string, args ...any) error {
	return fault.Rejected(q.operation, fault.Unusable, format, args...)
}
