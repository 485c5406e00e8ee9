// Package carry takes the annotations of one build to the next. It places a fact only where the match is sure, and lists the rest.
package carry

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/annotations/cdecl"
	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/core/result"
)

// Receipt says what became of the annotations.
type Receipt struct {
	Path string `json:"path"`
	// Carried counts the facts and declarations that the new file now holds.
	Carried int `json:"carried"`
	// Review lists the functions that were given a prototype or parameters, and whose code changed.
	Review   []result.ProcedureRef `json:"review"`
	Unplaced []Unplaced            `json:"unplaced"`
}

// Unplaced is an annotation that was not carried.
type Unplaced struct {
	Line   int    `json:"line"` // in the old file
	Key    string `json:"key"`  // as that file spells it
	Value  string `json:"value"`
	Reason string `json:"reason"`
}

// Into adds the annotations of the old build to the file of the new one. What that file says already stays as it is.
func Into(file *annotations.File, path string, olds *annotations.Set, c *match.Comparison) (receipt Receipt, err error) {
	locator := c.Locator()
	_, err = file.Update(func(held *annotations.Set) (*annotations.Set, error) {
		receipt = Receipt{Path: path}
		var facts []annotations.Fact
		placed := map[annotations.Key]string{}
		for _, old := range olds.Facts() {
			fact, changed, reason := place(locator, old)
			if reason == "" {
				reason = conflict(held, placed, fact)
			}
			if reason != "" {
				receipt.Unplaced = append(receipt.Unplaced, Unplaced{old.Line, old.String(), old.Value, reason})
				continue
			}
			if receipt.Carried++; held.Get(fact.Key) == "" {
				facts, placed[fact.Key] = append(facts, fact), fact.Value
			}
			if changed && isAboutPrototype(fact) {
				receipt.Review = append(receipt.Review, result.ProcedureRef{Address: fact.Address.String(), Name: olds.NameAt(old.Address)})
			}
		}
		receipt.Review = slices.Compact(receipt.Review)
		merged := held.Declare(receipt.declarations(olds, held)...)
		return merged.With(facts...)
	})
	return receipt, err
}

// Shared returns the annotations of the old build that have a sure place in the new one, first at their old addresses and then
// at their new. Under these, the code of the two builds differs only where the builds do.
func Shared(olds *annotations.Set, c *match.Comparison) (sets [2]*annotations.Set, err error) {
	locator := c.Locator()
	var facts [2][]annotations.Fact
	placed := map[annotations.Key]string{}
	for _, old := range olds.Facts() {
		if fact, _, reason := place(locator, old); reason == "" && conflict(nil, placed, fact) == "" {
			facts[0], facts[1], placed[fact.Key] = append(facts[0], old), append(facts[1], fact), fact.Value
		}
	}
	declared := new(annotations.Set).Declare(olds.Declarations()...)
	if sets[0], err = declared.With(facts[0]...); err == nil {
		sets[1], err = declared.With(facts[1]...)
	}
	return sets, err
}

func isAboutPrototype(fact annotations.Fact) bool {
	return fact.Kind == annotations.Signature || fact.Kind == annotations.Parameters || fact.IsParameter()
}

// place returns the fact for the new build and whether its function changed, or else the reason that it has no place.
func place(locator *match.Locator, fact annotations.Fact) (_ annotations.Fact, changed bool, reason string) {
	if fact.Address.Space != "" {
		return fact, false, "It is outside the program's memory."
	}
	at := locator.Locate(fact.Address.Offset)
	row := at.Function
	changed = at.Rewritten
	switch {
	case row == nil && !at.Known:
		return fact, false, "No function shows for sure where this data went."
	case row != nil && row.Status == match.Removed:
		return fact, false, "The function has no counterpart."
	case row != nil && row.Doubtful:
		return fact, false, "The function may now be at " + result.FormatAddress(locator.New.Functions[row.New].Address) + ", but the match is doubtful."
	case changed && (!at.AtEntry || fact.Variable != "" && !fact.IsParameter()):
		return fact, false, "The function, now at " + result.FormatAddress(locator.New.Functions[row.New].Address) + ", has changed."
	case !at.Known:
		return fact, false, "No instruction of the new build stands for this address."
	}
	// A variable in a register is known by the instruction that first sets it, which padding may have moved.
	if register, distance, inRegister := strings.Cut(fact.Variable, "@"); inRegister {
		offset, err := strconv.ParseInt(distance, 0, 64)
		setter := locator.Locate(fact.Address.Offset + uint64(offset))
		if err != nil || !setter.Known || setter.Function != row {
			return fact, false, "No instruction of the new build stands for the one that sets this variable."
		}
		fact.Variable = fmt.Sprintf("%s@%#x", register, int64(setter.New-at.New))
	}
	fact.Address = result.Address{Offset: at.New}
	return fact, changed, ""
}

func conflict(held *annotations.Set, placed map[annotations.Key]string, fact annotations.Fact) string {
	if value := held.Get(fact.Key); value != "" && value != fact.Value {
		return fmt.Sprintf("The new file already has another value for %s.", fact.Key)
	}
	if value, taken := placed[fact.Key]; taken && value != fact.Value {
		return fmt.Sprintf("Another annotation was carried to %s, as the new build merges the two places.", fact.Key)
	}
	return ""
}

// declarations returns the old declarations that the new file lacks, and counts them all.
func (r *Receipt) declarations(olds, held *annotations.Set) (lacking []annotations.Declaration) {
	texts := func(set *annotations.Set) map[string]bool {
		all := map[string]bool{}
		for _, d := range set.Declarations() {
			all[cdecl.Normalized(d.Text)] = true
		}
		return all
	}
	had, merged := texts(held), texts(olds.Declare(held.Declarations()...))
	for _, d := range olds.Declarations() {
		if text := cdecl.Normalized(d.Text); !merged[text] {
			r.Unplaced = append(r.Unplaced, Unplaced{d.Line, d.Name, d.Text, "The new file already declares it in another way."})
		} else if r.Carried++; !had[text] {
			lacking = append(lacking, d)
		}
	}
	return lacking
}
