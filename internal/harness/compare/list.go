package compare

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/conform/diff"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/plumbing/linediff"
)

// anchors are the members that say where an element belongs, the most telling first.
var anchors = []string{
	"id", "address", "source_address", "dispatch_address", "start", "use", "operation", "ordinal", "index",
	"target_address", "definition", "input_index",
}

func (w *walker) list(before, after []canon.Value) {
	if w.name == "assembly" || w.name == "instructions" {
		if left, right := joinLines(before), joinLines(after); left != "" && right != "" {
			w.add(diff.Observation, diff.Difference{Lines: linediff.Hunks(left, right)})
			return
		}
	}
	partners := w.align(before, after)
	paired := make([]bool, len(before))
	for _, i := range partners {
		if i >= 0 {
			paired[i] = true
		}
	}
	for i, element := range before {
		if !paired[i] {
			w.element(i, func() { w.add(diff.Observation, diff.Difference{Old: element}) })
		}
	}
	previous := -1
	for j, i := range partners {
		if i < 0 {
			w.element(j, func() { w.add(diff.Observation, diff.Difference{New: after[j]}) })
			continue
		}
		if i < previous {
			w.element(j, func() {
				mover := before[i]
				if mover.Equal(after[j]) { // then the one that it now follows has moved
					mover = before[previous]
				}
				w.about = w.addressOf(diff.Observation, diff.Difference{Old: mover})
				w.add(diff.Observation, diff.Difference{Old: canon.Value(strconv.Itoa(i)), New: canon.Value(strconv.Itoa(j)), Moved: true})
			})
		}
		previous = i
		if !before[i].Equal(after[j]) {
			w.element(j, func() { w.value(before[i], after[j]) })
		}
	}
}

// joinLines returns "" unless the list holds only lines.
func joinLines(list []canon.Value) string {
	lines := make([]string, len(list))
	for i, line := range list {
		if lines[i] = line.Text(); lines[i] == "" || strings.Contains(lines[i], "\n") {
			return ""
		}
	}
	return strings.Join(lines, "\n")
}

// align returns, for each new element, the index of the old one that it stands for, or -1.
func (w *walker) align(before, after []canon.Value) []int {
	if w.name == "inputs" && len(before) == len(after) { // an operand is known by its position
		return indexes(0, len(after))
	}
	before = w.operations.translate(before)
	partners := slices.Repeat([]int{-1}, len(after))
	head, tail, shorter := 0, 0, min(len(before), len(after))
	for ; head < shorter && before[head].Equal(after[head]); head++ {
		partners[head] = head
	}
	for ; head+tail < shorter && before[len(before)-1-tail].Equal(after[len(after)-1-tail]); tail++ {
		partners[len(after)-1-tail] = len(before) - 1 - tail
	}
	left, right := indexes(head, len(before)-tail), indexes(head, len(after)-tail)
	if len(left) == len(right) && inStep(before[head:len(before)-tail], after[head:len(after)-tail]) {
		copy(partners[head:], left)
		return partners
	}
	// Each pass pairs up, in order, what the passes before it left.
	for _, key := range []func(canon.Value) string{canon.Value.String, allAnchors, firstAnchor, withoutAnchors, unanchored} {
		if len(left) == 0 || len(right) == 0 {
			break
		}
		waiting := map[string][]int{}
		for _, i := range left {
			if k := key(before[i]); k != "" {
				waiting[k] = append(waiting[k], i)
			}
		}
		taken := map[int]bool{}
		right = slices.DeleteFunc(right, func(j int) bool {
			k := key(after[j])
			if queue := waiting[k]; len(queue) > 0 {
				partners[j], taken[queue[0]], waiting[k] = queue[0], true, queue[1:]
			}
			return partners[j] >= 0
		})
		left = slices.DeleteFunc(left, func(i int) bool { return taken[i] })
	}
	return partners
}

// inStep reports whether two lists have the same anchors at each position, which is the common case.
func inStep(before, after []canon.Value) bool {
	for i := range before {
		if before[i].Equal(after[i]) {
			continue
		}
		if key := allAnchors(before[i]); key == "" && len(before) > 1 || key != allAnchors(after[i]) {
			return false
		}
	}
	return true
}

func indexes(from, to int) []int {
	list := make([]int, to-from)
	for i := range list {
		list[i] = from + i
	}
	return list
}

func allAnchors(element canon.Value) string {
	var key []byte
	for name, value := range element.Members() {
		if slices.Contains(anchors, name) {
			key = append(append(key, value...), ',')
		}
	}
	return string(key)
}

func firstAnchor(element canon.Value) string {
	for _, name := range anchors {
		if value := element.Get(name); value != nil {
			return value.String()
		}
	}
	return ""
}

// withoutAnchors pairs an element with one that differs only in where it is.
func withoutAnchors(element canon.Value) string {
	if !element.IsObject() {
		return ""
	}
	key := []byte("{")
	for name, value := range element.Members() {
		if !slices.Contains(anchors, name) {
			key = append(append(key, value...), ',')
		}
	}
	return string(key)
}

// unanchored pairs by position the elements that say nothing of where they belong.
func unanchored(element canon.Value) string {
	if firstAnchor(element) != "" {
		return ""
	}
	return "any"
}
