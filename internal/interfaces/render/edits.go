package render

import (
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
