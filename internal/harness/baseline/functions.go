package baseline

import (
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// listFunctions is the question whose answer names a target's functions.
var listFunctions = transcript.Question{Operation: ops.ListProcedures, Parameters: canon.Value("{}")}

// inventory is a target's functions. Without a recorded list, rows is nil.
type inventory struct {
	rows  []result.Row
	names map[string]string // by entry address
}

func (s *targetAnswers) inventory() inventory {
	var list inventory
	if e := s.find(listFunctions); e == nil || e.exchange().Result.Decode(&list.rows) != nil {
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

// without returns the functions that the other list lacks, if both lists are known.
func (list inventory) without(other inventory) (rows []result.Row) {
	for _, row := range list.rows {
		if other.rows != nil && !other.has(row.Address) {
			rows = append(rows, row)
		}
	}
	return rows
}

// function returns the function that a question is about, as far as the list
// tells. It is zero for a question about the whole binary.
func (list inventory) function(e *entry) result.Row {
	switch named := e.Parameters.Get("procedure").Text(); {
	case list.has(e.about) && e.Operation != ops.InspectDataType:
		return result.Row{Address: e.about, Value: list.names[e.about]}
	case result.IsExplicitAddress(named):
		return result.Row{Address: named}
	default:
		return result.Row{Value: named}
	}
}
