package transcript

import (
	"slices"

	"github.com/rea-conform/rea/core/canon"
)

// conversationKey tells apart the conversations of a capture file. Messages
// from anywhere else share the zero key, and so carry on from file to file.
type conversationKey struct{ path, number string }

// conversation pairs JSON-RPC responses with their requests.
type conversation struct {
	sources *sources
	run     *Run
	waiting map[string]*Step // by request id
}

func (s *sources) conversation(key conversationKey) *conversation {
	if s.talking == nil {
		s.talking = map[conversationKey]*conversation{}
	}
	if s.talking[key] == nil {
		s.talking[key] = &conversation{sources: s}
	}
	return s.talking[key]
}

// unpaired are the requests that a server may send, whose ids can equal a client's.
var unpaired = []string{"ping", "roots/list", "sampling/createMessage", "elicitation/create"}

func (c *conversation) hear(message canon.Value, at Origin) error {
	id, method := message.Get("id"), message.Get("method").Text()
	switch {
	case id.IsNull() || slices.Contains(unpaired, method):
	case method != "":
		step := &Step{Origin: at, Method: method}
		if method == CallMethod {
			step.Tool, step.Arguments = message.Get("params", "name").Text(), message.Get("params", "arguments")
		}
		c.add(step)
		c.waiting[id.String()] = step
	default:
		reply, err := ParseResponse(message)
		if err != nil {
			return damaged(at, err)
		}
		step := c.waiting[id.String()]
		switch {
		case step == nil && reply.Record != nil: // a log of one direction: the record says what was asked
			c.add(&Step{Origin: at, Method: CallMethod, Tool: reply.Record.Operation, Arguments: reply.Record.Parameters, Reply: reply})
		case step != nil && (step.Method != CallMethod || isToolResponse(message)):
			step.Reply = reply
			delete(c.waiting, id.String())
		}
	}
	return nil
}

func isToolResponse(message canon.Value) bool {
	result := message.Get("result")
	return result == nil || result.Get("content") != nil || result.Get("structuredContent") != nil
}

func (c *conversation) add(step *Step) {
	if c.run == nil || step.Method == InitializeMethod {
		c.run, c.waiting = &Run{MCP: true}, map[string]*Step{}
		c.sources.runs = append(c.sources.runs, c.run)
	}
	c.run.Steps = append(c.run.Steps, step)
}
