package builtin

import (
	"context"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/provider/serve"
)

// depth says how far into the file an operation reads.
type depth uint8

const (
	toHeaders depth = iota
	toTables
	toReferences
	toCode
)

var handlers = append(serve.Handlers[*question]{
	handle(ops.ListDocumentsOp, toHeaders, listDocuments),
	handle(ops.ListSegmentsOp, toHeaders, listSegments),
	handle(ops.ReadBytesOp, toHeaders, readBytes, noFixups),
	handle(ops.AddressToFileOffsetOp, toHeaders, addressToFileOffset),
	handle(ops.SearchBytesOp, toTables, searchBytes, noFixups),
	handle(ops.InspectLoadImageOp, toTables, inspectLoadImage, noFixups),
	handle(ops.ReadInventorySummaryOp, toTables, readInventorySummary, functionSources, stringScan),
	handle(ops.ListProceduresOp, toTables, listProcedures, functionSources),
	handle(ops.SearchProceduresOp, toTables, searchProcedures, searchedNames, functionSources, regexSyntax),
	handle(ops.ListStringsOp, toTables, listStrings, stringScan),
	handle(ops.SearchStringsOp, toTables, searchStrings, stringScan, regexSyntax),
	handle(ops.ListNamesOp, toTables, listNames, nameSources),
	handle(ops.AddressNameOp, toTables, addressName, nameSources),
	handle(ops.ProcedureAddressOp, toTables, procedureAddress),
	handle(ops.ResolveContainingProcedureOp, toTables, resolveContainingProcedure, functionSources),
	handle(ops.XrefsOp, toReferences, xrefs, referenceSources),
	handle(ops.FindUsesOp, toReferences, findUses, referenceSources, tableReach),
	handle(ops.ListImportsOp, toTables, listImports, importSources, knownCallsOnly),
	handle(ops.ListExportsOp, toTables, listExports, exportSources, knownCallsOnly),
	handle(ops.ProcedureAssemblyOp, toCode, aboutBody(procedureAssembly), assemblyText),
	handle(ops.ReadFunctionInstructionsOp, toCode, aboutBody(readFunctionInstructions), assemblyText),
	handle(ops.ProcedureInfoOp, toCode, aboutBody(procedureInfo), NoTypes),
	handle(ops.ProcedureCallersOp, toCode, aboutBody(procedureCallers), callerSources),
	handle(ops.ProcedureCalleesOp, toCode, aboutBody(procedureCallees), knownCallsOnly),
	handle(ops.ProcedureReferencesOp, toCode, procedureReferences, referenceSources),
	handle(ops.AnalyzeFunctionOp, toTables, analyzeFunction, dossierLimitations...),
	handle(ops.InspectInstructionOp, toCode, inspectInstruction, assemblyText, referenceSources),
	handle(ops.ResolveCallTargetsOp, toCode, resolveCallTargets, knownCallsOnly),

	serve.Refuse[*question](ops.ProcedurePseudoCodeOp, "it has no decompiler. "+installGhidra),
	serve.Refuse[*question](ops.InspectDataTypeOp, "it recovers no types. "+installGhidra),
	serve.Refuse[*question](ops.ListDataTypesOp, "it recovers no types. "+installGhidra),
	serve.Refuse[*question](ops.ListVariablesOp, "it has no decompiler. "+installGhidra),
}, serve.RefuseEdits[*question](noEdits)...)

// handle serves an operation from as much of the file as it needs.
func handle[P, R any](op ops.Typed[P, R], needs depth, find func(*question, P) (R, error), limitations ...string) serve.Handler[*question] {
	return serve.Answer(op, func(_ context.Context, q *question, params P) (session.Answer, error) {
		if err := q.prepare(needs); err != nil {
			return session.Answer{}, err
		}
		found, err := find(q, params)
		if err != nil {
			return session.Answer{}, err
		}
		return q.answer(marshal(found)), nil
	}, limitations...)
}
