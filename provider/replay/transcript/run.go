package transcript

import (
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/target"
)

// The tools that open and close a target, and the methods that matter here.
const (
	OpenTool  = "open_binary"
	CloseTool = "close_binary"
	// TargetArgument holds the handle of an open target, in a request and in the result of OpenTool.
	TargetArgument = "target"

	InitializeMethod = "initialize"
	CallMethod       = "tools/call"
)

// Run is what one rea process was asked: an MCP conversation, or a single command.
type Run struct {
	MCP   bool
	Steps []*Step // in the order of their requests
}

// Step is one captured request with its reply.
type Step struct {
	Origin Origin

	Method    string // over MCP
	Tool      string
	Arguments canon.Value
	Command   []string // a command's arguments, if they were captured

	Reply Reply

	// Target is what the request was about, where that is known.
	Target target.Identity
	// Handle is the recorded server's name for that target. It is empty if the server held one target at a time.
	Handle string
	// Entry is what the step adds to a transcript. The Header is nil if no
	// profile is known, and the Exchange is nil if the reply holds no answer.
	Entry
	// Adrift means that it is unknown which edits came before the step.
	Adrift bool
}

// OpenedHandle returns the handle that the step's reply gave to a target that it opened, if any.
func (step *Step) OpenedHandle() string {
	if step.Tool != OpenTool {
		return ""
	}
	return step.Reply.Value.Get("result", TargetArgument).Text()
}

// LoadRuns is Load, and also returns the requests that were captured.
func LoadRuns(paths []string) (*Set, []*Run, error) {
	var s sources
	set, err := s.load(paths)
	return set, s.runs, err
}
