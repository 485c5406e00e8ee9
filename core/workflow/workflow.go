package workflow

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
)

// Provider is the maker of every composed answer.
var Provider = profile.Provider{ID: "rea-workflow", Name: "REA composed investigation workflow", Version: "1"}

// DerivedNote is the first limitation of every composed answer.
const DerivedNote = "rea composed this answer from the provider's answers to other operations."

// Upstream is the provider whose answers are composed.
type Upstream struct {
	Profile profile.Profile
	Traits  ops.Traits
	// Call puts one question, whose parameters are normalized. It is called concurrently.
	Call func(ctx context.Context, operation string, parameters canon.Value) (evidence.Answer, error)
	// Part, if set, stands in for Ask for each question that an answer is made from, so that a cache can answer it.
	Part func(ctx context.Context, op ops.Operation, parameters canon.Value) (evidence.Answer, error)
}

// Outcome is a composed answer.
type Outcome struct {
	Answer  evidence.Answer
	Profile profile.Profile
}

// Profile returns the profile of a composed operation over a provider's profile.
func Profile(op ops.Operation, upstream profile.Profile) profile.Profile {
	return profile.New(Provider, struct {
		Upstream          profile.Profile `json:"upstream_analysis_profile"`
		SourceLimitations string          `json:"source_limitations"`
		Revision          int             `json:"workflow_revision"`
	}{upstream, "provider-operation-caveats-v1", op.Revision})
}

var handlers = map[string]func(context.Context, *run, canon.Value) (any, error){
	ops.BinaryOverview:   overview,
	ops.BatchDecompile:   batchDecompile,
	ops.GetCallGraph:     callGraph,
	ops.TraceCallPath:    callPath,
	ops.FindXrefsToName:  xrefsToName,
	ops.TraceFeature:     traceFeature,
	ops.SearchPseudocode: searchPseudocode,
	ops.InspectAPI:       inspectAPI,
}

// Run answers a composed operation, whose parameters are normalized.
func Run(ctx context.Context, op ops.Operation, parameters canon.Value, upstream Upstream) (Outcome, error) {
	r := newRun(upstream)
	composed, err := handlers[op.Name](ctx, r, parameters)
	if err != nil {
		return Outcome{}, err
	}
	limitations := []string{DerivedNote}
	for n := range r.notes {
		if p := upstream.Profile.Provider; !evidence.IsDamage(n.text) {
			n.text = fmt.Sprintf("%s (%s %s) %s: %s", p.Name, p.ID, p.Version, n.operation, n.text)
		}
		limitations = append(limitations, n.text)
	}
	slices.Sort(limitations[1:])
	limitations = slices.Compact(limitations)
	value, err := canon.Marshal(composed)
	return Outcome{evidence.Answer{Result: value, Limitations: limitations}, Profile(op, upstream.Profile)}, err
}

// run is one composition in progress.
type run struct {
	Upstream

	mu    sync.Mutex
	notes map[note]bool
}

func newRun(upstream Upstream) *run {
	if upstream.Part == nil {
		upstream.Part = upstream.Ask
	}
	return &run{Upstream: upstream, notes: map[note]bool{}}
}

type note struct{ operation, text string }

// ask decodes the provider's result into a Go value, and keeps its limitations.
func (r *run) ask(ctx context.Context, operation string, parameters canon.Object, into any) (evidence.Answer, error) {
	op, _ := ops.Find(operation)
	normalized, err := op.Normalize(canon.Join(parameters))
	if err != nil {
		return evidence.Answer{}, err
	}
	answer, err := r.Part(ctx, op, normalized)
	if err != nil {
		return answer, err
	}
	r.keepNotes(operation, answer.Limitations...)
	if err := answer.Result.Decode(into); err != nil {
		return answer, fault.New(fault.UnreadableOutput, "The provider's answer to %s has an unexpected shape: %w", operation, err).Remedy("Report it to the provider's author.")
	}
	return answer, nil
}

func (r *run) keepNotes(operation string, limitations ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, text := range limitations {
		r.notes[note{operation, text}] = true
	}
}

func with(name, value string) canon.Object { return canon.Object{name: canon.Quote(value)} }

// embed returns the error as part of the answer if it concerns one item alone.
// Any other error ends the composition: the next item would meet it too.
func embed(err error) (*fault.Error, error) {
	if fault.Is(err, fault.InvalidRequest) && evidence.Repeatable(err) {
		return fault.From(err), nil
	}
	return nil, err
}

// each maps the items side by side, and keeps their order.
func each[In, Out any](ctx context.Context, items []In, do func(context.Context, In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(items))
	return results, parallel.Calls(ctx, len(items), func(ctx context.Context, i int) (err error) {
		results[i], err = do(ctx, items[i])
		return err
	})
}
