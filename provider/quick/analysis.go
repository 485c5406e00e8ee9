package quick

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin"
	"github.com/rea-conform/rea/provider/ghidra"
	"github.com/rea-conform/rea/provider/serve"
)

// This prose is hashed into Evidence ids.
const (
	noFullAnalysis = "The quick provider answers from what the file states and what plain disassembly shows, and has Ghidra decompile one function at a time. " +
		"It does not use Ghidra's analysis of the whole program, its Function ID databases, or debug information; --provider ghidra gives the full analysis. The program was not run."
	notSource    = "Pseudocode is a reconstruction: it is not the source, and may not compile."
	guessedTypes = "The types are Ghidra's own and those in the prototypes of the imports. Data has the type that its uses suggest, which need not be the source's."
)

var handlers = slices.Concat(reads, serve.Editing((*analysis).edit))

// reads are those that need Ghidra. The built-in provider serves the rest.
var reads = serve.Handlers[*analysis]{
	serve.Answer(ops.ProcedurePseudoCodeOp, pseudocode, notSource),
	serve.Answer(ops.AnalyzeFunctionOp, dossier, notSource),
	serve.Result(ops.InspectDataTypeOp, dataType, guessedTypes),
	serve.Result(ops.ListDataTypesOp, dataTypes, guessedTypes),
	serve.Result(ops.ListVariablesOp, variables, notSource),
}

func traits(read ops.Traits) ops.Traits {
	read.Operations = maps.Clone(read.Operations)
	maps.Copy(read.Operations, handlers.Traits(ops.LaunchesProcess, ops.MayWriteFilesystem).Operations)
	return read
}

// analysis is one target's reading, and the decompiler that works from it.
type analysis struct {
	*ghidra.OnDemand
	reading *builtin.Reading
	target  target.Target
	terms   session.Terms
	edits   *serve.Edits
	request session.Request // in the copy that one call works with
}

var _ session.Engine = (*analysis)(nil)

func (a *analysis) Terms() session.Terms { return a.terms }

func (a *analysis) Close() error {
	a.edits.Discard()
	return a.OnDemand.Close()
}

func (a *analysis) Call(ctx context.Context, request session.Request) (session.Answer, error) {
	return a.under(a.edits.Under(request)).answer(ctx, handlers)
}

func (a analysis) under(request session.Request) *analysis {
	a.OnDemand, a.reading, a.request = a.Under(request.Annotations), a.reading.Under(request.Annotations), request
	return &a
}

func (a *analysis) edit(ctx context.Context) (session.Answer, error) {
	return a.edits.Make(ctx, a.request, func(ctx context.Context, read session.Request) (session.Answer, error) {
		return a.under(read).answer(ctx, reads)
	})
}

func dataTypes(ctx context.Context, a *analysis, _ ops.NoParams) ([]result.DataTypeRow, error) {
	return a.DataTypes(ctx)
}

func variables(ctx context.Context, a *analysis, p ops.FunctionParams) (result.Variables, error) {
	procedure, err := a.reading.Procedure(ctx, ops.ListVariables, p.Procedure)
	if err != nil || procedure.Entry.Space != "" {
		return result.Variables{Procedure: procedure.Entry.String()}, err
	}
	return a.Variables(ctx, procedure.Entry.String())
}

func (a *analysis) answer(ctx context.Context, handlers serve.Handlers[*analysis]) (answer session.Answer, err error) {
	request := a.request
	if _, own := handlers.Traits().Operations[request.Operation]; own {
		answer, err = handlers.Call(ctx, ID, a, request)
	} else {
		answer, err = a.reading.Answer(ctx, request)
	}
	if refused, ok := errors.AsType[*fault.Error](err); ok && refused.Code == fault.CapabilityUnavailable {
		err = refused.Remedy("Pass --provider ghidra.") // the built-in provider would say to install it
	}
	if err != nil {
		return session.Answer{}, err
	}
	answer.Limitations = slices.Concat([]string{noFullAnalysis}, answer.Limitations, a.target.Damage.Notes)
	return answer, nil
}
