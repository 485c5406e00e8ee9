package builtin

import (
	"github.com/rea-conform/rea/core/ops"
)

// depth says how far into the file an operation reads.
type depth uint8

const (
	toHeaders depth = iota
	toTables
	toReferences
	toCode
)

type handler struct {
	needs       depth
	answer      func(*question) (any, error)
	limitations []string
}

var handlers = map[string]handler{
	ops.ListDocuments:              {toHeaders, listDocuments, nil},
	ops.ListSegments:               {toHeaders, listSegments, nil},
	ops.ReadBytes:                  {toHeaders, readBytes, []string{noFixups}},
	ops.AddressToFileOffset:        {toHeaders, addressToFileOffset, nil},
	ops.SearchBytes:                {toTables, searchBytes, []string{noFixups}},
	ops.InspectLoadImage:           {toTables, inspectLoadImage, []string{noFixups}},
	ops.ReadInventorySummary:       {toTables, readInventorySummary, []string{functionSources, stringScan}},
	ops.ListProcedures:             {toTables, listProcedures, []string{functionSources}},
	ops.SearchProcedures:           {toTables, searchProcedures, []string{searchedNames, functionSources, regexSyntax}},
	ops.ListStrings:                {toTables, listStrings, []string{stringScan}},
	ops.SearchStrings:              {toTables, searchStrings, []string{stringScan, regexSyntax}},
	ops.ListNames:                  {toTables, listNames, []string{nameSources}},
	ops.AddressName:                {toTables, addressName, []string{nameSources}},
	ops.ProcedureAddress:           {toTables, procedureAddress, nil},
	ops.ResolveContainingProcedure: {toTables, resolveContainingProcedure, []string{functionSources}},
	ops.Xrefs:                      {toReferences, xrefs, []string{referenceSources}},
	ops.FindUses:                   {toReferences, findUses, []string{referenceSources, tableReach}},
	ops.ListImports:                {toTables, listImports, []string{importSources, knownCallsOnly}},
	ops.ListExports:                {toTables, listExports, []string{exportSources, knownCallsOnly}},
	ops.ProcedureAssembly:          {toCode, aboutBody(procedureAssembly), []string{assemblyText}},
	ops.ReadFunctionInstructions:   {toCode, aboutBody(readFunctionInstructions), []string{assemblyText}},
	ops.ProcedureInfo:              {toCode, aboutBody(procedureInfo), []string{noTypes}},
	ops.ProcedureCallers:           {toCode, aboutBody(procedureCallers), []string{callerSources}},
	ops.ProcedureCallees:           {toCode, aboutBody(procedureCallees), []string{knownCallsOnly}},
	ops.ProcedureReferences:        {toCode, aboutBody(procedureReferences), []string{referenceSources}},
	ops.AnalyzeFunction:            {toTables, aboutBody(analyzeFunction), dossierLimitations},
	ops.InspectInstruction:         {toCode, inspectInstruction, []string{assemblyText, referenceSources}},
	ops.ResolveCallTargets:         {toCode, resolveCallTargets, []string{knownCallsOnly}},
}
