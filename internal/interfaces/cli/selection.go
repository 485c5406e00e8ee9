package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
)

// selection is the parsed value of --filter-output. Nil keeps everything.
type selection map[string]*branch

// branch is what to keep of one member.
type branch struct {
	sliced     bool
	start, end int
	whole      bool
	below      selection
}

func parseSelection(text string) (selection, error) {
	if text == "" {
		return nil, nil
	}
	root, inSlice := selection{}, false
	paths := strings.FieldsFunc(text, func(r rune) bool {
		inSlice = r == '[' || inSlice && r != ']'
		return r == ',' && !inSlice
	})
	for _, path := range paths {
		level, b := root, (*branch)(nil)
		for step := range strings.SplitSeq(strings.TrimSpace(path), ".") {
			name, bounds, sliced := strings.Cut(step, "[")
			if level[name] == nil {
				level[name] = &branch{below: selection{}}
			}
			if b = level[name]; sliced {
				b.sliced = true
				if _, err := fmt.Sscanf(bounds, "%d,%d]", &b.start, &b.end); err != nil || b.start < 0 || b.end < b.start {
					return nil, fmt.Errorf("%q has no valid [start,end]", step)
				}
			}
			level = b.below
		}
		b.whole = true
	}
	return root, nil
}

// apply keeps the selected members. A key that the top level lacks is an error, as it is most likely a typing mistake.
func (s selection) apply(v canon.Value) (canon.Value, error) {
	if s == nil {
		return v, nil
	}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if v.Get(name) == nil {
			var known []string
			for member := range v.Members() {
				known = append(known, member)
			}
			return nil, fault.New(fault.InvalidRequest, "The output has no key %.60q for --filter-output.", name).Remedy("Choose from %s.", strings.Join(known, ", "))
		}
	}
	return canon.Join(s.keep(v)), nil
}

func (s selection) keep(v canon.Value) canon.Node {
	if v.IsArray() {
		var kept canon.Array[canon.Node]
		for _, element := range v.Elements() {
			kept = append(kept, s.keep(element))
		}
		return kept
	}
	if !v.IsObject() {
		return v
	}
	kept := canon.Object{}
	for name, member := range v.Members() {
		b := s[name]
		if b == nil {
			continue
		}
		if b.sliced && member.IsArray() {
			elements := member.Elements()
			member = canon.Join(canon.Array[canon.Value](elements[min(b.start, len(elements)):min(b.end, len(elements))]))
		}
		if kept[name] = member; !b.whole {
			kept[name] = b.below.keep(member)
		}
	}
	return kept
}
