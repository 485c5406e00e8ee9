package report

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/harness/extents"
)

// causeIndex finds the changed functions that explain a difference in another answer.
type causeIndex struct {
	entries       map[string]*subject
	before, after extents.Index[*subject]
	renames       renames
	cameOrWent    []*subject
}

func newCauseIndex(changed []*subject, renames renames) causeIndex {
	index := causeIndex{entries: map[string]*subject{}, renames: renames}
	for _, s := range changed {
		index.entries[s.Address] = s
		index.before.Add(s.OldBody, s)
		index.after.Add(s.NewBody, s)
		if s.Fate != "" {
			index.cameOrWent = append(index.cameOrWent, s)
		}
	}
	index.before.Sort()
	index.after.Sort()
	return index
}

// of returns nil unless functions other than the case's own explain all of the difference.
func (index *causeIndex) of(c Case, d Difference, own *subject) (causes []*subject) {
	if d.Field == "result.procedure_count" {
		return index.cameOrWent
	}
	if causes = index.renames.explaining(c, d); causes != nil {
		return causes
	}
	for _, address := range d.About {
		cause := index.entries[address]
		if cause == nil {
			if cause = index.before.At(address); cause == nil {
				cause = index.after.At(address)
			}
		}
		if cause == nil || cause == own {
			return nil
		}
		causes = append(causes, cause)
	}
	return causes
}

// lacks reports whether an address is outside the function on both sides.
func (f Function) lacks(address string) bool {
	holds := func(r result.Range) bool {
		return result.CompareAddresses(r.Start, address) <= 0 && result.CompareAddresses(address, r.End) <= 0
	}
	return address != f.Address && !slices.ContainsFunc(f.OldBody, holds) && !slices.ContainsFunc(f.NewBody, holds)
}

// renames holds the functions that were renamed, by their old names.
type renames map[string]*subject

var codeToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\w+(?:::\w+)*|\S`)
})

// explaining returns the functions whose new names are all that differs in some pseudocode, or nil.
func (r renames) explaining(c Case, d Difference) (causes []*subject) {
	if len(r) == 0 || !isPseudocode(c, d) {
		return nil
	}
	var before, after []string // as tokens, since a longer name wraps the lines elsewhere
	for line := range strings.Lines(d.Lines) {
		if line[0] == '-' || line[0] == ' ' {
			before = append(before, codeToken().FindAllString(line[1:], -1)...)
		}
		if line[0] == '+' || line[0] == ' ' {
			after = append(after, codeToken().FindAllString(line[1:], -1)...)
		}
	}
	if len(before) != len(after) {
		return nil
	}
	for i, token := range before {
		if token == after[i] {
			continue
		}
		if r[token] == nil || r[token].Name != after[i] {
			return nil
		}
		causes = append(causes, r[token])
	}
	return causes
}
