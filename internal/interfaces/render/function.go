package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/workflow"
)

func (p *Page) title(f result.Identity) {
	p.gap()
	about := words(kindOf(f.Classification.External, f.Classification.ThunkTarget), when(f.Body.TotalBytes > 0, fmt.Sprintf("%d bytes", f.Body.TotalBytes)),
		when(f.Body.NonContiguous, fmt.Sprintf("in %d ranges", len(f.Body.Ranges))))
	p.line(span{bold, f.Name}, text("  "), address(f.Address), aside("  "+about))
}

func (a answer) dossier(d result.Dossier) {
	a.title(d.Procedure.Identity)
	a.line(aside(d.Procedure.Signature))
	if a.gap(); d.Pseudocode != "" {
		a.pseudocode(d.Pseudocode)
	} else if len(d.Assembly) > 0 {
		a.assembly(d.Assembly)
	}
	if reason := d.FacetAvailability.Pseudocode.Reason; reason != "" {
		a.line(aside("No pseudocode: " + reason))
	}
	function := func(f result.Identity) []span {
		return []span{address(f.Address), text(f.Name), aside(kindOf(f.Classification.External, f.Classification.ThunkTarget))}
	}
	a.section("Callers", rowsOf(d.Callers, function))
	a.section("Callees", rowsOf(d.Callees, function))
	a.section("Unresolved calls", rowsOf(d.UnresolvedCalls, unresolvedRow))
	used := slices.CompactFunc(d.ReferencedStrings, func(x, y result.Referenced) bool { return x.Address == y.Address })
	a.section("Strings", rowsOf(used, func(s result.Referenced) []span { return []span{address(s.Address), literal(s.Value)} }))
	a.section("Comments", rowsOf(d.Comments, func(c result.Comment) []span { return []span{address(c.Address), text(c.Text)} }))
}

func unresolvedRow(c result.UnresolvedCall) []span {
	return []span{address(c.Address), aside(c.Reason)}
}

func (a answer) decompiled(code *string) {
	if code == nil {
		a.line(aside("The function is an import or has no body, so it has no pseudocode."))
		return
	}
	a.pseudocode(*code)
}

func (a answer) batch(b workflow.Batch) {
	for _, item := range b.Items {
		a.heading(cmp.Or(words(item.Procedure.Name, item.Procedure.Address), item.Address))
		if item.Error != nil {
			a.line(span{red, item.Error.Message})
		} else {
			a.pseudocode(item.Pseudocode)
		}
	}
	a.gap()
	a.Say("%d decompiled, %d failed", b.Succeeded, b.Failed)
}

func (a answer) instructions(f result.FunctionInstructions) {
	a.title(f.Procedure)
	a.assembly(f.Instructions)
}

func (a answer) info(f result.ProcedureInfo) {
	a.title(result.Identity{Address: f.Entrypoint, Name: f.Name, Classification: f.Classification, Body: f.Body})
	a.facts("signature", f.Signature, "basic blocks", strconv.Itoa(f.BasicBlockCount))
	a.section("Ranges", rowsOf(f.Body.Ranges, func(r result.Range) []span { return []span{address(r.Start), address(r.End)} }))
	a.section("Locals", rowsOf(f.Locals, func(l result.Local) []span { return []span{text(l.Description)} }))
}

func (a answer) containment(c result.Containment) {
	if c.Procedure == nil {
		a.line(address(c.QueryAddress), text(" is in no function ("+c.Reason+")"))
		return
	}
	a.title(*c.Procedure)
}

func (a answer) api(api workflow.API) {
	a.title(result.Identity{Address: api.Procedure.Address, Name: api.Procedure.Name})
	b := api.Boundary.Boundary
	if b == nil {
		a.line(aside(api.Boundary.Reason))
		return
	}
	a.facts("convention", b.CallingConvention, "signature source", b.SignatureSource)
	a.gap()
	a.table("", rowsOf(append([]result.BoundaryValue{b.ReturnType}, b.Parameters...), func(v result.BoundaryValue) []span {
		return []span{text(cmp.Or(show(v.Name), v.Role)), {blue, v.DataType}, text(show(v.Storage)), aside(v.Confidence + " confidence")}
	}))
	for _, table := range b.JumpTables {
		a.section("Jump table at "+table.DispatchAddress, slices.Concat(
			rowsOf(table.Mappings, func(c result.JumpCase) []span {
				return []span{text("case " + cmp.Or(show(c.CaseValue), "?")), address(c.TargetAddress)}
			}),
			rowsOf(table.DefaultTargets, func(d result.JumpDefault) []span { return []span{text("default"), address(d.TargetAddress)} })))
	}
}

func (a answer) instruction(i result.Instruction) {
	a.line(address(i.Address), text("  "), span{bold, cmp.Or(show(i.RawDisassembly), "no instruction: "+i.Status)})
	if i.Status == result.Decoded {
		flow := words(when(i.Flow.Conditional, "conditional"), when(i.Flow.Computed, "computed"), i.Flow.Kind, strings.Join(i.Flow.DirectDestinations, " "))
		a.facts("bytes", show(i.Bytes), "flow", flow, "function", show(i.Procedure), "language", i.Architecture)
	}
	a.section("Refers to", rowsOf(i.References, func(r result.Reference) []span { return []span{address(r.TargetAddress), aside(r.Type)} }))
	a.section("Referred to from", rowsOf(i.IncomingReferences, func(r result.Reference) []span { return []span{address(r.SourceAddress), aside(r.Type)} }))
}
