package render

import (
	"cmp"

	"github.com/rea-conform/rea/core/result"
)

func (a answer) renamed(applied bool) {
	given := a.record.Parameters
	a.table("", [][]span{{verdict(applied), address(given.Get("address").Text()), text(given.Get("name").Text())}})
}

func (a answer) renamedSeveral(applied map[string]bool) {
	var rows [][]span
	for at, name := range a.record.Parameters.Get("names").Members() {
		rows = append(rows, []span{verdict(applied[at]), address(at), text(name.Text())})
	}
	a.list(rows)
}

func (a answer) annotation(edit result.Annotation) { a.dossier(edit.Dossier) }

func (a answer) edit(edit result.Edit) {
	if edit.Pseudocode != nil {
		a.pseudocode(*edit.Pseudocode)
		return
	}
	row := []span{address(edit.Annotations.Address)}
	for _, value := range []*string{edit.Annotations.Type, edit.Annotations.Name, edit.Annotations.Comment} {
		if value != nil {
			row = append(row, text(*value))
		}
	}
	if len(row) == 1 {
		row = append(row, aside("has no annotation now"))
	}
	a.table("", [][]span{row})
}

func (a answer) definition(defined result.Definition) {
	if len(defined.Types) > 0 {
		a.dataTypes(defined.Types)
	}
	for _, name := range defined.Removed {
		a.line(text("removed " + name))
	}
}

func (a answer) dataTypes(types []result.DataTypeRow) {
	a.list(rowsOf(types, func(t result.DataTypeRow) []span {
		return []span{text(t.Kind), text(t.Name), text(cmp.Or(when(t.SizeBytes == nil, "no size"), show(t.SizeBytes)+" bytes")), aside(t.ID)}
	}))
}

func (a answer) variables(found result.Variables) {
	a.list(rowsOf(found.Variables, func(v result.Variable) []span {
		return []span{text(v.Type), text(v.Name), aside(cmp.Or(v.Place, v.Address))}
	}))
}
