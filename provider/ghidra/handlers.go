package ghidra

import (
	"context"
	"runtime"
	"slices"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/provider/serve"
)

const onWindows = runtime.GOOS == "windows"

// handlers are the operations that Ghidra serves.
var handlers = slices.Concat(reads, edits())

// Each of the reads has a case in the bridge's Operations.java.
// The limitations are hashed into Evidence ids, in this order.
var reads = serve.Handlers[question]{
	relay(ops.ListDocumentsOp, asIs),
	relay(ops.ListSegmentsOp, asIs, "Segments are Ghidra's memory blocks. Ends are exclusive."),
	relay(ops.ListProceduresOp, asIs, importsAndStubs),
	relay(ops.ListStringsOp, asIs, definedStrings),
	relay(ops.ListNamesOp, asIs, "Names whose source is default or analysis were made up by Ghidra."),
	relay(ops.ListImportsOp, asIs, "These are the imports that the file's tables state. The program may look up more at run time, or be linked statically.", resolvedCallsOnly),
	relay(ops.ListExportsOp, asIs, "These are the exports that the file's tables state. Only callers inside this file are counted."),
	relay(ops.ReadInventorySummaryOp, asIs, importsAndStubs, definedStrings),

	relay(ops.SearchProceduresOp, asIs, importsAndStubs),
	relay(ops.SearchStringsOp, asIs, definedStrings),
	relay(ops.XrefsOp, asIs, resolvedReferences, noSyntheticReferences),
	relay(ops.FindUsesOp, asIs, resolvedReferences),

	relay(ops.AddressNameOp, asIs),
	relay(ops.ProcedureAddressOp, asIs),
	relay(ops.ResolveContainingProcedureOp, asIs, "An address belongs to a function only if it is in one of the body's ranges."),
	relay(ops.AnalyzeFunctionOp, readDossier, notSource, resolvedCallsOnly),
	relay(ops.ProcedurePseudoCodeOp, withNotes, notSource),
	relay(ops.ProcedureAssemblyOp, withNotes, listingText),
	relay(ops.ReadFunctionInstructionsOp, readInstructions, listingText),
	relay(ops.ProcedureInfoOp, withNotes, "The signature and locals are the stored ones; the decompiler may recover more."),
	relay(ops.ProcedureCallersOp, withNotes, resolvedCallsOnly),
	relay(ops.ProcedureCalleesOp, withNotes, resolvedCallsOnly),
	relay(ops.ProcedureReferencesOp, withNotes, "Only flows and accesses whose target Ghidra resolved are references.", noSyntheticReferences),

	relay(ops.InspectInstructionOp, completed(func(v *result.Instruction) { v.Limitations = instructionLimitations }), instructionLimitations...),
	relay(ops.ResolveCallTargetsOp, completed(func(v *result.CallTargets) { v.Limitations = []string{resolvedCallsOnly} }), resolvedCallsOnly),
	relay(ops.InspectDataTypeOp, completed(func(v *result.DataType) { v.Limitations = dataTypeLimitations }), dataTypeLimitations...),
	relay(ops.ListDataTypesOp, asIs, dataTypeLimitations...),
	relay(ops.ListVariablesOp, asIs, "The variables are the decompiler's, which need not be the source's."),

	relay(ops.ReadBytesOp, asIs, "Bytes are as loaded, with relocations applied. A read stops at memory that has no content."),
	relay(ops.AddressToFileOffsetOp, asIs, "The file's bytes at this offset differ from memory where a relocation applies."),
	relay(ops.InspectLoadImageOp, readLoadImage, loadImageLimitations...),
	serve.Answer(ops.SearchBytesOp, searchBytes, "Memory is searched as loaded, with relocations applied. A match never spans two segments."),
}

// relay handles an operation whose parameters the bridge takes as they are.
func relay[P, R any](op ops.Typed[P, R], read reader, limitations ...string) serve.Handler[question] {
	return serve.Answer(op, func(ctx context.Context, q question, _ P) (session.Answer, error) {
		reply, err := q.ask(ctx, q.Parameters)
		if err != nil {
			return session.Answer{}, err
		}
		return read(q, reply)
	}, limitations...)
}

func edits() serve.Handlers[question] {
	if onWindows {
		return serve.RefuseEdits[question]("edits are not available on Windows.")
	}
	return serve.Editing(question.edit)
}

func traits() ops.Traits {
	t := handlers.Traits(ops.LaunchesProcess, ops.MayWriteFilesystem)
	t.AdmitsSource = onWindows
	return t
}
