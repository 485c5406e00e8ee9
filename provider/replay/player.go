package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/provider/replay/internal/infer"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// player plays one recording, and behaves as an engine would: it starts when first needed, and keeps edits until it stops.
type player struct {
	recording *transcript.Recording
	others    []*transcript.Recording // of the same bytes; each set of annotations has its own
	faults    *faults
	log       callLog
	live      *understudy // nil unless a miss is to be asked

	mu      sync.Mutex
	state   transcript.State
	edits   []session.Request // that led to the state
	facts   *infer.Facts      // about factsOf, once a question has needed them
	factsOf transcript.State
	factsIn *transcript.Recording
	started bool
}

func (p *player) Terms() session.Terms {
	return session.Terms{Profile: annotations.Plain(p.recording.Profile), Traits: p.recording.Traits, AppliesAnnotations: true}
}

// recordingFor returns what was recorded under a request's annotations, which may be nothing.
func (p *player) recordingFor(request session.Request) *transcript.Recording {
	wanted := p.recording.Header
	wanted.Profile = request.Annotations.Profile(p.Terms().Profile)
	for _, recording := range p.others {
		if recording.Target == wanted.Target && recording.Profile.Digest == wanted.Profile.Digest {
			return recording
		}
	}
	return &transcript.Recording{Header: wanted}
}

func (p *player) question(request session.Request) transcript.Question {
	p.mu.Lock()
	defer p.mu.Unlock()
	return transcript.Question{State: p.state, Operation: request.Operation, Parameters: request.Parameters}
}

func (p *player) Call(ctx context.Context, request session.Request) (session.Answer, error) {
	injected := p.enter(ctx, request.Operation, "call "+request.Operation+" "+request.Parameters.String())
	if injected.err != nil {
		return session.Answer{}, injected.err
	}
	recording, q := p.recordingFor(request), p.question(request)
	e, err := p.find(recording, q)
	switch {
	case err != nil:
		return session.Answer{}, err
	case e == nil && p.live == nil:
		return session.Answer{}, p.miss(recording, q)
	}
	var answer session.Answer
	mutates := p.recording.Traits.Mutates(q.Operation)
	switch {
	case e == nil:
		p.mu.Lock()
		edits := p.edits
		p.mu.Unlock()
		var settled bool
		if answer, settled, err = p.live.ask(ctx, edits, request, mutates); !settled {
			return session.Answer{}, err
		}
	case e.Err != nil:
		recorded := *e.Err // the caller may amend it
		err = &recorded
	default:
		answer = e.Answer
	}
	if mutates {
		p.mu.Lock()
		p.state, p.edits = q.Next(), append(p.edits, request)
		p.mu.Unlock()
	}
	if err = cmp.Or(injected.afterwards, err); err != nil {
		return session.Answer{}, err
	}
	if injected.damages {
		answer.Limitations = append(slices.Clip(answer.Limitations), evidence.DamagePrefix+"an injected fault damaged it.")
	}
	return answer, nil
}

// factsAbout returns nil if nothing may be inferred for a question.
func (p *player) factsAbout(recording *transcript.Recording, q transcript.Question) *infer.Facts {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.facts == nil || p.factsOf != q.State || p.factsIn != recording {
		p.facts, p.factsOf, p.factsIn = infer.About(recording, q.State), q.State, recording
	}
	return p.facts
}

// find returns the answer that the recording holds or decides, or nil.
func (p *player) find(recording *transcript.Recording, q transcript.Question) (*transcript.Exchange, error) {
	e, err := recording.Find(q)
	if e != nil || err != nil {
		return e, err
	}
	facts := p.factsAbout(recording, q)
	if facts == nil {
		return nil, nil
	}
	answer, err := facts.Answer(q.Operation, q.Parameters)
	if answer == nil {
		return nil, err
	}
	return &transcript.Exchange{Question: q, Answer: *answer}, nil
}

func (p *player) miss(recording *transcript.Recording, q transcript.Question) error {
	miss := recording.Miss(q)
	if facts := p.factsAbout(recording, q); facts != nil {
		name, nearest := facts.Unlisted(q.Parameters)
		if name != "" {
			miss.Message += fmt.Sprintf(" The recorded lists have no function named %.200q.", name)
		}
		if len(nearest) > 0 {
			miss.Message += fmt.Sprintf(" They have %.200q.", nearest[0])
		}
	}
	if recording != p.recording {
		miss.Message += " An answer is played only under the annotations that it was recorded with."
	}
	return miss
}

func (p *player) Composed(ctx context.Context, request session.Request) (answer session.Answer, workflow profile.Profile, held bool, err error) {
	e, err := p.recordingFor(request).Find(p.question(request))
	if e == nil || e.Workflow == nil && e.Err == nil {
		return answer, workflow, false, err
	}
	if answer, err = p.Call(ctx, request); err == nil {
		workflow = *e.Workflow
	}
	return answer, workflow, true, err
}

func (p *player) Admit(ctx context.Context) error {
	injected := p.enter(ctx, admit, admit)
	return cmp.Or(injected.err, injected.afterwards)
}

// enter logs an event and applies its fault.
func (p *player) enter(ctx context.Context, subject, event string) effect {
	if err := ctx.Err(); err != nil {
		return effect{err: err}
	}
	starts, err := p.note(event)
	if err != nil {
		return effect{err: err}
	}
	if starts {
		session.Progress(ctx, "replay", "reading the recording")
	}
	result := p.faults.next(subject).apply(ctx, event)
	if result.stopsEngine {
		p.mu.Lock()
		p.state, p.edits, p.started = transcript.Unedited, nil, false
		p.mu.Unlock()
		if p.live != nil {
			p.live.adrift.Store(true)
		}
	}
	return result
}

func (p *player) note(event string) (starts bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if starts = !p.started; starts {
		p.started, event = true, "start\n"+event
	}
	return starts, p.log.add(event)
}

// State counts a started player as one mebibyte, so that a test can set a budget in engines.
func (p *player) State() session.EngineState {
	if engine, bound := p.live.engine(); bound {
		return engine.State()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.started {
		return session.EngineState{Activity: session.Stopped}
	}
	return session.EngineState{Activity: session.Ready, Bytes: 1 << 20}
}

func (p *player) Stop() error { return p.Close() }

func (p *player) Close() (unsaved error) {
	if p.live != nil {
		unsaved = p.live.close()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.started {
		return unsaved
	}
	p.state, p.edits, p.started = transcript.Unedited, nil, false
	return cmp.Or(unsaved, p.log.add("close"))
}
