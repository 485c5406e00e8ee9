package workflow

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
)

// CallPath is the result of trace_call_path.
type CallPath struct {
	Start       string                 `json:"start"`
	Goal        *string                `json:"goal"`
	Direction   string                 `json:"direction"`
	GoalStatus  string                 `json:"goal_status"` // not_requested, reached, not_reached or unknown
	Nodes       []PathNode             `json:"nodes"`
	Edges       []PathEdge             `json:"edges"`
	Path        []string               `json:"traversal_path"` // from the start to the goal
	Failures    []PathFailure          `json:"failures"`
	Traversal   Traversal              `json:"traversal"`
	Coverage    map[string]canon.Value `json:"relationship_coverage"` // by address
	Truncated   bool                   `json:"truncated"`
	Unknowns    []string               `json:"residual_unknowns"`
	Limitations []string               `json:"limitations"`
}

// PathNode is a function that the walk met.
type PathNode struct {
	Address string `json:"address"`
	Depth   int    `json:"depth"`
}

// PathEdge is a call, from caller to callee whichever way the walk goes.
type PathEdge struct {
	Source string `json:"source_address"`
	Target string `json:"target_address"`
	Depth  int    `json:"discovery_depth"`
}

// PathFailure is a function whose neighbours could not be had.
type PathFailure struct {
	Address string       `json:"address"`
	Error   *fault.Error `json:"error"`
}

// Traversal counts the work done.
type Traversal struct {
	NodesVisited int `json:"nodes_visited"`
}

func callPath(ctx context.Context, r *run, parameters canon.Value) (_ any, err error) {
	p := CallPath{Direction: parameters.Get("direction").Text(), Coverage: map[string]canon.Value{}, Limitations: []string{resolvedCallsNote}}
	if p.Start, err = r.entryOf(ctx, parameters.Get("start").Text()); err != nil {
		return nil, err
	}
	var goal string
	if given := parameters.Get("goal"); given != nil {
		if goal, err = r.entryOf(ctx, given.Text()); err != nil {
			return nil, err
		}
		p.Goal = &goal
	}
	parents := map[string]string{p.Start: ""}
	for depth, level := 0, []string{p.Start}; len(level) > 0; depth++ {
		slices.Sort(level)
		for _, address := range level {
			p.Nodes = append(p.Nodes, PathNode{address, depth})
		}
		if _, reached := parents[goal]; reached {
			break
		}
		nodes, err := r.expand(ctx, level, p.Direction)
		if err != nil {
			return nil, err
		}
		p.add(nodes, depth+1)
		level = discover(nodes, parents)
	}
	p.conclude(goal, parents)
	return p, nil
}

func (p *CallPath) add(nodes []Node, depth int) {
	first := len(p.Edges)
	for _, node := range nodes {
		if !node.Complete() {
			p.Truncated = true
			p.Unknowns = append(p.Unknowns, "Which further calls involve "+node.Address+"?")
		}
		if node.Error != nil {
			p.Failures = append(p.Failures, PathFailure{node.Address, node.Error})
			continue
		}
		p.Coverage[node.Address] = node.Coverage
		for _, neighbour := range node.Calls {
			edge := PathEdge{node.Address, neighbour, depth}
			if p.Direction == Backward {
				edge.Source, edge.Target = edge.Target, edge.Source
			}
			p.Edges = append(p.Edges, edge)
		}
	}
	slices.SortFunc(p.Edges[first:], func(a, b PathEdge) int {
		return cmp.Or(strings.Compare(a.Source, b.Source), strings.Compare(a.Target, b.Target))
	})
}

func (p *CallPath) conclude(goal string, parents map[string]string) {
	p.Traversal.NodesVisited = len(p.Nodes)
	switch _, reached := parents[goal]; {
	case goal == "":
		p.GoalStatus = "not_requested"
	case reached:
		p.GoalStatus = "reached"
		for address := goal; address != ""; address = parents[address] {
			p.Path = append(p.Path, address)
		}
		slices.Reverse(p.Path)
	case p.Truncated:
		p.GoalStatus = "unknown"
	default:
		p.GoalStatus = "not_reached"
	}
}
