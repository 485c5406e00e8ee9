package builtin

import (
	"context"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// depth says how far into the file an operation reads.
type depth uint8

const (
	headers depth = iota
	tables
	references
	code
)

type handler struct {
	needs       depth
	answer      func(*question) (any, error)
	limitations []string
}

var handlers = map[string]handler{
	ops.ListDocuments:              {headers, listDocuments, nil},
	ops.ListSegments:               {headers, listSegments, nil},
	ops.ReadBytes:                  {headers, readBytes, []string{noFixups}},
	ops.AddressToFileOffset:        {headers, addressToFileOffset, nil},
	ops.SearchBytes:                {tables, searchBytes, []string{noFixups}},
	ops.InspectLoadImage:           {tables, inspectLoadImage, []string{noFixups}},
	ops.ReadInventorySummary:       {tables, readInventorySummary, []string{functionSources, stringScan}},
	ops.ListProcedures:             {tables, listProcedures, []string{functionSources}},
	ops.SearchProcedures:           {tables, searchProcedures, []string{functionSources, regexSyntax}},
	ops.ListStrings:                {tables, listStrings, []string{stringScan}},
	ops.SearchStrings:              {tables, searchStrings, []string{stringScan, regexSyntax}},
	ops.ListNames:                  {tables, listNames, []string{nameSources}},
	ops.AddressName:                {tables, addressName, []string{nameSources}},
	ops.ProcedureAddress:           {tables, procedureAddress, nil},
	ops.ResolveContainingProcedure: {tables, resolveContainingProcedure, []string{functionSources}},
	ops.Xrefs:                      {references, xrefs, []string{referenceSources}},
	ops.ProcedureAssembly:          {code, aboutBody(procedureAssembly), []string{assemblyText}},
	ops.ReadFunctionInstructions:   {code, aboutBody(readFunctionInstructions), []string{assemblyText}},
	ops.ProcedureInfo:              {code, aboutBody(procedureInfo), []string{noTypes}},
	ops.ProcedureCallers:           {code, aboutBody(procedureCallers), []string{knownCallsOnly}},
	ops.ProcedureCallees:           {code, aboutBody(procedureCallees), []string{knownCallsOnly}},
	ops.ProcedureReferences:        {code, aboutBody(procedureReferences), []string{referenceSources}},
	ops.AnalyzeFunction:            {tables, aboutBody(analyzeFunction), dossierLimitations},
	ops.InspectInstruction:         {code, inspectInstruction, []string{assemblyText, referenceSources}},
	ops.ResolveCallTargets:         {code, resolveCallTargets, []string{knownCallsOnly}},
}

// question is one request on its way to an answer.
type question struct {
	*analysis
	ctx        context.Context
	operation  string
	parameters canon.Value

	image   *objfile.Image
	program *program.Program // nil if the operation needs only the headers

	identities map[*program.Function]*result.Identity

	// repeated counts the bytes that the answer will repeat: an edge spells out both its functions.
	repeated int

	// wrapped is set by the operations whose raw result holds the notes and the coverage.
	wrapped  bool
	notes    []string
	coverage *result.Coverage
}

func (q *question) prepare(needs depth) (err error) {
	if q.image, err = q.openImage(); err != nil || needs == headers {
		return err
	}
	if q.image.NoCode != "" && (needs == code || needs == references && q.image.Scannable == 0) {
		return fault.Unsupported(ID, q.operation, q.image.NoCode).Remedy(getGhidra)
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
