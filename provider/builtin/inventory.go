package builtin

import (
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

func listDocuments(q *question, _ ops.NoParams) ([]string, error) {
	return []string{q.target.Document()}, nil
}

func listSegments(q *question, _ ops.DocumentParams) ([]result.Segment, error) {
	return q.segments(), nil
}

func (q *question) segments() []result.Segment {
	segments := make([]result.Segment, len(q.image.Sections))
	for i, s := range q.image.Sections {
		segments[i] = result.Segment{
			Name: s.Name, Start: result.FormatAddress(s.Addr), End: result.FormatAddress(s.End()),
			Readable: s.Readable, Writable: s.Writable, Executable: s.Executable, Initialized: s.Bytes != nil,
			Permissions: result.Permissions{Available: true, Source: fromSections}, Provenance: fromSections,
			AddressSpace: defaultSpace, ImageBase: result.FormatAddress(q.image.Base),
		}
	}
	return segments
}

func readInventorySummary(q *question, _ ops.NoParams) (result.InventorySummary, error) {
	return result.InventorySummary{
		Document: q.target.Document(), Segments: q.segments(),
		ProcedureCount: len(q.program.Functions()), StringCount: len(q.program.Strings()),
	}, nil
}

func listProcedures(q *question, _ ops.DocumentParams) ([]result.ProcedureRow, error) {
	return q.procedureRows(), nil
}

func (q *question) procedureRows() []result.ProcedureRow {
	functions := q.program.Functions()
	rows := make([]result.ProcedureRow, len(functions))
	// Demangling is most of the work.
	parallel.For(len(rows), func(i int) {
		f := functions[i]
		target := entryOrNull(q.program.ThunkTarget(f))
		rows[i] = result.ProcedureRow{
			Address: entryOf(f), Value: q.program.FunctionName(f),
			Procedure: result.ProcedureKind{External: f.Import != 0, Thunk: target != nil, ThunkTarget: target},
		}
	})
	return rows
}

func listStrings(q *question, p ops.StringsParams) ([]result.StringRow, error) {
	var listed []program.String
	if p.Address == "" {
		listed = q.program.Strings()
	} else if addr, err := q.parseAddress(p.Address); err != nil {
		return nil, err
	} else if s, ok := q.program.StringAround(addr.Offset); ok && addr == (result.Address{Offset: s.Addr}) {
		listed = append(listed, s)
	}
	rows := make([]result.StringRow, len(listed))
	for i, s := range listed {
		info := result.StringInfo{Encoding: s.Encoding(), Termination: result.TerminationPresent, ByteLength: s.Size()}
		rows[i] = result.StringRow{Address: result.FormatAddress(s.Addr), Value: s.Value(), String: info}
	}
	return rows, nil
}
