package builtin

import (
	"cmp"
	"slices"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

var nameSourceText = map[program.Source]string{program.Stated: "imported", program.Derived: "analysis", program.Given: "user_defined", program.Generated: "default"}

func listNames(q *question, p ops.NamesParams) ([]result.NameRow, error) {
	if name := p.Name; name != "" {
		var rows []result.NameRow
		for _, place := range q.placesNamed(name, program.Qualified) {
			rows = q.appendNames(rows, addressAt(place))
		}
		return slices.DeleteFunc(rows, func(row result.NameRow) bool { return row.Value != name }), nil
	}
	if p.Address == "" {
		return q.allNames(), nil
	}
	addr, err := q.parseAddress(p.Address)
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
		names, function = []program.Name{{Value: q.program.ImportName(number)}}, q.program.ListedImport(number)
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

func addressName(q *question, p ops.AddressNameParams) (*string, error) {
	addr, err := q.parseAddress(p.Address)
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
		return &name
	}
	return nil
}
