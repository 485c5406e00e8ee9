package truth

import (
	"path"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/result"
)

// linkage judges list_imports or list_exports.
func (j *judge) linkage(operation string, symbols []Symbol) {
	var rows []result.LinkageRow
	if _, ok := j.question(operation, nil, &rows); !ok {
		return
	}
	listed := map[string]bool{}
	for _, row := range rows {
		switch i := slices.IndexFunc(symbols, func(s Symbol) bool { return s.Name == row.Value }); {
		case i < 0:
			j.fault(operation+" has a false row", "%s at %s", row.Value, row.Address)
		case listed[row.Value]:
			j.fault(operation+" has a row twice", "%s", row.Value)
		default:
			j.linkageRow(operation, row, symbols[i])
		}
		listed[row.Value] = true
	}
	for _, s := range symbols {
		if s.Optional {
			continue
		}
		if j.verdict.Symbols.Count(listed[s.Name]); !listed[s.Name] {
			j.missing(operation, "a row", false, "%s", s.Name)
		}
	}
}

func (j *judge) linkageRow(operation string, row result.LinkageRow, s Symbol) {
	if s.Address != 0 && !s.Optional && row.Address != j.loaded(s.Address) {
		j.fault(operation+" has a wrong address", "%s is at %s, not %s", s.Name, j.loaded(s.Address), row.Address)
	}
	if s.Kind != "" && row.Kind != s.Kind && row.Kind != result.UnknownSymbol {
		j.fault(operation+" has a wrong kind", "%s is %s, not %s", s.Name, s.Kind, row.Kind)
	}
	library := "no library"
	if row.Library != nil {
		library = *row.Library
	}
	if s.Library != "" && !strings.EqualFold(path.Base(library), path.Base(s.Library)) {
		j.fault(operation+" has a wrong library", "%s is from %s, not %s", s.Name, s.Library, library)
	}
	if count, asked := j.callerCounts[s.Name]; asked && row.CallerCount == nil {
		j.fault(operation+" has no caller_count", "%s has %d callers", s.Name, count)
	} else if asked && *row.CallerCount != count {
		j.fault(operation+" has a wrong caller_count", "%s has %d callers, not %d", s.Name, count, *row.CallerCount)
	}
}
