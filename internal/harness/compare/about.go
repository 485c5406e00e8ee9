package compare

import (
	"github.com/rea-conform/rea/conform/diff"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/result"
)

// locators are the members that give the address that an object describes, the most telling first.
var locators = []string{"address", "source_address"}

// addressIn returns the address that an object described before, or else now.
func addressIn(members []memberPair) string {
	for _, name := range locators {
		for _, m := range members {
			if m.name == name && m.before.IsString() {
				return m.before.Text()
			} else if m.name == name && m.after.IsString() {
				return m.after.Text()
			}
		}
	}
	return ""
}

// addressOf returns the address that a difference describes, or "". By it, a report tells a
// function's own change from its copy of what another function looks like.
func (w *walker) addressOf(kind diff.Kind, d diff.Difference) string {
	if kind != diff.Observation || w.operations != nil { // p-code is always the function's own
		return ""
	}
	for _, v := range []canon.Value{d.Old, d.New} {
		for _, name := range locators {
			if address := v.Get(name); address.IsString() {
				return address.Text()
			}
		}
		if w.about == "" && w.name == "" && result.IsExplicitAddress(v.Text()) { // in a list of addresses
			return v.Text()
		}
	}
	return w.about
}
