package truth

import (
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// relatives is an answer of procedure_callers or procedure_callees, or several joined.
type relatives struct {
	addresses []string
	doubted   bool     // its coverage is not complete
	gaps      []string // where it says that it is partial
}

func (j *judge) askRelatives(operation, procedure string, into *relatives) bool {
	var addresses []string
	answer, ok := j.question(operation, about(procedure), &addresses)
	if !ok {
		return false
	}
	into.addresses = append(into.addresses, addresses...)
	var coverage result.Coverage // an answer without one admits nothing
	if answer.Coverage.OrNull().Decode(&coverage) == nil && coverage.Status != "" && coverage.Status != result.CoverageComplete {
		into.doubted, into.gaps = true, append(append(into.gaps, coverage.Reason), coverage.Limitations...)
	}
	return true
}

func (j *judge) callees() {
	var rows []result.ProcedureRow
	if _, ok := j.question(ops.ListProcedures, nil, &rows); !ok {
		return // only this list tells what a stub or an import's address stands for
	}
	j.procedures = map[string]result.ProcedureRow{}
	for _, row := range rows {
		j.procedures[row.Address] = row
	}
	for i := range j.Functions {
		j.calleesOf(&j.Functions[i])
	}
	if j.lacks[ops.ProcedureCallees] {
		j.procedures = nil
	}
}

func (j *judge) calleesOf(f *Function) {
	const operation = ops.ProcedureCallees
	var answer relatives
	answered := j.askRelatives(operation, j.loaded(f.Start), &answer)
	if j.lacks[operation] {
		return
	}
	reported := map[string]bool{}
	for i := 0; i < len(answer.addresses); i++ { // each cold part adds its own callees
		address := answer.addresses[i]
		if a, ok := j.linked(address); ok && f.coldAt(a) {
			if !slices.Contains(j.pieces[f.Name], address) {
				j.pieces[f.Name] = append(j.pieces[f.Name], address)
				j.askRelatives(operation, address, &answer)
			}
			continue
		}
		name := j.destination(address)
		if reported[name] = true; !f.mayCall(name) {
			j.fault(operation+" has a false callee", "%s does not call %s", j.label(f), j.describe(address))
		}
	}
	for _, call := range f.Calls {
		if call.Way != ByPointer {
			j.verdict.Calls.Count(reported[call.To])
		}
		if disclosed := j.pointsAt(answer.gaps, f.owns); answered && !reported[call.To] && (call.Way != ByPointer || !disclosed) {
			j.missing(operation, j.kindOf(call), disclosed, "%s calls %s", j.label(f), call.To)
		}
	}
	if !slices.ContainsFunc(f.Calls, func(c Call) bool { return c.Way == ByPointer }) {
		j.verdict.Complete.Count(answered && !answer.doubted)
	}
}

func (f *Function) mayCall(name string) bool {
	return slices.Contains(f.MayCall, name) || slices.ContainsFunc(f.Calls, func(c Call) bool { return c.To == name })
}

func (j *judge) kindOf(call Call) string {
	if slices.ContainsFunc(j.Imports, func(s Symbol) bool { return s.Name == call.To }) {
		return "a call to an import (" + string(call.Way) + ")"
	}
	return "a call (" + string(call.Way) + ")"
}

// destination names the function or import that a callee is, looking through stubs. It is empty if there is none.
func (j *judge) destination(address string) string {
	const maxStubs = 4
	for range maxStubs {
		if a, ok := j.linked(address); ok {
			if f := j.holder(a); f != nil && f.Start == a {
				return f.Name
			}
			if i := slices.IndexFunc(j.Runtime, func(s Symbol) bool { return s.Address == a }); i >= 0 {
				return j.Runtime[i].Name
			}
		}
		row := j.procedures[address]
		if row.Procedure.External {
			return row.Value[strings.LastIndexByte(row.Value, ':')+1:]
		}
		if row.Procedure.ThunkTarget == nil {
			break
		}
		j.stubEdge(address, *row.Procedure.ThunkTarget)
		address = *row.Procedure.ThunkTarget
	}
	return ""
}

// stubEdge demands, once for each stub, that its callees lead where its thunk_target does.
func (j *judge) stubEdge(stub, target string) {
	if j.stubs[stub] {
		return
	}
	j.stubs[stub] = true
	var answer relatives
	agrees := func(callee string) bool { return j.destination(callee) == j.destination(target) }
	if j.askRelatives(ops.ProcedureCallees, stub, &answer) && !slices.ContainsFunc(answer.addresses, agrees) {
		j.fault(ops.ProcedureCallees+" gives a stub no edge", "%s stands for %s", j.describe(stub), target)
	}
}

func (j *judge) callers() {
	for i := range j.Functions {
		if f := &j.Functions[i]; !f.Entry {
			j.callersOf(f.Name, j.loaded(f.Start), j.label(f))
		}
	}
	for _, imported := range j.Imports {
		if imported.Kind == result.FunctionSymbol {
			j.callersOf(imported.Name, imported.Name, imported.Name)
		}
	}
}

func (j *judge) callersOf(name, procedure, label string) {
	const operation = ops.ProcedureCallers
	var answer relatives
	answered := j.askRelatives(operation, procedure, &answer)
	if j.lacks[operation] {
		return
	}
	if answered {
		j.callerCounts[name] = len(answer.addresses)
	}
	reported := map[*Function]bool{}
	for _, address := range answer.addresses {
		caller := j.meant(operation, address)
		switch reported[caller] = true; {
		case caller == nil && j.procedures[address].Procedure.Thunk:
			j.fault(operation+" lists a stub", "%s, for %s", j.describe(address), label)
		case caller == nil || !caller.mayCall(name):
			j.fault(operation+" has a false caller", "%s is not called by %s", label, j.describe(address))
		}
	}
	pointedAt := false
	for i := range j.Functions {
		caller := &j.Functions[i]
		for _, call := range caller.Calls {
			if call.To != name {
				continue
			}
			fits := caller.owns
			if call.Way == ByPointer {
				// The place may also be where the address is taken: in data, or in a function that stores it.
				pointedAt, fits = true, func(a Address) bool {
					f := j.holder(a)
					return j.inData(a) || f != nil && (f == caller || slices.Contains(f.Takes, name))
				}
			} else {
				j.verdict.Calls.Count(reported[caller])
			}
			if disclosed := j.pointsAt(answer.gaps, fits); answered && !reported[caller] && (call.Way != ByPointer || !disclosed) {
				j.missing(operation, j.kindOf(call), disclosed, "%s is called by %s", label, j.label(caller))
			}
		}
	}
	if !pointedAt {
		j.verdict.Complete.Count(answered && !answer.doubted)
	}
}
