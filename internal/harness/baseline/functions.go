package baseline

import (
	"cmp"
	"slices"
	"sync"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/harness/extents"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// listFunctions is the question whose answer names a target's functions.
var listFunctions = transcript.Question{Operation: ops.ListProcedures, Parameters: canon.Value("{}")}

// inventory is a target's functions. Without a recorded list, rows is nil.
type inventory struct {
	rows  []result.Row
	names map[string]string // by entry address
}

func (s *answers) inventory() inventory {
	var list inventory
	if l := s.find(listFunctions); l == nil || s.parse(l).Result.Decode(&list.rows) != nil {
		return inventory{}
	}
	list.names = make(map[string]string, len(list.rows))
	for _, row := range list.rows {
		list.names[row.Address] = row.Value
	}
	return list
}

func (list inventory) has(address string) bool {
	_, found := list.names[address]
	return found
}

// lost reports whether the list has a function that the other lacks, if both lists are known.
func (list inventory) lost(address string, other inventory) bool {
	return list.has(address) && other.rows != nil && !other.has(address)
}

// without returns the functions that are lost in the other list.
func (list inventory) without(other inventory) (rows []result.Row) {
	for _, row := range list.rows {
		if list.lost(row.Address, other) {
			rows = append(rows, row)
		}
	}
	return rows
}

// function returns the function that a question is about, as far as the list
// tells. It is zero for a question about the whole binary.
func (list inventory) function(q transcript.Question, about string) result.Row {
	switch named := q.Parameters.Get("procedure").Text(); {
	case list.has(about) && q.Operation != ops.InspectDataType:
		return result.Row{Address: about, Value: list.names[about]}
	case result.IsExplicitAddress(named):
		return result.Row{Address: named}
	default:
		return result.Row{Value: named}
	}
}

// side is one side of a comparison.
type side struct {
	*answers
	list inventory
	// holders knows where the code of each function is.
	holders func() *holders
}

type holders struct {
	extents.Index[result.ProcedureRef]
	partial bool // the body of some function is not known
}

// newSide calls ask, unless it is nil, for a body that the answers lack.
func newSide(s *answers, ask func(transcript.Question) (canon.Value, error)) *side {
	d := &side{answers: s, list: s.inventory()}
	d.holders = sync.OnceValue(func() *holders {
		h := &holders{}
		// In the order of a transcript, so that each block is read once.
		for _, row := range slices.SortedFunc(slices.Values(d.list.rows), func(a, b result.Row) int { return cmp.Compare(a.Address, b.Address) }) {
			body, known := s.body(row.Address)
			if !known && ask != nil {
				info, err := ask(about(ops.ProcedureInfo, row.Address))
				s.fail(err)
				body, known = bodyIn(info)
			}
			h.partial = h.partial || !known
			h.Add(body, result.ProcedureRef{Address: row.Address, Name: row.Value})
		}
		h.Sort()
		return h
	})
	return d
}

// about returns the first question that a sweep puts to an operation about a function.
func about(operation, function string) transcript.Question {
	op, _ := ops.Find(operation)
	return sweepQuestion(op, op.Sweep[0], function)
}

func (s *answers) body(function string) (ranges []result.Range, known bool) {
	if l := s.find(about(ops.ProcedureInfo, function)); l != nil {
		return bodyIn(s.parse(l).Result)
	}
	return bodyIn(s.parse(s.find(about(ops.AnalyzeFunction, function))).Result.Get("procedure"))
}

func bodyIn(function canon.Value) (ranges []result.Range, known bool) {
	body := function.Get("body")
	return ranges, body != nil && body.Get("ranges").Decode(&ranges) == nil
}

// holderOf returns the function on this side that has most of the code of one on the other, or zero.
func (d *side) holderOf(function string, other *side) result.ProcedureRef {
	body, _ := other.body(function)
	if len(body) == 0 {
		body = []result.Range{{Start: function, End: function}}
	}
	return d.holders().Holder(body)
}

// describe says what both sides know about a function.
func describe(function result.Row, before, after *side) report.Function {
	address := function.Address
	f := report.Function{Address: address, Name: function.Value}
	f.OldBody, _ = before.body(cmp.Or(address, function.Value))
	f.NewBody, _ = after.body(cmp.Or(address, function.Value))
	switch {
	case before.list.lost(address, after.list):
		f.Fate, f.NewBody = report.Vanished, nil
		if f.Holder = after.holderOf(address, before); f.Holder.Address != "" {
			f.Fate = report.Merged
		} else {
			f.HolderUnknown = after.holders().partial
		}
	case after.list.lost(address, before.list):
		f.Fate, f.OldBody = report.Appeared, nil
		if f.Holder = before.holderOf(address, after); f.Holder.Address != "" {
			f.Fate = report.Split
		}
	case before.list.has(address) && after.list.has(address) && before.list.names[address] != after.list.names[address]:
		f.OldName, f.Name = before.list.names[address], after.list.names[address]
	}
	return f
}
