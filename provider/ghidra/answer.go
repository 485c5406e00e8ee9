package ghidra

import (
	"context"
	"errors"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
)

// engine answers questions about one analysed program.
type engine interface {
	ask(ctx context.Context, operation string, parameters canon.Value) (canon.Value, error)
}

// answer asks the engine one question, and makes its reply an answer.
func answer(ctx context.Context, e engine, t target.Target, p profile.Profile, req session.Request) (session.Answer, error) {
	if req.Parameters == nil {
		req.Parameters = canon.Value("{}")
	}
	a, err := observe(ctx, e, t, p, req)
	if refused, ok := errors.AsType[*refusal](err); ok {
		if again, ok := refused.respelled(req); ok {
			a, err = observe(ctx, e, t, p, again)
		}
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
		err = refused.explain(req.Operation)
	}
	if err != nil {
		return session.Answer{}, err
	}
	a.Limitations = slices.Concat(generalLimitations, operationLimitations[req.Operation], a.Limitations)
	return a, nil
}

// observe returns an answer whose limitations are its own notes alone.
func observe(ctx context.Context, e engine, t target.Target, p profile.Profile, req session.Request) (session.Answer, error) {
	if req.Operation == ops.SearchBytes {
		return searchBytes(ctx, e, lookup.ByteSearch{TargetSHA256: t.SHA256, ProfileDigest: p.Digest, Parameters: req.Parameters})
	}
	reply, err := e.ask(ctx, req.Operation, req.Parameters)
	if err != nil {
		return session.Answer{}, err
	}
	switch req.Operation {
	case ops.AnalyzeFunction:
		return unwrap(reply, completeDossier)
	case ops.ReadFunctionInstructions:
		return unwrap(reply, func(value canon.Value) (canon.Value, error) {
			return value.With("limitations", canon.MustMarshal([]string{listingText})), nil
		})
	case ops.ProcedureAssembly, ops.ProcedurePseudoCode, ops.ProcedureInfo, ops.ProcedureCallers, ops.ProcedureCallees, ops.ProcedureReferences:
		return unwrap(reply, func(value canon.Value) (canon.Value, error) { return value, nil })
	case ops.InspectLoadImage:
		image, err := loadImage(reply, t, p)
		return session.Answer{Result: image, Raw: reply}, err
	case ops.InspectInstruction:
		reply, err = complete(reply, func(v *result.Instruction) { v.Limitations = instructionLimitations })
	case ops.ResolveCallTargets:
		reply, err = complete(reply, func(v *result.CallTargets) { v.Limitations = []string{resolvedCallsOnly} })
	case ops.InspectDataType:
		reply, err = complete(reply, func(v *result.DataType) { v.Limitations = dataTypeLimitations })
	case ops.AnnotateFunction:
		var dossier canon.Value
		dossier, err = completeDossier(reply.Get("dossier"))
		reply = reply.With("dossier", dossier)
	}
	return session.Answer{Result: reply, Raw: reply}, err
}

// complete passes a reply through its Go type, which supplies the empty members that the bridge leaves out.
func complete[T any](reply canon.Value, finish func(*T)) (canon.Value, error) {
	var v T
	if err := decodeReply(reply, &v); err != nil {
		return nil, err
	}
	finish(&v)
	return canon.Marshal(v)
}

func decodeReply(reply canon.Value, into any) error {
	if err := reply.Decode(into); err != nil {
		return fault.New(fault.UnreadableOutput, "The Ghidra bridge gave a reply of the wrong shape: %w", err).
			Remedy("Run `rea cache clean`, then try again.")
	}
	return nil
}

// unwrap splits a reply that carries notes beside its value.
func unwrap(reply canon.Value, finish func(canon.Value) (canon.Value, error)) (session.Answer, error) {
	// The value can be large, so it is never decoded.
	var wrapper result.Wrapped[*struct{}]
	if err := decodeReply(reply.With("value", nil), &wrapper); err != nil {
		return session.Answer{}, err
	}
	value, err := finish(reply.Get("value"))
	if err != nil {
		return session.Answer{}, err
	}
	a := session.Answer{Result: value, Limitations: asNotes(wrapper.Limitations)}
	wrapper.Limitations = a.Limitations
	if coverage := wrapper.Coverage; coverage != nil {
		coverage.Status = result.CoverageComplete
		if len(coverage.LimitedDirections) > 0 {
			coverage.Status = result.CoveragePartial
		}
		coverage.Limitations, coverage.Diagnostics = asNotes(coverage.Limitations), []string{resolvedCallsOnly}
		a.Coverage = canon.MustMarshal(coverage)
	}
	if s := wrapper.Selection; s != nil {
		a.Locations = canon.MustMarshal([]location{
			{Kind: "file-offset", Offset: &s.FileOffset},
			{Kind: "address", Address: s.MappedAddress},
			{Kind: "address", Address: s.ProcedureAddress},
		})
	}
	a.Raw = canon.MustMarshal(wrapper).With("value", value)
	return a, nil
}

type location struct {
	Kind    string `json:"kind"`
	Offset  *int64 `json:"offset,omitzero"`
	Address string `json:"address,omitzero"`
}

// asNotes marks sentences as observations about one answer.
func asNotes(sentences []string) []string {
	notes := make([]string, len(sentences))
	for i, sentence := range sentences {
		notes[i] = result.NotePrefix + sentence
	}
	return notes
}

func completeDossier(dossier canon.Value) (canon.Value, error) {
	var observed []string
	if err := decodeReply(dossier.Get("limitations"), &observed); err != nil {
		return nil, err
	}
	api, err := complete(dossier.Get("native_api"), func(api *result.NativeAPI) {
		if api.Boundary == nil {
			api.ResidualUnknowns = unknownWithoutDecompiler
			return
		}
		api.Limitations = boundaryLimitations
		for i := range api.JumpTables {
			api.JumpTables[i].Limitations = jumpTableLimitations
		}
	})
	if err != nil {
		return nil, err
	}
	return dossier.
		With("native_api", api).
		With("native_value_flow", dossier.Get("native_value_flow").With("limitations", canon.MustMarshal(valueFlowLimitations))).
		With("limitations", canon.MustMarshal(slices.Concat(dossierLimitations, asNotes(observed)))), nil
}
