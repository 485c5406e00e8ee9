package builtin

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/parallel"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

func listDocuments(q *question) (any, error) { return []string{q.target.Document()}, nil }

func listSegments(q *question) (any, error) { return q.segments(), nil }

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

func readInventorySummary(q *question) (any, error) {
	return result.InventorySummary{
		Document: q.target.Document(), Segments: q.segments(),
		ProcedureCount: len(q.program.Functions()), StringCount: len(q.program.Strings()),
	}, nil
}

func listProcedures(q *question) (any, error) { return q.procedureRows(), nil }

func (q *question) procedureRows() []result.ProcedureRow {
	functions := q.program.Functions()
	rows := make([]result.ProcedureRow, len(functions))
	// Demangling is most of the work, and no step fails.
	_ = parallel.Each(len(rows), func(_ *struct{}, i int) error {
		f := functions[i]
		target := entryOrNull(q.program.ThunkTarget(f))
		rows[i] = result.ProcedureRow{
			Address: entryOf(f), Value: q.program.FunctionName(f),
			Procedure: result.ProcedureKind{External: f.Import != 0, Thunk: target != nil, ThunkTarget: target},
		}
		return nil
	})
	return rows
}

func searchProcedures(q *question) (any, error) {
	matches, err := q.matcher()
	if err != nil {
		return nil, err
	}
	var rows []result.Row
	for _, row := range q.procedureRows() {
		if matches(row.Value) {
			rows = append(rows, result.Row{Address: row.Address, Value: row.Value})
		}
	}
	return rows, nil
}

func listStrings(q *question) (any, error) {
	var listed []program.String
	if q.text("address") == "" {
		listed = q.program.Strings()
	} else if addr, err := q.address("address"); err != nil {
		return nil, err
	} else if s, ok := q.program.StringAround(addr.Offset); ok && addr == (result.Address{Offset: s.Addr}) {
		listed = append(listed, s)
	}
	rows := make([]result.StringRow, len(listed))
	for i, s := range listed {
		value, info := s.Value(), result.StringInfo{Encoding: "US-ASCII", Termination: result.TerminationPresent, ByteLength: s.Size()}
		if s.Wide {
			info.Encoding = "UTF-16"
		} else if !isASCII(value) {
			info.Encoding = "UTF-8"
		}
		rows[i] = result.StringRow{Address: result.FormatAddress(s.Addr), Value: value, String: info}
	}
	return rows, nil
}

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }

func searchStrings(q *question) (any, error) {
	matches, err := q.matcher()
	if err != nil {
		return nil, err
	}
	var rows []result.Row
	for _, s := range q.program.Strings() {
		if value := s.Value(); matches(value) {
			rows = append(rows, result.Row{Address: result.FormatAddress(s.Addr), Value: value})
		}
		if err := q.ctx.Err(); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (q *question) matcher() (func(string) bool, error) {
	pattern, exactCase := q.text("pattern"), q.parameters.Get("case_sensitive").String() == "true"
	switch literal := q.text("mode") != "regex"; {
	case literal && exactCase:
		return func(value string) bool { return strings.Contains(value, pattern) }, nil
	case literal:
		folded := fold(pattern)
		return func(value string) bool { return strings.Contains(fold(value), folded) }, nil
	case !exactCase:
		pattern = "(?i)" + pattern
	}
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return nil, q.reject("The built-in provider takes regular expressions in RE2 syntax: %.200v.", err)
	}
	return expression.MatchString, nil
}

// fold goes through upper case so that letters with two lower forms, such as sigma, meet.
func fold(text string) string {
	if !isASCII(text) {
		text = strings.ToUpper(text)
	}
	return strings.ToLower(text)
}

var nameSourceText = map[program.Source]string{program.Stated: "imported", program.Derived: "analysis", program.Generated: "default"}

func listNames(q *question) (any, error) {
	if name := q.text("name"); name != "" {
		var rows []result.NameRow
		for _, addr := range q.addressesNamed(name) {
			rows = q.appendNames(rows, addr)
		}
		return slices.DeleteFunc(rows, func(row result.NameRow) bool { return row.Value != name }), nil
	}
	if q.text("address") == "" {
		return q.allNames(), nil
	}
	addr, err := q.address("address")
	if err != nil {
		return nil, err
	}
	return q.appendNames(nil, addr), nil
}

func (q *question) allNames() []result.NameRow {
	var rows []result.NameRow
	for i := range q.program.Imports {
		rows = q.appendNames(rows, importAddress(int32(i+1)))
	}
	for _, addr := range q.program.NamedAddresses() {
		rows = q.appendNames(rows, result.Address{Offset: addr})
	}
	return rows
}

func (q *question) appendNames(rows []result.NameRow, addr result.Address) []result.NameRow {
	var names []program.Name
	var function *program.Function
	if number := q.importAt(addr); number != 0 {
		names, function = []program.Name{{Value: q.program.ImportName(number)}}, q.program.Imported(addr.Offset)
	} else if addr.Space == "" {
		names, function = q.program.NamesAt(addr.Offset), q.program.FunctionAt(addr.Offset)
	}
	first := len(rows)
	for i, name := range names {
		symbol := result.SymbolInfo{Primary: i == 0, Dynamic: name.Source == program.Generated, External: addr.Space != "", Type: "label", Source: nameSourceText[name.Source]}
		if function != nil && symbol.Primary {
			symbol.Type = "function"
		}
		rows = append(rows, result.NameRow{Address: addr.String(), Value: name.Value, Symbol: symbol})
	}
	slices.SortFunc(rows[first:], func(a, b result.NameRow) int { return cmp.Compare(a.Value, b.Value) })
	return rows
}

func addressName(q *question) (any, error) {
	addr, err := q.address("address")
	if err != nil {
		return nil, err
	}
	return q.nameAt(addr), nil
}

func (q *question) nameAt(addr result.Address) *string {
	if number := q.importAt(addr); number != 0 {
		return new(q.program.ImportName(number))
	}
	if name, ok := q.program.NameAt(addr.Offset); ok && addr.Space == "" {
		return &name.Value
	}
	return nil
}
