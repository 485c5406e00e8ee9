package baseline

import (
	"hash/fnv"
	"regexp"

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

func (s *sheet) inventory() inventory {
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

// Selection narrows a sweep or a check to some functions. The zero value takes everything.
type Selection struct {
	// Function must match a function's name or its entry address.
	Function *regexp.Regexp
	// Shard and Shards keep part number Shard, from 1, of the functions.
	// Questions about the whole binary belong to the first.
	Shard, Shards int
}

func (s Selection) takes(function result.Row) bool {
	if function == (result.Row{}) {
		return s.Function == nil && s.Shard <= 1
	}
	if s.Function != nil && !s.Function.MatchString(function.Value) && !s.Function.MatchString(function.Address) {
		return false
	}
	// By hash, so that a new function moves no other to another shard.
	hash := fnv.New64a()
	if hash.Write([]byte(function.Address)); function.Address == "" {
		hash.Write([]byte(function.Value))
	}
	const spread = 0x9e3779b97f4a7c15 // FNV mixes its last bytes poorly
	return s.Shards == 0 || int(hash.Sum64()*spread>>33)%s.Shards == s.Shard-1
}
