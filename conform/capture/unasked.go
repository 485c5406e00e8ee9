package capture

import (
	"slices"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// readsPerSession keeps a session's Evidence well within its limit.
const readsPerSession = 1000

// unasked returns runs that ask for the answers that no captured request does.
func unasked(set *transcript.Set, runs []*transcript.Run) (made []*transcript.Run) {
	asked := map[*transcript.Exchange]bool{}
	for _, run := range runs {
		for _, step := range run.Steps {
			if step.Exchange != nil {
				asked[set.Section(step.Header).Find(step.Exchange.Question)] = true
			}
		}
	}
	for _, section := range set.Sections() {
		p := plan{header: &section.Header, asked: asked, byState: map[transcript.State][]*transcript.Exchange{}}
		for _, e := range section.Exchanges() {
			p.byState[e.State] = append(p.byState[e.State], e)
		}
		if annotations.DigestIn(section.Profile) == "" {
			p.visit(transcript.Unedited, nil)
		}
		for _, e := range section.Exchanges() {
			if !asked[e] { // the recording lacks its annotations, or the edits that lead to its state
				step := p.step(e)
				step.Adrift = true
				p.steps = append(p.steps, step)
			}
		}
		made = append(append(made, &transcript.Run{MCP: true, Steps: p.steps}), p.commands...)
	}
	return made
}

// plan walks the tree of a section's states.
type plan struct {
	header  *transcript.Header
	asked   map[*transcript.Exchange]bool
	byState map[transcript.State][]*transcript.Exchange

	state    transcript.State // that the steps so far leave
	steps    []*transcript.Step
	commands []*transcript.Run
}

// visit asks what is recorded in a state, to which the edits lead.
func (p *plan) visit(state transcript.State, edits []*transcript.Exchange) {
	var mutations []*transcript.Exchange
	for i, e := range p.byState[state] {
		switch op, _ := ops.Find(e.Operation); {
		case p.header.Traits.Mutates(e.Operation):
			mutations = append(mutations, e)
		case p.asked[e]:
		case op.Internal && state == transcript.Unedited: // it has a command, but no tool
			p.commands = append(p.commands, &transcript.Run{Steps: []*transcript.Step{p.step(e)}})
		case op.Internal:
			p.asked[e] = true // no interface can ask it after an edit
		default:
			p.ask(e, edits, (i+1)%readsPerSession == 0)
		}
	}
	for _, e := range mutations {
		if !p.asked[e] {
			p.ask(e, edits, false)
			p.state = e.Next()
		}
		p.visit(e.Next(), append(slices.Clip(edits), e))
	}
}

func (p *plan) ask(e *transcript.Exchange, edits []*transcript.Exchange, afresh bool) {
	if p.state != e.State || afresh {
		p.steps = append(p.steps, closing())
		for _, edit := range edits {
			again := p.step(edit)
			again.Origin = transcript.Origin{}
			p.steps = append(p.steps, again)
		}
	}
	p.steps, p.state = append(p.steps, p.step(e)), e.State
}

func (p *plan) step(e *transcript.Exchange) *transcript.Step {
	p.asked[e] = true
	step := &transcript.Step{
		Origin: e.Origin, Method: transcript.CallMethod, Tool: e.Operation, Arguments: e.Parameters,
		Target: p.header.Target, Entry: transcript.Entry{Header: p.header, Exchange: e}, Reply: transcript.Reply{Err: e.Err},
	}
	if e.Err == nil {
		step.Reply.Record = e.Record(p.header)
	}
	return step
}
