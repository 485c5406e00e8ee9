package builtin

import (
	"context"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// Reading is the provider's analysis of one target, for another provider to build on. The file is read once for all its uses.
type Reading struct {
	analysis    *analysis
	annotations *annotations.Set
}

// Read returns a reading, which opens the file at the first question.
func Read(t target.Target) *Reading { return &Reading{analysis: newAnalysis(t)} }

// Under returns the same reading, with other annotations in its answers and its names.
func (r *Reading) Under(set *annotations.Set) *Reading { return &Reading{r.analysis, set} }

// Terms are the provider's own.
func (r *Reading) Terms() session.Terms { return r.analysis.terms }

// Answer is the provider's answer, less the limitations that go with its every answer.
func (r *Reading) Answer(ctx context.Context, request session.Request) (session.Answer, error) {
	request.Annotations = r.annotations
	return guarded(ctx, r.analysis.target, func() (session.Answer, error) {
		return handlers.Call(ctx, ID, r.analysis.newQuestion(ctx, request), request)
	})
}

// inquire runs a step of another provider's operation, in whose name it reports an error.
func inquire[T any](ctx context.Context, r *Reading, operation string, step func(*question) (T, error)) (T, error) {
	return guarded(ctx, r.analysis.target, func() (none T, _ error) {
		q := r.analysis.newQuestion(ctx, session.Request{Operation: operation, Annotations: r.annotations})
		if err := q.prepare(toCode); err != nil {
			return none, err
		}
		return step(q)
	})
}

// Atlas takes one pass over the code.
func (r *Reading) Atlas(ctx context.Context, operation string) (*Atlas, error) {
	return inquire(ctx, r, operation, func(q *question) (*Atlas, error) { return newAtlas(q.program), nil })
}

// Address checks an address, and spells it as answers do.
func (r *Reading) Address(ctx context.Context, operation, text string) (result.Address, error) {
	return inquire(ctx, r, operation, func(q *question) (result.Address, error) { return q.parseAddress(text) })
}

// Procedure is the function that an argument names.
type Procedure struct {
	Entry result.Address
	// Selection is set if the argument is a file offset.
	Selection *result.Selection

	body *program.Body
}

// Procedure resolves a name, an address, or a file offset with its prefix.
func (r *Reading) Procedure(ctx context.Context, operation, text string) (Procedure, error) {
	return inquire(ctx, r, operation, func(q *question) (found Procedure, err error) {
		var f *program.Function
		if offset, ok := strings.CutPrefix(text, "file-offset:"); ok {
			f, found.Selection, err = q.procedureAtOffset(offset)
		} else {
			f, err = q.procedure(text)
		}
		if err != nil {
			return found, err
		}
		found.Entry = addressAt(f.Place())
		found.body, err = q.disassemble(f)
		return found, err
	})
}

func (q *question) procedureAtOffset(text string) (*program.Function, *result.Selection, error) {
	digits, prefixed := strings.CutPrefix(strings.ToLower(text), "0x")
	offset, err := strconv.ParseUint(digits, 16, 60)
	if !prefixed || err != nil {
		return nil, nil, q.reject("%.60q is not a file offset. Write one as 0x1f40.", text)
	}
	var mapped []uint64
	for _, s := range q.image.Sections {
		if within := offset - uint64(q.target.Offset) - s.Offset; within < uint64(len(s.Bytes)) {
			mapped = append(mapped, s.Addr+within)
		}
	}
	switch {
	case len(mapped) == 0:
		return nil, nil, q.reject("File offset %#x is not loaded at any address.", offset)
	case len(mapped) > 1:
		return nil, nil, q.reject("File offset %#x is loaded at several addresses: %s.", offset, listAddresses(mapped))
	}
	f := q.program.FunctionContaining(mapped[0])
	if f == nil {
		return nil, nil, fault.Rejected(q.operation, fault.Unusable, "File offset %s is loaded at %s, which is in no function.", text, result.FormatAddress(mapped[0]))
	}
	return f, &result.Selection{FileOffset: int64(offset), MappedAddress: result.FormatAddress(mapped[0]), ProcedureAddress: entryOf(f)}, nil
}

// Outside returns where each stretch of the function's code starts that lies outside the given ranges, which are ascending. Padding and traps do not count.
func (p Procedure) Outside(ranges []Range) (starts []string) {
	var next uint64 // where the stretch at hand goes on
	for _, in := range p.body.Insts {
		for len(ranges) > 0 && ranges[0].End <= in.Addr {
			ranges = ranges[1:]
		}
		switch {
		case len(ranges) > 0 && ranges[0].Start <= in.Addr:
		case in.Addr == next:
			next = in.End()
		case !in.Filler && in.Flow != disasm.Halt:
			starts, next = append(starts, result.FormatAddress(in.Addr)), in.End()
		}
	}
	return starts
}
