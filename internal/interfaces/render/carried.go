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
		return []span{aside(fmt.Sprint("line ", u.Line)), text(u.Key), textf("%.40s", u.Value), {yellow, u.Reason}}
	}))
}
