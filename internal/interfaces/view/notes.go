package view

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/workflow"
)

const maxNotes = 20

// Notes returns the limitations that are about this one answer. It leaves out those that every
// answer to the operation carries, unless nothing was found: they say what was searched.
func (p *Page) Notes() []string {
	r := p.Record
	notes := textsOf(r.Coverage.Get("limitations"))
	if reason := r.Coverage.Get("reason").Text(); reason != "" {
		notes = append(notes, reason)
	}
	var standing []string
	if p.unnamed != "" {
		standing = append(standing, p.unnamed)
	}
	if len(p.Names) > 0 && r.Edited() { // otherwise the profile, which is hashed, decides the names
		standing = append(standing, "The names beside the addresses follow your edits so far, and the Evidence id does not cover them.")
	}
	empty, upstream := foundNothing(r), p.Upstream()
	source := fmt.Sprintf("%s (%s %s) ", upstream.Name, upstream.ID, upstream.Version) // starts each limitation of a composed answer's parts
	for _, text := range r.ShownLimitations() {
		if rest, composed := strings.CutPrefix(text, source); composed {
			_, text, _ = strings.Cut(rest, ": ") // after the operation
		}
		switch {
		case evidence.IsDamage(text) || text == evidence.EditedSentence || text == evidence.ReplaySentence:
			standing = append(standing, text)
		case strings.HasPrefix(text, result.NotePrefix):
			notes = append(notes, text)
		case empty && text != workflow.DerivedNote && !slices.Contains(standing, text):
			standing = append(standing, text)
		}
	}
	return append(fold(notes), standing...)
}

// Upstream returns the provider whose answers a composed one was made from, or else zero.
func (p *Page) Upstream() (provider profile.Provider) {
	if p.Record.Profile != nil {
		_ = p.Record.Profile.Parameters.Get("upstream_analysis_profile", "provider").Decode(&provider) // only a composed answer has one
	}
	return provider
}

// addressList matches what sets two notes of a kind apart: "0x10", or "0x10, 0x20 and 3 more".
var addressList = sync.OnceValue(func() *regexp.Regexp {
	const address = `(?:\w+:)?0x[0-9a-f]+`
	return regexp.MustCompile(address + `(?:(?:,| and|, and) ` + address + `)*(?:,? and \d+ (?:more|others?))?`)
})

// fold gives the first of the notes that differ only in their addresses, with their count, and at most maxNotes kinds.
func fold(notes []string) (folded []string) {
	var counts []int
	seen, kinds := map[string]bool{}, map[string]int{}
	for _, note := range notes {
		if seen[note] {
			continue
		}
		seen[note] = true
		kind := note
		if len(notes) > 1 {
			kind = addressList().ReplaceAllString(note, "")
		}
		if _, known := kinds[kind]; !known {
			kinds[kind], folded, counts = len(folded), append(folded, note), append(counts, 0)
		}
		counts[kinds[kind]]++
	}
	more := 0
	for i, count := range counts {
		if i >= maxNotes {
			more += count
		}
		if count > 1 {
			folded[i] += fmt.Sprintf(" (1 of %d such notes; the rest are at other addresses.)", count)
		}
	}
	if len(folded) > maxNotes+1 {
		return append(folded[:maxNotes], fmt.Sprintf("The full record has %d more such notes.", more))
	}
	return folded
}

// foundNothing reports whether an answer is a "no", which a limit of the provider could explain.
func foundNothing(r *evidence.Record) bool {
	switch v := r.Result; r.Operation {
	case ops.TraceFeature:
		return workflow.IsEmpty(v.Get("references"))
	case ops.FindXrefsToName:
		return workflow.IsEmpty(v.Get("xrefs"))
	case ops.SearchBytes:
		return workflow.IsEmpty(v.Get("matches"))
	case ops.ProcedureReferences:
		return workflow.IsEmpty(v.Get("references"))
	case ops.TraceCallPath:
		return !v.Get("goal").IsNull() && workflow.IsEmpty(v.Get("traversal_path"))
	case ops.GetCallGraph:
		return v.Get("graph", "1") == nil
	default:
		return v.IsArray() && workflow.IsEmpty(v)
	}
}
