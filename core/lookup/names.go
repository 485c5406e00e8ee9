package lookup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/rea-conform/rea/core/fault"
)

const (
	maxSuggestions = 3
	maxCandidates  = 20
	maxShown       = 200 // characters of a name in a message
)

// Nearest returns the few known names that the given one most likely stands for, best first.
func Nearest(name string, known []string) []string {
	type match struct {
		name string
		cost int
	}
	var matches []match
	wanted := bare(name)
	for _, candidate := range known {
		if cost, near := distance(wanted, bare(candidate)); near {
			matches = append(matches, match{candidate, cost})
		}
	}
	slices.SortFunc(matches, func(a, b match) int {
		return cmp.Or(a.cost-b.cost, len(a.name)-len(b.name), strings.Compare(a.name, b.name))
	})
	matches = slices.Compact(matches)
	names := make([]string, min(len(matches), maxSuggestions))
	for i := range names {
		names[i] = matches[i].name
	}
	return names
}

// bare drops what people leave out of a name: its namespace, leading underscores and case.
func bare(name string) string {
	if i := strings.LastIndex(name, "::"); i >= 0 {
		name = name[i+2:]
	}
	return strings.ToLower(strings.TrimLeft(name, "_"))
}

func distance(wanted, candidate string) (cost int, near bool) {
	slack := 1 + min(len(wanted)/4, 3)
	if extra := len(candidate) - len(wanted); -slack <= extra && extra <= slack && len(wanted) <= maxShown {
		if edits := levenshtein.ComputeDistance(wanted, candidate); edits <= slack {
			return edits, true
		}
	}
	return slack + 1, len(wanted) >= 3 && strings.Contains(candidate, wanted)
}

// NotFound reports that no function or symbol (the noun) has a name, and offers the nearest known ones.
func NotFound(operation, noun, name string, known []string) *fault.Error {
	message := fmt.Sprintf("No %s matches %.*q.", noun, maxShown, name)
	if nearest := Nearest(name, known); len(nearest) > 0 {
		for i, near := range nearest {
			nearest[i] = fmt.Sprintf("%.*q", maxShown, near)
		}
		message += " Nearest: " + strings.Join(nearest, ", ") + "."
	}
	return fault.Rejected(operation, fault.NotFound, "%s", message).
		Remedy("Give an exact name or an address; search_procedures and list_names find them.")
}

// Candidate is one of the things that an ambiguous name stands for.
type Candidate struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	// Kind tells apart candidates of one name, such as "import" and "thunk to 0x1000". It may be empty.
	Kind string `json:"kind,omitzero"`
}

// Ambiguous reports that a name stands for several things, and lists them.
func Ambiguous(operation, name string, candidates []Candidate) *fault.Error {
	var listed []string
	for _, c := range candidates[:min(len(candidates), maxCandidates)] {
		text := fmt.Sprintf("%.*q at %s", maxShown, c.Name, c.Address)
		if c.Kind != "" {
			text += " (" + c.Kind + ")"
		}
		listed = append(listed, text)
	}
	if more := len(candidates) - len(listed); more > 0 {
		listed = append(listed, fmt.Sprintf("and %d more", more))
	}
	return fault.Rejected(operation, fault.Ambiguous, "The name %.*q is ambiguous: %s.", maxShown, name, strings.Join(listed, ", ")).
		Remedy("Give the address of the one you mean.")
}
