package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/interfaces/view"
)

// tool is an operation as the server offers it.
type tool struct {
	ops.Operation
	effect  effect
	shaping []ops.Param // arguments that choose the target or shape the reply, and are not hashed
	run     func(ctx context.Context, arguments canon.Value, request *mcp.CallToolRequest) (reply, error)
}

func (s *server) tools() []tool {
	tools := append(s.sessionTools(), s.partTool(), s.evidenceTool(compareFunctions, func(ctx context.Context, arguments canon.Value) (*evidence.Record, error) {
		arguments, err := compareFunctions.Normalize(arguments)
		if err != nil {
			return nil, err
		}
		return s.session.CompareFunctions(ctx, arguments.Get("left"), arguments.Get("right"))
	}), s.evidenceTool(ops.CompareBinariesOp(), s.session.CompareBinaries))
	for _, op := range ops.All() {
		if !op.Internal {
			tools = append(tools, s.analysisTool(op))
		}
	}
	return tools
}

// targetParam chooses among the open targets. Nearly every tool has it, so open_binary explains it once.
var targetParam = ops.Param{Name: "target"}

// analysisTool makes the tool that asks an operation about an open target.
func (s *server) analysisTool(op ops.Operation) tool {
	choice := ops.Operation{Name: op.Name, Params: []ops.Param{targetParam}}
	t := s.evidenceTool(op, func(ctx context.Context, arguments canon.Value) (*evidence.Record, error) {
		request := session.Request{Operation: op.Name, Parameters: arguments}
		if given := arguments.Get(targetParam.Name); given != nil {
			chosen, err := choice.Normalize(canon.Join(canon.Object{targetParam.Name: given}))
			if err != nil {
				return nil, err
			}
			request.Target, request.Parameters = chosen.Get(targetParam.Name).Text(), arguments.With(targetParam.Name, nil)
		}
		return s.session.Execute(ctx, request)
	})
	t.shaping = append(t.shaping, targetParam)
	return t
}

var compareFunctions = ops.Operation{
	Name:    ops.CompareFunctions,
	Summary: "Compare two analyze_function records",
	Use:     "Use it for a diff of any two functions: analyse each, then pass both evidence ids. compare_binaries finds the pairs.",
	Params: []ops.Param{
		{Name: "left", Kind: ops.JSON, Required: true, Help: "The older record, or its evidence_id"},
		{Name: "right", Kind: ops.JSON, Required: true, Help: "The newer record, or its evidence_id"},
	},
	Example: `{"left":"ev_…","right":"ev_…"}`,
}

// evidenceTool makes a tool that replies with a record, in the view that the caller asks for.
func (s *server) evidenceTool(op ops.Operation, answer func(context.Context, canon.Value) (*evidence.Record, error)) tool {
	does := reads
	if op.Mutates {
		does = destroys
	}
	return tool{op, does, view.Params(op), func(ctx context.Context, arguments canon.Value, _ *mcp.CallToolRequest) (reply, error) {
		shape, arguments, err := view.Take(op, arguments)
		if err != nil {
			return reply{}, err
		}
		if shape.Handle = true; s.Compact {
			shape = shape.Compact()
		}
		page, err := shape.Answer(ctx, false, func(ctx context.Context) (*evidence.Record, error) { return answer(ctx, arguments) })
		if err != nil {
			return reply{}, err
		}
		return reply{page.JSON(), page.Record.Notice}, nil
	}}
}

func (t tool) call(ctx context.Context, request *mcp.CallToolRequest) (reply, error) {
	if len(request.Params.Arguments) == 0 {
		return t.run(ctx, nil, request)
	}
	arguments, err := canon.Parse(request.Params.Arguments)
	if err != nil {
		return reply{}, fault.Invalid(t.Name, fault.InvalidFormat.Issue("", "The arguments cannot be read: %v.", err))
	}
	return t.run(ctx, arguments, request)
}
