package render

import (
	"fmt"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/core/carry"
)

// Carried writes what became of the annotations of an old build.
func (p *Page) Carried(r carry.Receipt) {
	p.Say("Annotations carried to %s: %d of %d.", r.Path, r.Carried, r.Carried+len(r.Unplaced))
	p.section("Check the prototypes of these functions, whose code changed", rowsOf(r.Review, func(f result.ProcedureRef) []span {
		return []span{address(f.Address), text(f.Name)}
	}))
	p.section("Not placed", rowsOf(r.Unplaced, func(u carry.Unplaced) []span {
		return []span{aside(fmt.Sprint("line ", u.Line)), text(u.Key), text(beginning(u.Value)), {yellow, u.Reason}}
	}))
	if len(r.Unplaced) > 0 {
		p.gap()
		p.Say("To carry one yourself, copy its line into %s, with the new build's address.", r.Path)
		p.Say("For a local variable, use rea annotate-variable. To check a match first, use rea diff --function.")
	}
}

// beginning cuts a value that would crowd out the reason beside it.
func beginning(value string) string {
	const longest = 40
	if letters := []rune(value); len(letters) > longest {
		return string(letters[:longest-1]) + "…"
	}
	return value
}
