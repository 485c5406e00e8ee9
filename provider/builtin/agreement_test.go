package builtin

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/testenv"
)

// Each thing that one answer says of a function must agree with the others.
func TestAnswersAgree(t *testing.T) {
	for _, name := range fixturesWithHeaders(t) {
		t.Run(name, func(t *testing.T) {
			s := fixture(t, name)
			summary := ask[result.InventorySummary](s, ops.ReadInventorySummary, nil)
			procedures := ask[[]result.ProcedureRow](s, ops.ListProcedures, nil)
			if texts := ask[[]result.StringRow](s, ops.ListStrings, nil); summary.ProcedureCount != len(procedures) || summary.StringCount != len(texts) || len(procedures) == 0 {
				t.Errorf("%d procedures and %d strings are counted as %+v", len(procedures), len(texts), summary)
			}
			if !slices.IsSortedFunc(procedures, func(a, b result.ProcedureRow) int { return result.CompareAddresses(a.Address, b.Address) }) {
				t.Error("the procedures are out of order")
			}
			for _, row := range procedures {
				checkResolves(s, row)
				if _, err := s.call(ops.ProcedureAssembly, args{"procedure": row.Address}); !fault.Is(err, fault.CapabilityUnavailable) {
					checkDossier(s, row)
				}
			}
		})
	}
}

func isStub(s subject, row result.ProcedureRow) bool {
	p := s.Analysis.(*analysis).program
	return row.Procedure.Thunk && p.IsStub(p.FunctionAt(offset(s, row.Address)))
}

func checkResolves(s subject, row result.ProcedureRow) {
	answer, err := s.call(ops.ProcedureAddress, args{"procedure": row.Value})
	want := row.Address
	if isStub(s, row) && !strings.HasPrefix(row.Value, "thunk_") {
		want = *row.Procedure.ThunkTarget
	}
	if err != nil && !strings.Contains(err.Error(), " at "+want) || err == nil && answer.Result.Text() != want {
		s.Errorf("%q at %s resolves to %s, %v", row.Value, row.Address, answer.Result, err)
	}
	if name := ask[string](s, ops.AddressName, args{"address": row.Address}); name != row.Value {
		s.Errorf("%q is also named %q", row.Value, name)
	}
}

func checkDossier(s subject, row result.ProcedureRow) {
	d, _ := s.dossier(row.Address)
	var inBlocks int64
	starts := testenv.Column(d.BasicBlocks, func(b result.BasicBlock) string { return b.Start })
	for _, block := range d.BasicBlocks {
		inBlocks += int64(offset(s, block.End) - offset(s, block.Start))
		if slices.ContainsFunc(block.Successors, func(next string) bool { return !slices.Contains(starts, next) }) {
			s.Errorf("%s: a successor of %+v starts no block", row.Value, block)
		}
	}
	if inBlocks+padding(s, d) != d.Procedure.Body.TotalBytes || d.FacetAvailability.Pseudocode.Available {
		s.Errorf("%s: %d bytes in blocks, %+v, %+v", row.Value, inBlocks, d.Procedure.Body, d.FacetAvailability)
	}
	for _, callee := range d.Callees {
		if callers := ask[[]string](s, ops.ProcedureCallers, args{"procedure": callee.Address}); slices.Contains(callers, row.Address) == isStub(s, row) {
			s.Errorf("%s calls %s, whose callers are %v", row.Value, callee.Name, callers)
		}
	}
	for _, edge := range d.OutgoingReferences {
		if sources := ask[[]string](s, ops.Xrefs, args{"address": edge.TargetAddress}); slices.Contains(sources, edge.SourceAddress) == isStub(s, row) {
			s.Errorf("%s refers to %s, whose xrefs are %v", edge.SourceAddress, edge.TargetAddress, sources)
		}
	}
	for _, line := range d.Assembly {
		address, text, _ := strings.Cut(line, ": ")
		if in := ask[result.Instruction](s, ops.InspectInstruction, args{"address": address}); in.Status != result.Decoded || *in.RawDisassembly != text {
			s.Errorf("%s is inspected as %+v", line, in)
		}
	}
}

// padding counts the bytes of the fillers that are in no block.
func padding(s subject, d result.Dossier) (size int64) {
	for _, line := range d.Assembly {
		address, text, _ := strings.Cut(line, ": ")
		inBlock := slices.ContainsFunc(d.BasicBlocks, func(b result.BasicBlock) bool {
			return result.CompareAddresses(b.Start, address) <= 0 && result.CompareAddresses(address, b.End) < 0
		})
		if !inBlock && strings.HasPrefix(text, "nop") {
			size += int64(*ask[result.Instruction](s, ops.InspectInstruction, args{"address": address}).Length)
		}
	}
	return size
}

func TestAnswersDoNotDependOnEarlierQuestions(t *testing.T) {
	shared := fixture(t, "quirks-x86_64")
	var group sync.WaitGroup
	for _, row := range fixture(t, "quirks-x86_64").ownFunctions() {
		question := args{"procedure": row.Address}
		alone := fixture(t, "quirks-x86_64").answer(ops.AnalyzeFunction, question)
		group.Go(func() {
			if together, err := shared.call(ops.AnalyzeFunction, question); err != nil || !together.Raw.Equal(alone.Raw) {
				t.Errorf("%s differs when asked among others: %v", row.Value, err)
			}
		})
	}
	group.Wait()
}
