package builtin

import (
	"slices"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// isCall reports whether a reference is a call, or a jump to the entry of another function.
func (q *question) isCall(ref program.Ref) bool {
	switch {
	case ref.Kind.IsCall():
		return true
	case ref.Kind != program.Jump && ref.Kind != program.ComputedJump:
		return false
	case ref.Import != 0:
		return true
	}
	to := q.program.FunctionAt(ref.To)
	return to != nil && to != q.program.FunctionContaining(ref.From)
}

func procedureCallers(q *question, body *program.Body) []string {
	return entriesOf(q.callers(body, q.program.RefsInto(body)))
}

func procedureCallees(q *question, body *program.Body) []string { return entriesOf(q.callees(body)) }

// callers lists the functions that call into a body, and audits the list.
func (q *question) callers(body *program.Body, incoming []program.Ref) []*program.Function {
	var callers []*program.Function
	var jumps, taken []uint64
	for _, ref := range incoming {
		switch {
		case q.isCall(ref):
			callers = append(callers, q.program.FunctionContaining(ref.From))
		case body.Holds(ref.From) && (ref.Kind.IsFlow() || ref.To != body.Function.Entry):
		case ref.Kind.IsFlow():
			jumps = append(jumps, ref.From)
		case ref.To == body.Function.Entry && q.escapes(ref):
			taken = append(taken, ref.From)
		}
	}
	q.audit(result.DirectionCallers,
		gap{"other code jumps into the function from %s.", jumps},
		gap{"the function's address is taken at %s, so it may also be called indirectly.", taken})
	return inAddressOrder(callers)
}

// escapes reports whether a reference to a function lets unknown code call it.
// A slot does not, as long as all that reads it is a call or a stub.
func (q *question) escapes(ref program.Ref) bool {
	return !q.program.IsSlot(ref.From) || slices.ContainsFunc(q.program.RefsTo(ref.From), func(reader program.Ref) bool {
		f := q.program.FunctionContaining(reader.From)
		return f == nil || q.program.ThunkTarget(f) == nil && q.program.InstAt(reader.From).Flow == disasm.Next
	})
}

// callees lists the functions that a body calls, and audits the list.
func (q *question) callees(body *program.Body) []*program.Function {
	var callees []*program.Function
	var unresolved, computed, carried, leaving []uint64
	for _, call := range q.unresolved(body) {
		unresolved = append(unresolved, call.Addr)
	}
	for _, ref := range body.Refs {
		if q.isCall(ref) {
			callees = append(callees, q.program.Target(ref))
		} else if ref.Kind.IsFlow() && !body.Holds(ref.To) {
			leaving = append(leaving, ref.From)
		}
	}
	isStub := q.program.ThunkTarget(body.Function) != nil
	for _, in := range body.Insts {
		if in.Flow == disasm.Jump && in.Via == disasm.Unknown {
			computed = append(computed, in.Addr)
		} else if in.Carried && in.Via != disasm.Unknown && !isStub {
			carried = append(carried, in.Addr)
		}
	}
	q.audit(result.DirectionCallees,
		gap{"no known function is the destination of the call at %s.", unresolved},
		gap{"the destination of the jump at %s is computed at run time.", computed},
		gap{"the destination at %s comes in a register, and another path may bring another.", carried},
		gap{"a jump at %s leaves the function without being a call.", slices.Compact(leaving)},
		gap{"the code at %s could not be decoded.", body.Undecodable})
	return inAddressOrder(callees)
}

func inAddressOrder(functions []*program.Function) []*program.Function {
	functions = slices.DeleteFunc(functions, func(f *program.Function) bool { return f == nil })
	slices.SortFunc(functions, func(a, b *program.Function) int {
		return addressOf(a.Import, a.Entry).Compare(addressOf(b.Import, b.Entry))
	})
	return slices.Compact(functions)
}

// unresolved lists the calls that lead to no function.
func (q *question) unresolved(body *program.Body) []disasm.Inst {
	resolves := func(ref program.Ref) bool { return ref.Kind.IsCall() && q.program.Target(ref) != nil }
	var calls []disasm.Inst
	for _, in := range body.Insts {
		if in.Flow == disasm.Call && !slices.ContainsFunc(body.RefsFrom(in.Addr), resolves) {
			calls = append(calls, in)
		}
	}
	return calls
}

func (q *question) unresolvedCalls(body *program.Body) []result.UnresolvedCall {
	var calls []result.UnresolvedCall
	for _, in := range q.unresolved(body) {
		reason := "The destination is in no function."
		if in.Via == disasm.Unknown {
			reason = "The destination is computed at run time."
		}
		calls = append(calls, result.UnresolvedCall{Address: result.FormatAddress(in.Addr), Reason: reason})
	}
	return calls
}

// gap is one way in which a list of callers or callees may fall short, and where.
type gap struct {
	format string
	sites  []uint64
}

// audit adds one direction to the answer's coverage.
func (q *question) audit(direction string, gaps ...gap) {
	if q.coverage == nil {
		q.coverage = &result.Coverage{Status: result.CoverageComplete, Diagnostics: []string{knownCallsOnly}}
	}
	c := q.coverage
	for _, g := range gaps {
		if len(g.sites) > 0 {
			c.Status, c.Limitations = result.CoveragePartial, append(c.Limitations, note(g.format, listAddresses(g.sites)))
			c.LimitedDirections = slices.Compact(append(c.LimitedDirections, direction))
		}
	}
}
