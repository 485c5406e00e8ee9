package workflow

import (
	"context"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// Backward is the direction of a walk that follows callers.
const Backward = "backward"

const resolvedCallsNote = "The walk follows only the calls that the provider resolved."

// CallGraph is the result of get_call_graph.
type CallGraph struct {
	Graph       map[string][]Node `json:"graph"` // by depth, in decimal
	Limitations []string          `json:"limitations"`
}

// Node is a function with its callees, or in a backward walk its callers.
type Node struct {
	Address     string       `json:"address"`
	Status      string       `json:"status"`
	Calls       []string     `json:"calls,omitzero"`
	Coverage    canon.Value  `json:"relationship_coverage,omitzero"`
	Limitations []string     `json:"limitations,omitempty"`
	Error       *fault.Error `json:"error,omitzero"`
}

// Complete reports whether Calls is known to be the whole list.
func (n Node) Complete() bool { return n.Coverage.Get("status").Text() == result.CoverageComplete }

// expand asks for the neighbours of every function at one depth.
func (r *run) expand(ctx context.Context, level []string, direction string) ([]Node, error) {
	operation := ops.ProcedureCallees
	if direction == Backward {
		operation = ops.ProcedureCallers
	}
	return each(ctx, level, func(ctx context.Context, address string) (Node, error) {
		node := Node{Address: address, Status: OK}
		answer, err := r.ask(ctx, operation, with("procedure", address), &node.Calls)
		if err != nil {
			node.Status = Error
			node.Error, err = embed(err)
			return node, err
		}
		node.Coverage = answer.Coverage.OrNull()
		for _, note := range answer.Limitations {
			if strings.HasPrefix(note, result.NotePrefix) {
				node.Limitations = append(node.Limitations, note)
			}
		}
		return node, nil
	})
}

// discover records the node that first leads to each new neighbour, and returns those neighbours.
func discover(nodes []Node, parents map[string]string) (next []string) {
	for _, node := range nodes {
		for _, neighbour := range node.Calls {
			if _, seen := parents[neighbour]; !seen {
				parents[neighbour] = node.Address
				next = append(next, neighbour)
			}
		}
	}
	return next
}

func callGraph(ctx context.Context, r *run, parameters canon.Value) (any, error) {
	start, err := r.entryOf(ctx, parameters.Get("address").Text())
	if err != nil {
		return nil, err
	}
	graph := CallGraph{Graph: map[string][]Node{}, Limitations: []string{resolvedCallsNote}}
	parents := map[string]string{start: ""}
	for depth, level := 0, []string{start}; len(level) > 0; depth++ {
		nodes, err := r.expand(ctx, level, parameters.Get("direction").Text())
		if err != nil {
			return nil, err
		}
		graph.Graph[strconv.Itoa(depth)] = nodes
		level = discover(nodes, parents)
	}
	return graph, nil
}
