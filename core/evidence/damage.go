package evidence

import (
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/result"
)

// DamagePrefix starts a limitation which says that an answer may depend on an accident
// of this run, such as work that was lost unseen. Another run could answer differently.
const DamagePrefix = result.NotePrefix + "This answer is not kept, because "

// Damaged reports whether the answer must stay out of every cache and recording.
// A composed answer quotes the limitations of its parts, and so is damaged with them.
func (a Answer) Damaged() bool {
	return slices.ContainsFunc(a.Limitations, func(sentence string) bool { return strings.Contains(sentence, DamagePrefix) })
}
