package editor

import (
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

func (r *run) defineTypes(p ops.DefineParams) (_ any, err error) {
	var change annotations.Change
	if p.Declarations != "" {
		if change.Declared, err = annotations.ParseDeclarations(p.Declarations); err != nil {
			return nil, r.refuse("The declarations cannot be read: %v.", err)
		}
	}
	for name := range strings.FieldsFuncSeq(p.Remove, func(r rune) bool { return r == ',' }) {
		name = strings.Join(strings.Fields(name), " ")
		if _, declared := r.Before.Undeclare(name); !declared {
			return nil, lookup.NotFound(r.Operation, "annotated type", name, typeNames(r.Before.Declarations())).Remedy("list_native_data_types shows them.")
		}
		change.Undeclared = append(change.Undeclared, name)
	}
	if err := r.propose(change); err != nil {
		return nil, err
	}
	var rows []result.DataTypeRow
	err = r.read(ops.ListDataTypes, ops.NoParams{}, &rows)
	defined := typeNames(change.Declared)
	rows = slices.DeleteFunc(rows, func(row result.DataTypeRow) bool { return !row.Annotated || !slices.Contains(defined, row.Name) })
	return result.Definition{Types: rows, Removed: change.Undeclared, Effects: r.effects()}, err
}

func typeNames(declarations []annotations.Declaration) (names []string) {
	for _, d := range declarations {
		names = append(names, d.TypeNames()...)
	}
	return names
}
