package builtin

import (
	"github.com/rea-conform/rea/core/ops"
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
