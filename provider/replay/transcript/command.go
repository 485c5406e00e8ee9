package transcript

import (
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/target"
)

// Command is the line of a capture file for one run of the CLI.
type Command struct {
	Arguments  []string        `json:"command"` // from the command's name on
	Target     target.Identity `json:"target,omitzero"`
	ExitStatus int             `json:"exit_status"`
	Output     canon.Value     `json:"output,omitzero"`
	Text       string          `json:"text,omitzero"` // output that is not JSON
}

func (s *sources) takeCommand(line canon.Value, at Origin) error {
	var command Command
	if err := line.With("output", nil).Decode(&command); err != nil {
		return damaged(at, err)
	}
	step := &Step{Origin: at, Command: command.Arguments, Target: command.Target}
	step.Tool, step.Arguments = requestOf(command.Arguments)
	return s.takeOutput(step, line.Get("output"))
}

func (s *sources) takeOutput(step *Step, output canon.Value) (err error) {
	if step.Reply, err = ParseOutput(output); err != nil {
		return damaged(step.Origin, err)
	}
	s.runs = append(s.runs, &Run{Steps: []*Step{step}})
	return nil
}
