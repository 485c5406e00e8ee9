package quick

import (
	"context"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/provider/builtin"
	"github.com/rea-conform/rea/provider/ghidra"
)

const noCode = "This function has no code in the file."

func pseudocode(ctx context.Context, a *analysis, p ops.PseudoCodeParams) (session.Answer, error) {
	procedure, err := a.reading.Procedure(ctx, ops.ProcedurePseudoCode, p.Procedure)
	if err != nil {
		return session.Answer{}, err
	}
	found, notes, err := a.decompile(ctx, ops.ProcedurePseudoCode, procedure)
	if err != nil {
		return session.Answer{}, err
	}
	return session.Answer{
		Result:      canon.MustMarshal(found.Pseudocode),
		Raw:         canon.MustMarshal(result.Wrapped[*string]{Value: found.Pseudocode, Limitations: notes, Selection: procedure.Selection}),
		Limitations: notes,
		Locations:   ghidra.Locations(procedure.Selection),
	}, nil
}

// decompile also returns the notes on the pseudocode. It starts no Ghidra for an import.
func (a *analysis) decompile(ctx context.Context, operation string, procedure builtin.Procedure) (found ghidra.Decompilation, notes []string, err error) {
	if procedure.Entry.Space != "" {
		return found, nil, nil
	}
	found, err = a.Decompile(ctx, operation, procedure.Entry.String(), operation == ops.AnalyzeFunction)
	if err != nil || found.Pseudocode == nil {
		return found, nil, err
	}
	if missed := procedure.Outside(found.Reached); len(missed) > 0 {
		notes = append(notes, result.NotePrefix+"The pseudocode lacks the code that starts at "+strings.Join(missed, ", ")+
			". No known branch leads there, as is usual for an exception handler. The assembly and the callees include it.")
	}
	for _, warning := range found.Warnings {
		notes = append(notes, result.NotePrefix+warning)
	}
	return found, notes, nil
}

// dossier is the built-in provider's, with the facets that it leaves out. A function that the decompiler rejects costs only those.
func dossier(ctx context.Context, a *analysis, p ops.FunctionParams) (session.Answer, error) {
	answer, err := a.reading.Answer(ctx, session.Request{Operation: ops.AnalyzeFunction, Parameters: canon.MustMarshal(p)})
	if err != nil {
		return session.Answer{}, err
	}
	procedure, err := a.reading.Procedure(ctx, ops.AnalyzeFunction, p.Procedure)
	if err != nil {
		return session.Answer{}, err
	}
	found, notes, err := a.decompile(ctx, ops.AnalyzeFunction, procedure)
	switch {
	case fault.Is(err, fault.ExecutionFailure) && evidence.Repeatable(err):
		reason := fault.From(err).Message
		answer.Result, notes = withoutPseudocode(answer.Result, reason), []string{result.NotePrefix + reason}
	case err != nil:
		return session.Answer{}, err
	case found.Pseudocode == nil:
		answer.Result = withoutPseudocode(answer.Result, noCode)
	default:
		answer.Result = withPseudocode(answer.Result, found)
	}
	answer.Limitations = slices.DeleteFunc(answer.Limitations, func(sentence string) bool { return sentence == builtin.NoTypes })
	answer.Result = answer.Result.With("limitations", canon.MustMarshal(slices.Concat([]string{notSource}, answer.Limitations, notes)))
	answer.Raw = answer.Raw.With("value", answer.Result)
	return answer, nil
}

// The dossier can be large, so it is never decoded.
func withPseudocode(dossier canon.Value, found ghidra.Decompilation) canon.Value {
	return withAvailability(dossier, result.Availability{Available: true}).
		With("procedure", dossier.Get("procedure").With("signature", found.Signature).With("locals", found.Locals)).
		With("pseudocode", canon.MustMarshal(found.Pseudocode)).
		With("native_api", found.NativeAPI).
		With("native_value_flow", found.ValueFlow)
}

func withoutPseudocode(dossier canon.Value, reason string) canon.Value {
	return withAvailability(dossier, result.Availability{Reason: reason}).
		With("native_api", dossier.Get("native_api").With("reason", canon.Quote(reason))).
		With("native_value_flow", dossier.Get("native_value_flow").With("reason", canon.Quote(reason)))
}

func withAvailability(dossier canon.Value, pseudocode result.Availability) canon.Value {
	return dossier.With("facet_availability", dossier.Get("facet_availability").With("pseudocode", canon.MustMarshal(pseudocode)))
}

func dataType(ctx context.Context, a *analysis, p ops.DataTypeParams) (found result.DataType, err error) {
	if p.Address != "" {
		address, err := a.reading.Address(ctx, ops.InspectDataType, p.Address)
		if err != nil {
			return found, err
		}
		p.Address = address.String()
	}
	found, err = a.DataType(ctx, p)
	found.Limitations = []string{guessedTypes}
	return found, err
}
