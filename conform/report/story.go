package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rea-conform/rea/internal/harness/extents"
)

func (s *subject) name() string { return shorten(cmp.Or(s.Name, s.Address), maxNameBytes) }

func (f Function) label() string { return strings.TrimSpace(f.Name + " " + f.Address) }

// title names the subject, and says how it changed.
func (s *subject) title() string {
	if len(s.Changes) == 0 {
		return s.label()
	}
	return s.label() + ": " + s.Story
}

// story words a function's changes.
func (s *subject) story() string {
	var parts []string
	holder := Function{Name: s.Holder.Name, Address: s.Holder.Address}.label()
	for _, change := range s.Changes {
		text := changeLabels[change]
		switch change {
		case Pseudocode:
			text = "pseudocode"
		case OtherAnswers:
			text = "other answers"
		case Extent:
			text = fmt.Sprintf("extent %d → %d bytes", extents.Size(s.OldBody), extents.Size(s.NewBody))
		case Merged:
			text += " into " + holder
		case Split:
			text += " from " + holder
		case Vanished:
			if !s.HolderUnknown {
				text += ", and no function holds its code"
			}
		case Renamed:
			text += " from " + s.OldName
		case Consequence:
			text += " of " + s.cause.label()
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

func (s *subject) exampleLines() []string {
	e := s.example
	lines := splitLines(e.reason)
	if s.Known != "" {
		return append(lines, "known: "+s.Known)
	}
	if e.difference.Path != "" {
		lines = append(lines, linesOf(e.difference)...)
	}
	for len(lines) > 0 && lines[len(lines)-1] == " " { // pseudocode ends in empty lines
		lines = lines[:len(lines)-1]
	}
	switch {
	case len(s.Changes) == 0:
	case e.inPseudocode:
		lines = slices.DeleteFunc(lines, func(line string) bool { return line == "at "+e.difference.Path })
	default:
		lines = slices.Insert(lines, 0, e.question)
	}
	return lines
}
