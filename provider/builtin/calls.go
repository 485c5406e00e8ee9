package builtin

import (
	"cmp"
	"slices"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// isCall reports whether a reference is a call, a jump to the entry of another function, or a jump into a part that was split off.
func (q *question) isCall(ref program.Ref) bool {
	if !ref.Kind.IsFlow() || ref.Kind.IsCall() || ref.Import != 0 {
		return ref.Kind.IsFlow()
	}
	from, to := q.program.FunctionContaining(ref.From), q.program.FunctionContaining(ref.To)
	return to != nil && to != from && (to.Entry == ref.To || q.program.Parent(to) == from)
}

// returnsToParent reports whether a jump leads from a part that was split off back into its function.
func (q *question) returnsToParent(ref program.Ref) bool {
	from, to := q.program.FunctionContaining(ref.From), q.program.FunctionContaining(ref.To)
	return from != nil && to != nil && q.program.Parent(from) == to
}

func procedureCallers(q *question, body *program.Body) []string { return entriesOf(q.callers(body)) }

func procedureCallees(q *question, body *program.Body) []string { return entriesOf(q.callees(body)) }

// callers lists the functions that call a body or what it stands for, and audits the list.
func (q *question) callers(body *program.Body) []*program.Function {
	f := cmp.Or(q.program.FunctionIn(q.program.Behind(body.Function.Place())), body.Function)
	callers, jumps, taken := q.findCallers(f)
	q.audit(result.DirectionCallers,
		gap{"other code jumps into the function from %s.", jumps},
		gap{"the function's address is taken at %s, so it may also be called indirectly.", taken},
		gap{strayReference, q.program.Strays(f.Place())})
	return callers
}

// findCallers looks through f's stubs and slots. It also says where other code jumps into f, and where its address is taken.
func (q *question) findCallers(f *program.Function) (callers []*program.Function, jumps, taken []uint64) {
	for _, ref := range slices.Concat(q.program.RefsThrough(f.Place()), q.program.RefsPastEntry(f)) {
		switch from := q.program.FunctionContaining(ref.From); {
		case q.isCall(ref):
			callers = append(callers, from)
		case !ref.Kind.IsFlow():
			taken = append(taken, ref.From)
		case from != f && !q.returnsToParent(ref):
			jumps = append(jumps, ref.From)
		}
	}
	return inAddressOrder(callers), jumps, taken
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
		} else if ref.Kind.IsFlow() && !body.Holds(ref.To) && !q.returnsToParent(ref) {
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
		gap{"the destination at %s comes in a register or a variable, which may also hold another.", carried},
		gap{"a jump at %s leaves the function without being a call.", slices.Compact(leaving)},
		gap{"bytes at %s that no known path reaches seem to call a function.", q.program.MissedCalls(body)},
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
		if in.Flow == disasm.Call && (in.Via == disasm.Unknown || !slices.ContainsFunc(body.RefsFrom(in.Addr), resolves)) {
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
