package workflow

import (
	"context"
	"strings"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// OwnFunctions returns the entry of each function that is not an import, or a stub that bears an import's name.
func OwnFunctions(rows []result.ProcedureRow) (entries []string) {
	for _, function := range ownAmong(rows) {
		entries = append(entries, function.Address)
	}
	return entries
}

func (r *run) ownFunctions(ctx context.Context) ([]result.ProcedureRef, error) {
	var rows []result.ProcedureRow
	_, err := r.ask(ctx, ops.ListProcedures, nil, &rows)
	return ownAmong(rows), err
}

func ownAmong(rows []result.ProcedureRow) (own []result.ProcedureRef) {
	byAddress := make(map[string]result.ProcedureRow, len(rows))
	for _, row := range rows {
		byAddress[row.Address] = row
	}
	for _, row := range rows {
		final := row
		const maxHops = 4 // thunks can form a loop
		for hop := 0; hop < maxHops && final.Procedure.ThunkTarget != nil; hop++ {
			final = byAddress[*final.Procedure.ThunkTarget]
		}
		if !final.Procedure.External || final.Value != row.Value && !strings.HasSuffix(final.Value, "::"+row.Value) {
			own = append(own, result.ProcedureRef{Address: row.Address, Name: row.Value})
		}
	}
	return own
}
