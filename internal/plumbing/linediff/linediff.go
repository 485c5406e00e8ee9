// Package linediff finds the lines in which two texts differ.
package linediff

import (
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"
)

// Change replaces the old lines from Start to End by the new lines from ReplStart to ReplEnd.
type Change = lcs.Diff

// Hunks returns the hunks of a unified diff.
func Hunks(before, after string) string {
	before, after = before+"\n", after+"\n"
	olds, news := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	offsets := make([]int, len(olds)+1)
	for i, line := range olds {
		offsets[i+1] = offsets[i] + len(line)
	}
	var edits []udiff.Edit
	for _, c := range Changes(olds, news) {
		edits = append(edits, udiff.Edit{Start: offsets[c.Start], End: offsets[c.End], New: strings.Join(news[c.ReplStart:c.ReplEnd], "")})
	}
	unified, _ := udiff.ToUnified("old", "new", before, edits, udiff.DefaultContextLines) // the edits are in order
	_, hunks, _ := strings.Cut(unified, "+++ new\n")
	return hunks
}

// Changes lists the changes between two lists of lines, in order.
func Changes(before, after []string) []Change {
	return appendChanges(nil, before, after, Change{End: len(before), ReplEnd: len(after)}, 0)
}

// appendChanges compares one stretch. The library gives up after a hundred edits, so
// a stretch with more is cut at the lines that occur once on each side, and compared in pieces.
func appendChanges(changes []Change, before, after []string, in Change, depth int) []Change {
	const exactEdits, maxDepth = 90, 16
	olds, news := before[in.Start:in.End], after[in.ReplStart:in.ReplEnd]
	found, edits := lcs.DiffLines(olds, news), 0
	for _, c := range found {
		edits += c.End - c.Start + c.ReplEnd - c.ReplStart
	}
	exact := edits <= exactEdits || len(olds) == 0 || len(news) == 0 || depth == maxDepth
	if !exact {
		if pieces := betweenUniqueLines(olds, news); pieces != nil {
			found = pieces
		}
	}
	for _, c := range found {
		c = Change{Start: in.Start + c.Start, End: in.Start + c.End, ReplStart: in.ReplStart + c.ReplStart, ReplEnd: in.ReplStart + c.ReplEnd}
		if exact || c == in {
			changes = append(changes, c)
		} else {
			changes = appendChanges(changes, before, after, c, depth+1)
		}
	}
	return changes
}

// betweenUniqueLines returns the stretches around the longest chain of lines that each side has once, or nil if there is none.
func betweenUniqueLines(before, after []string) (pieces []Change) {
	type seen struct{ olds, news, at int }
	lines := map[string]seen{}
	for _, line := range before {
		lines[line] = seen{olds: lines[line].olds + 1}
	}
	for at, line := range after {
		lines[line] = seen{lines[line].olds, lines[line].news + 1, at}
	}
	type link struct {
		before, after int
		previous      *link
	}
	var ends []*link // of the best chain of each length
	for at, line := range before {
		if s := lines[line]; s.olds == 1 && s.news == 1 {
			length := sort.Search(len(ends), func(i int) bool { return ends[i].after > s.at })
			next := &link{before: at, after: s.at}
			if length > 0 {
				next.previous = ends[length-1]
			}
			if length == len(ends) {
				ends = append(ends, nil)
			}
			ends[length] = next
		}
	}
	if ends == nil {
		return nil
	}
	piece := Change{End: len(before), ReplEnd: len(after)}
	for l := ends[len(ends)-1]; l != nil; l = l.previous {
		piece.Start, piece.ReplStart = l.before+1, l.after+1
		pieces, piece = append(pieces, piece), Change{End: l.before, ReplEnd: l.after}
	}
	pieces = append(pieces, piece)
	slices.Reverse(pieces)
	return pieces
}
