package builtin

import (
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

func listImports(q *question, _ ops.DocumentParams) ([]result.LinkageRow, error) {
	rows := make([]result.LinkageRow, len(q.program.Imports))
	for i, imported := range q.program.Imports {
		place := program.Place{Import: int32(i + 1)}
		rows[i] = linkageRow(place, imported.Name, importKind(q.program, place.Import), imported.From)
		rows[i].CallerCount = q.countUsers(place, rows[i].Kind)
	}
	return rows, nil
}

func listExports(q *question, _ ops.DocumentParams) ([]result.LinkageRow, error) {
	exports := q.program.SortedExports()
	rows := make([]result.LinkageRow, len(exports))
	for i, e := range exports {
		place := program.Place{Addr: e.Addr}
		rows[i] = linkageRow(place, e.Name, exportKind(e), e.Forward)
		if i > 0 && exports[i-1].Addr == e.Addr { // any number of names may share an address
			rows[i].CallerCount = rows[i-1].CallerCount
		} else {
			rows[i].CallerCount = q.countUsers(place, rows[i].Kind)
		}
	}
	return rows, nil
}

func linkageRow(place program.Place, name, kind, library string) result.LinkageRow {
	row := result.LinkageRow{Address: addressAt(place).String(), Value: name, Kind: kind}
	if library != "" {
		row.Library = &library
	}
	return row
}

// countUsers counts the callers of a function, or the functions that refer to data. It is nil if the code is not read.
func (q *question) countUsers(place program.Place, kind string) *int {
	if q.image.NoCode != "" {
		return nil
	}
	var users []*program.Function
	if f := q.program.FunctionIn(place); f != nil && kind == result.FunctionSymbol {
		users, _, _ = q.findCallers(f)
	} else if place != (program.Place{}) {
		for _, ref := range q.program.RefsThrough(place) {
			users = append(users, q.program.FunctionContaining(ref.From))
		}
	}
	return new(len(inAddressOrder(users)))
}

func importKind(p *program.Program, number int32) string {
	switch {
	case p.IsImportedFunction(number):
		return result.FunctionSymbol
	case p.Imports[number-1].Data:
		return result.DataSymbol
	}
	return result.UnknownSymbol
}

func exportKind(e objfile.Export) string {
	switch {
	case e.Forward != "":
		return result.UnknownSymbol
	case e.Function:
		return result.FunctionSymbol
	}
	return result.DataSymbol
}
