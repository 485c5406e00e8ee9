package render

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/interfaces/view"
	"github.com/rea-conform/rea/internal/plumbing/display"
)

// callTree draws each function's calls once, at the least depth where it occurs.
func (a answer) callTree(g workflow.CallGraph) {
	type placed struct {
		workflow.Node
		depth int
	}
	names, pending := a.named, map[string]placed{}
	for depth := range len(g.Graph) {
		for _, node := range g.Graph[strconv.Itoa(depth)] {
			pending[node.Address] = placed{node, depth}
		}
	}
	drawn := map[string]bool{}
	var draw func(at, lead, indent string, depth int)
	draw = func(at, lead, indent string, depth int) {
		node := pending[at]
		here := node.depth == depth && !drawn[at]
		remark := when(here && !node.Complete(), "(some calls are unresolved)") + when(!here && len(node.Calls) > 0, "(drawn elsewhere)")
		a.line(aside(lead), text(when(names[at] != "", names[at]+"  ")), address(at), aside("  "+remark))
		if !here {
			return
		}
		drawn[at] = true
		const deepest = 4 * 40 // past this indent the tree stops moving right, so its size stays linear
		for i, next := range node.Calls {
			branch, below := "├── ", "│   "
			if i == len(node.Calls)-1 {
				branch, below = "└── ", "    "
			}
			draw(next, indent+branch, indent+when(len(indent) < deepest, below), depth+1)
		}
	}
	for _, root := range g.Graph["0"] {
		draw(root.Address, "", "", 0)
	}
}

func (a answer) callPath(p workflow.CallPath) {
	names := a.named
	if p.Goal == nil {
		a.list(rowsOf(p.Nodes, func(n workflow.PathNode) []span {
			return []span{aside(fmt.Sprint("depth ", n.Depth)), address(n.Address), text(names[n.Address])}
		}))
		return
	}
	step := cmp.Or(when(p.Direction == workflow.Backward, "called by"), "calls")
	a.table("", rowsOf(p.Path, func(at string) []span { return []span{aside(when(at != p.Start, step)), address(at), text(names[at])} }))
	if len(p.Path) == 0 {
		a.Say("No chain of known calls joins them; %d functions were visited%s.", p.Traversal.NodesVisited, when(p.Truncated, ", and some calls are unresolved"))
	}
}

// DOT writes a get_call_graph record for Graphviz. Arrows run from caller to callee.
func DOT(out io.Writer, page *view.Page) error {
	r := page.Record
	var g workflow.CallGraph
	if err := r.Result.Decode(&g); err != nil {
		return err
	}
	names, backward := page.Names, r.Parameters.Get("direction").Text() == workflow.Backward
	// Graphviz reads both backslash escapes and HTML entities in a label.
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	quote := func(s string) string { return `"` + escaper.Replace(display.Escape(s)) + `"` }
	fmt.Fprintf(out, "digraph calls {\n  comment=%s;\n  node [shape=box];\n", quote(string(r.ID)))
	for depth := range len(g.Graph) {
		for _, node := range g.Graph[strconv.Itoa(depth)] {
			fmt.Fprintf(out, "  %s [label=%s];\n", quote(node.Address), quote(cmp.Or(names[node.Address], node.Address)))
			for _, other := range node.Calls {
				caller, callee := node.Address, other
				if backward {
					caller, callee = callee, caller
				}
				fmt.Fprintf(out, "  %s -> %s;\n", quote(caller), quote(callee))
			}
		}
	}
	_, err := io.WriteString(out, "}\n")
	return err
}
