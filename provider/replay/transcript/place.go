package transcript

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/target"
)

// finish gives the answers of the runs, which only now are all in order.
func (s *sources) finish() error {
	for _, run := range s.runs {
		for _, step := range run.Steps {
			if err := s.identify(step); err != nil {
				return err
			}
		}
	}
	for _, run := range s.runs {
		for _, span := range analyses(run.Steps) {
			if err := s.place(span); err != nil {
				return err
			}
		}
	}
	return nil
}

// identify notes the target and the answer that a reply itself states.
func (s *sources) identify(step *Step) (err error) {
	switch {
	case step.Reply.Record != nil:
		step.Entry, err = s.entryOf(step.Reply.Record, step.Origin)
		if step.Header != nil {
			step.Target = step.Header.Target
		}
	case step.Tool == OpenTool && step.Reply.Value != nil:
		_ = step.Reply.Value.Get("result").Decode(&step.Target) // a reply of another shape names no target
	}
	return err
}

// analyses splits a run into the steps of each analysis. A server that gives handles keeps several open.
func analyses(steps []*Step) (all [][]*Step) {
	if !slices.ContainsFunc(steps, func(step *Step) bool { return step.OpenedHandle() != "" }) {
		return spans(steps)
	}
	var open []string // the last is the default
	about := map[string][]*Step{}
	for _, step := range steps {
		handle := cmp.Or(step.OpenedHandle(), step.Arguments.Get(TargetArgument).Text())
		if handle == "" && len(open) > 0 {
			handle = open[len(open)-1]
		}
		step.Handle, about[handle] = handle, append(about[handle], step)
		if opens := step.OpenedHandle() != ""; opens || step.Tool == CloseTool && step.Reply.Value != nil {
			if open = slices.DeleteFunc(open, func(other string) bool { return other == handle }); opens {
				open = append(open, handle)
			}
		}
	}
	for _, handle := range slices.Sorted(maps.Keys(about)) {
		all = append(all, spans(about[handle])...)
	}
	return all
}

// spans splits the steps of one target at a time wherever a fresh analysis begins: after a close, and at another target or profile.
func spans(steps []*Step) (all [][]*Step) {
	var start int
	var open target.Identity
	var header *Header
	cut := func(end int) {
		all, start, open, header = append(all, steps[start:end]), end, target.Identity{}, nil
	}
	lastOpen := -1
	for i, step := range steps {
		if step.Tool == OpenTool && step.Reply.Value != nil {
			lastOpen = i
		}
		switch {
		case step.Target != (target.Identity{}) && step.Target != open:
			cut(i)
		case step.Header != nil && header != nil && step.Header != header && lastOpen > start:
			cut(lastOpen)
		case step.Header != nil && header != nil && step.Header != header:
			cut(i)
		}
		open, header = cmp.Or(step.Target, open), cmp.Or(step.Header, header)
		if step.Tool == CloseTool && step.Reply.Value != nil {
			cut(i + 1)
		}
	}
	return append(all, steps[start:])
}

// place follows the edits through the steps of one analysis, and gives each answer in its state.
func (s *sources) place(span []*Step) error {
	var open target.Identity
	var header *Header
	for _, step := range span {
		open, header = cmp.Or(open, step.Target), cmp.Or(header, step.Header)
	}
	header = cmp.Or(header, s.latest[open])
	state, adrift := Unedited, false
	for _, step := range span {
		step.Target, step.Header = open, header
		question, reached := step.question()
		if !reached {
			continue
		}
		edits := mutates(question.Operation)
		question.State = state
		// An edit that was not captured shows in the answers after it.
		adrift = adrift || step.Reply.Record != nil && step.Reply.Record.Edited() && state == Unedited && !edits
		step.Adrift = adrift
		switch {
		case adrift || header == nil:
			step.Exchange = nil
		case step.Exchange != nil:
			step.Exchange.State = state
		case step.Reply.Err != nil && answersQuestion(step.Reply.Err):
			step.Exchange = &Exchange{Question: question, Err: withoutRunDetails(step.Reply.Err), Origin: step.Origin}
		case step.Reply.Value == nil: // a failure of the moment, which may have cost the engine its edits
			adrift = edits || state != Unedited
		}
		if edits {
			state = question.Next()
		}
		if step.Exchange != nil {
			if err := s.give(step.Entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// question returns what the step asked, unless that never reached a provider.
func (step *Step) question() (q Question, reached bool) {
	if step.Exchange != nil {
		return step.Exchange.Question, true
	}
	op, known := ops.Find(step.Tool)
	if !known || step.Reply.Refusal != nil || step.Reply.Err != nil && step.Reply.Err.Code == fault.CapabilityUnavailable {
		return q, false
	}
	arguments := step.Arguments
	if handle := arguments.Get(TargetArgument); handle != nil {
		if !handle.IsString() && !handle.IsNull() {
			return q, false
		}
		arguments = arguments.With(TargetArgument, nil)
	}
	if document := arguments.Get("document"); document != nil && step.Header != nil && document.Text() != step.Target.Document() {
		return q, false
	}
	for _, shaping := range []string{"view", "offset", "limit"} {
		if _, own := op.Param(shaping); !own && arguments.Get(shaping) != nil {
			if step.Reply.Err != nil && step.Reply.Err.Details.Get("diagnostics") == nil {
				return q, false // the error may be about this argument
			}
			arguments = arguments.With(shaping, nil)
		}
	}
	parameters, err := op.Normalize(arguments)
	return Question{Operation: op.Name, Parameters: parameters}, err == nil
}

// answersQuestion is evidence.Repeatable for a captured error, whose cause is lost. There
// an execution failure may as well be a crash.
func answersQuestion(e *fault.Error) bool {
	return e.Code != fault.ExecutionFailure && evidence.Repeatable(e)
}

// withoutRunDetails drops the paths, process ids and logs that differ between two runs of one question.
func withoutRunDetails(e *fault.Error) *fault.Error {
	kept := *e
	if diagnostics := e.Details.Get("diagnostics"); diagnostics != nil {
		kept.Details = e.Details.With("diagnostics", canon.Value("{}").With("remote_code", diagnostics.Get("remote_code")))
	}
	return &kept
}
