package replay

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/batch"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// Record returns a provider that answers as p does, and adds each exchange to
// the transcript at path. Exchanges are saved in the background, and at the
// latest by the analysis's Close, which reports what could not be saved.
func Record(p session.Provider, path string) session.Provider { return recorder{p, path} }

type recorder struct {
	session.Provider
	path string
}

func (r recorder) Unwrap() session.Provider { return r.Provider }

func (r recorder) Bind(t target.Target) (session.Analysis, error) {
	if err := transcript.CheckWritable(r.path); err != nil {
		return nil, err
	}
	analysis, err := r.Provider.Bind(t)
	if err != nil {
		return nil, err
	}
	made := &recording{Analysis: analysis, path: r.path, target: t, header: HeaderOf(t, analysis)}
	made.saver.Save = made.save
	return made, nil
}

// HeaderOf returns the header under which to record an analysis of a target.
// A copy of a derived recording is derived too.
func HeaderOf(t target.Target, analysis session.Analysis) *transcript.Header {
	terms := analysis.Terms()
	h := &transcript.Header{Target: t.Identity, Facts: t.Facts, Profile: terms.Profile, Traits: terms.Traits}
	if !t.Absent() {
		h.Binary = t.Name()
	}
	if source, ok := session.As[*player](analysis); ok {
		h.Derived = source.recording.Derived
	}
	return h
}

// filed is an exchange with the profile of the annotations that it was made under.
type filed struct {
	*transcript.Exchange
	profile profile.Profile
}

// recording is an analysis whose exchanges are kept.
type recording struct {
	session.Analysis
	path     string
	target   target.Target
	header   *transcript.Header
	saver    batch.Saver[filed]
	conflict error // the first answer that contradicted the file

	mu    sync.Mutex
	state transcript.State
	// lost means that a failure left it unknown which edits the engine holds.
	lost    bool
	dropped int
	damage  error // of the first answer that was left out for it
}

func (r *recording) Unwrap() session.Analysis { return r.Analysis }

func (r *recording) Terms() session.Terms {
	terms := r.Analysis.Terms()
	terms.Build = "" // a stored answer would never reach the provider
	return terms
}

func (r *recording) Call(ctx context.Context, request session.Request) (session.Answer, error) {
	answer, err := r.Analysis.Call(ctx, request)
	r.keep(ctx, request, &transcript.Exchange{Answer: answer}, err)
	return answer, err
}

func (r *recording) Composed(ctx context.Context, request session.Request) (answer session.Answer, workflow profile.Profile, held bool, err error) {
	if composer, ok := session.As[session.Composer](r.Analysis); ok {
		if answer, workflow, held, err = composer.Composed(ctx, request); held {
			r.keep(ctx, request, &transcript.Exchange{Answer: answer, Workflow: &workflow}, err)
		}
	}
	return answer, workflow, held, err
}

func (r *recording) keep(ctx context.Context, request session.Request, e *transcript.Exchange, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	mutates := r.header.Traits.Mutates(request.Operation)
	switch {
	case fault.Is(err, fault.CapabilityUnavailable): // refused, so nothing happened
		return
	case err != nil && (ctx.Err() != nil || !evidence.Repeatable(err)):
		r.lost = r.lost || mutates || r.state != transcript.Unedited
		return
	case e.Damaged():
		r.lost, r.damage = r.lost || mutates, cmp.Or(r.damage, e.Damage())
		return
	case r.lost:
		r.dropped++
		return
	case err != nil:
		e = &transcript.Exchange{Err: r.target.Portable(err)}
	}
	e.Question = transcript.Question{State: r.state, Operation: request.Operation, Parameters: request.Parameters}
	if mutates {
		r.state = e.Next()
	}
	r.saver.Add(filed{e, request.Annotations.Profile(r.header.Profile)})
}

func (r *recording) save(exchanges []filed) error {
	return transcript.Update(r.path, func(set *transcript.Set) error {
		header, outcome := *r.header, transcript.ErrUnchanged
		for _, e := range exchanges {
			header.Profile = e.profile
			section := set.Section(&header)
			section.Traits, section.Assumed = header.Traits, false
			section.Derived = cmp.Or(section.Derived, header.Derived)
			if section.Find(e.Question) == nil {
				outcome = nil
			}
			// The file keeps its own answer, and gains the others.
			r.conflict = cmp.Or(r.conflict, section.Add(e.Exchange))
		}
		return outcome
	})
}

func (r *recording) Close() error {
	// Saving comes first: stopping an engine can outlast a supervisor's patience.
	err := r.saver.Close()
	err = cmp.Or(err, r.conflict)
	if err == nil && r.damage != nil {
		err = fault.New(fault.ExecutionFailure, "Not every answer is in %s. %w", r.path, r.damage).Remedy("%s", fault.From(r.damage).Remediation.Action)
	}
	if err == nil && r.dropped > 0 {
		err = fault.New(fault.ExecutionFailure, "The last %d of the answers are not in %s: a failure left it unknown which edits they came after.", r.dropped, r.path).
			Remedy("Open the target again, and repeat the edits and those questions.")
	}
	return errors.Join(err, r.Analysis.Close())
}
