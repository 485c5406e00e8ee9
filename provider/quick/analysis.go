package quick

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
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
	noEdits      = "it makes no edits."
)

// handlers are the operations that need Ghidra. The built-in provider serves the rest.
var handlers = serve.Handlers[*analysis]{
	serve.Answer(ops.ProcedurePseudoCodeOp, pseudocode, notSource),
	serve.Answer(ops.AnalyzeFunctionOp, dossier, notSource),
	serve.Result(ops.InspectDataTypeOp, dataType, guessedTypes),
	serve.Refuse[*analysis](ops.AnnotateFunctionOp, noEdits),
	serve.Refuse[*analysis](ops.SetAddressNameOp, noEdits),
	serve.Refuse[*analysis](ops.SetAddressesNamesOp, noEdits),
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
}

var _ session.Engine = (*analysis)(nil)

func (a *analysis) Terms() session.Terms { return a.terms }

func (a *analysis) Call(ctx context.Context, request session.Request) (answer session.Answer, err error) {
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
