package render

import (
	"fmt"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/internal/interfaces/view"
)

// answer is a record on its way onto a page.
type answer struct {
	*Page
	record *evidence.Record
	named  view.Names
}

// form writes a result, and reports false if it does not have the expected shape.
type form func(a answer, v canon.Value) bool

func as[T any](write func(answer, T)) form {
	return func(a answer, v canon.Value) bool {
		var typed T
		if v.Decode(&typed) != nil {
			return false
		}
		write(a, typed)
		return true
	}
}

func formOf(operation string) form {
	return map[string]form{
		ops.BinaryOverview:       as(answer.overview),
		ops.ReadInventorySummary: as(answer.inventory),
		ops.ListSegments:         as(answer.segments),
		ops.ListProcedures:       as(answer.procedures),
		ops.ListStrings:          as(answer.strings),
		ops.SearchStrings:        as(answer.strings),
		ops.SearchProcedures:     as(answer.procedures),
		ops.SearchPseudocode:     as(answer.codeMatches),
		ops.ListNames:            as(answer.names),
		ops.ListImports:          as(answer.linkage),
		ops.ListExports:          as(answer.linkage),
		ops.ListDocuments:        as(answer.documents),
		ops.SetAddressName:       as(answer.renamed),
		ops.SetAddressesNames:    as(answer.renamedSeveral),
		ops.ReadBytes:            as(answer.bytes),
		ops.SearchBytes:          as(answer.byteMatches),
		ops.AddressToFileOffset:  as(answer.fileOffset),
		ops.InspectLoadImage:     as(answer.loadImage),
		ops.InspectDataType:      as(answer.dataType),
		ops.AnalyzeFunction:      as(answer.dossier),
		ops.AnnotateFunction:     as(answer.annotation),
		ops.AnnotateVariable:     as(answer.edit),
		ops.AnnotateAddress:      as(answer.edit),
		ops.DefineDataTypes:      as(answer.definition),
		ops.ListDataTypes:        as(answer.dataTypes),
		ops.ListVariables:        as(answer.variables),
		ops.ProcedurePseudoCode:  as(answer.decompiled),
		ops.BatchDecompile:       as(answer.batch),
		ops.ProcedureAssembly: as(func(a answer, lines string) {
			a.assembly(strings.FieldsFunc(lines, func(r rune) bool { return r == '\n' }))
		}),
		ops.ReadFunctionInstructions:   as(answer.instructions),
		ops.ProcedureInfo:              as(answer.info),
		ops.InspectAPI:                 as(answer.api),
		ops.ResolveContainingProcedure: as(answer.containment),
		ops.InspectInstruction:         as(answer.instruction),
		ops.ResolveCallTargets:         as(answer.callTargets),
		ops.ProcedureReferences:        as(answer.references),
		ops.ProcedureCallers:           as(answer.addresses),
		ops.ProcedureCallees:           as(answer.addresses),
		ops.Xrefs:                      as(answer.addresses),
		ops.FindUses:                   as(answer.uses),
		ops.FindXrefsToName:            as(answer.nameXrefs),
		ops.TraceFeature:               as(answer.trace),
		ops.GetCallGraph:               as(answer.callTree),
		ops.TraceCallPath:              as(answer.callPath),
	}[operation]
}

// Answer writes a record's result, the notes that are particular to it, and its id.
func (p *Page) Answer(reply *view.Page) {
	r := reply.Record
	if write := formOf(r.Operation); write == nil || !write(answer{p, r, reply.Names}, reply.Result) {
		p.Value(reply.Result)
	}
	p.nextPage(reply)
	p.footer(reply)
}

func (p *Page) nextPage(reply *view.Page) {
	if reply.NextOffset != nil {
		p.line(aside(fmt.Sprintf("%d rows in all; go on with --offset %d", *reply.Total, *reply.NextOffset)))
	}
}

func (p *Page) footer(reply *view.Page) {
	r := reply.Record
	p.gap()
	for _, note := range reply.Notes() {
		p.line(span{yellow, note})
	}
	maker := r.Provider.Name + " " + r.Provider.Version
	if upstream := reply.Upstream(); upstream.ID != "" {
		maker = "composed from " + upstream.Name + " " + upstream.Version
	}
	p.line(aside(fmt.Sprintf("%s  (%s)", r.ID, maker)))
}
