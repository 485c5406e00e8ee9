package baseline

import (
	"context"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// Composed operations are not swept: they are built from these, and a replay builds them again.
var (
	binaryQuestions = []template{
		{ops.ListStrings, `{}`}, {ops.ListNames, `{}`}, {ops.ListSegments, `{}`}, {ops.ListDocuments, `{}`},
		{ops.ListImports, `{}`}, {ops.ListExports, `{}`},
		{ops.ReadInventorySummary, `{}`}, {ops.InspectLoadImage, `{}`},
		{ops.SearchStrings, `{"pattern":"e"}`}, {ops.SearchProcedures, `{"pattern":"e"}`},
		{ops.SearchBytes, `{"limit":16,"pattern":"01 ?? 00"}`}, {ops.InspectDataType, `{"type":"/byte"}`},
	}
	// Each of these is completed with the function's entry address.
	functionQuestions = []template{
		{ops.AnalyzeFunction, `{}`}, {ops.ProcedurePseudoCode, `{}`}, {ops.ProcedureInfo, `{}`}, {ops.ProcedureAssembly, `{}`},
		{ops.ReadFunctionInstructions, `{}`}, {ops.ProcedureCallers, `{}`}, {ops.ProcedureCallees, `{}`}, outgoingReferences,
		{ops.ProcedureReferences, `{"direction":"incoming"}`}, {ops.ProcedureAddress, `{}`}, {ops.ResolveContainingProcedure, `{}`},
		{ops.AddressName, `{}`}, {ops.Xrefs, `{}`}, {ops.InspectInstruction, `{}`}, {ops.ReadBytes, `{"length":16}`}, {ops.AddressToFileOffset, `{}`},
	}
	outgoingReferences = template{ops.ProcedureReferences, `{}`}
	callTargets        = template{ops.ResolveCallTargets, `{}`}
)

type template struct{ operation, parameters string }

// at returns the question, about an address unless that is empty.
func (t template) at(address string) transcript.Question {
	op, _ := ops.Find(t.operation)
	parameters := canon.Value(t.parameters)
	if _, named := op.Param("procedure"); named {
		parameters = parameters.With("procedure", canon.Quote(address))
	} else if address != "" {
		parameters = parameters.With("address", canon.Quote(address))
	}
	if normalized, err := op.Normalize(parameters); err == nil { // otherwise asking gives that error
		parameters = normalized
	}
	return transcript.Question{Operation: t.operation, Parameters: parameters}
}

func (v *interview) sweepBinary(ctx context.Context) error {
	return each(ctx, v, "inventory", binaryQuestions, func(ctx context.Context, t template) error {
		_, err := v.ask(ctx, t.at(""))
		return err
	})
}

func (v *interview) sweepFunctions(ctx context.Context, functions []result.Row) error {
	return each(ctx, v, "function", functions, func(ctx context.Context, function result.Row) error {
		site := ""
		for _, t := range functionQuestions {
			e, err := v.ask(ctx, t.at(function.Address))
			if err != nil {
				return err
			}
			if t == outgoingReferences && e != nil {
				site = firstCall(e.exchange().Result)
			}
		}
		if site == "" {
			return nil
		}
		_, err := v.ask(ctx, callTargets.at(site))
		return err
	})
}

func firstCall(references canon.Value) (address string) {
	for _, edge := range references.Get("references").Elements() {
		if edge.Get("kind", "call").String() == "true" {
			return edge.Get("source_address").Text()
		}
	}
	return ""
}
