package ghidra

import (
	"context"
	"errors"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/serve"
)

// engine answers questions about one analysed program.
type engine interface {
	ask(ctx context.Context, operation string, parameters canon.Value) (canon.Value, error)
}

// question is a request on its way to an engine.
type question struct {
	session.Request
	engine  engine
	edits   *serve.Edits
	target  target.Target
	profile profile.Profile
}

// answer has the question's handler ask the engine, and words a refusal.
func (q question) answer(ctx context.Context) (session.Answer, error) {
	return q.answerFrom(ctx, handlers)
}

func (q question) answerFrom(ctx context.Context, handlers serve.Handlers[question]) (session.Answer, error) {
	if q.Parameters == nil {
		q.Parameters = canon.Value("{}")
	}
	a, err := handlers.Call(ctx, ID, q, q.Request)
	if refused, ok := errors.AsType[*refusal](err); ok {
		if q.Request, ok = refused.respelled(q.Request); ok {
			a, err = handlers.Call(ctx, ID, q, q.Request)
		}
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
		err = refused.explain(q.Operation)
	}
	if err != nil {
		return session.Answer{}, err
	}
	a.Limitations = slices.Concat(generalLimitations, a.Limitations)
	return a, nil
}

func (q question) ask(ctx context.Context, parameters canon.Value) (canon.Value, error) {
	return askUnder(ctx, q.engine, q.Annotations, q.Operation, parameters)
}

func (q question) edit(ctx context.Context) (session.Answer, error) {
	return q.edits.Make(ctx, q.Request, func(ctx context.Context, read session.Request) (session.Answer, error) {
		return question{read, q.engine, nil, q.target, q.profile}.answerFrom(ctx, reads)
	})
}

// A reader makes an answer of the bridge's reply. Its limitations are the notes on that answer alone.
type reader func(q question, reply canon.Value) (session.Answer, error)

// asIs reads a reply that is the result.
func asIs(_ question, reply canon.Value) (session.Answer, error) {
	return session.Answer{Result: reply, Raw: reply}, nil
}

// completed reads a reply to which Go adds some members.
func completed[T any](finish func(*T)) reader {
	return func(_ question, reply canon.Value) (session.Answer, error) {
		value, err := complete(reply, finish)
		return session.Answer{Result: value, Raw: value}, err
	}
}

// withNotes reads a reply that carries notes beside the result.
func withNotes(_ question, reply canon.Value) (session.Answer, error) {
	return unwrap(reply, func(value canon.Value) (canon.Value, error) { return value, nil })
}

func readInstructions(_ question, reply canon.Value) (session.Answer, error) {
	return unwrap(reply, func(value canon.Value) (canon.Value, error) {
		return value.With("limitations", canon.MustMarshal([]string{listingText})), nil
	})
}

func readDossier(_ question, reply canon.Value) (session.Answer, error) {
	return unwrap(reply, completeDossier)
}

func readLoadImage(q question, reply canon.Value) (session.Answer, error) {
	image, err := loadImage(reply, q.target, q.profile)
	return session.Answer{Result: image, Raw: reply}, err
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
	a.Raw, a.Locations = canon.MustMarshal(wrapper).With("value", value), Locations(wrapper.Selection)
	return a, nil
}

// Locations returns the places of an answer about a function that a file offset selected, and otherwise nil.
func Locations(s *result.Selection) canon.Value {
	if s == nil {
		return nil
	}
	return canon.MustMarshal([]location{
		{Kind: "file-offset", Offset: &s.FileOffset},
		{Kind: "address", Address: s.MappedAddress},
		{Kind: "address", Address: s.ProcedureAddress},
	})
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
	api, flow, err := completeFacets(dossier.Get("native_api"), dossier.Get("native_value_flow"))
	if err != nil {
		return nil, err
	}
	return dossier.
		With("native_api", api).
		With("native_value_flow", flow).
		With("limitations", canon.MustMarshal(slices.Concat(dossierLimitations, asNotes(observed)))), nil
}

// completeFacets adds the fixed prose to the two facets that describe the decompiler's work.
func completeFacets(nativeAPI, valueFlow canon.Value) (api, flow canon.Value, err error) {
	api, err = complete(nativeAPI, func(api *result.NativeAPI) {
		if api.Boundary == nil {
			api.ResidualUnknowns = unknownWithoutDecompiler
			return
		}
		api.Limitations = boundaryLimitations
		for i := range api.JumpTables {
			api.JumpTables[i].Limitations = jumpTableLimitations
		}
	})
	return api, valueFlow.With("limitations", canon.MustMarshal(valueFlowLimitations)), err
}
