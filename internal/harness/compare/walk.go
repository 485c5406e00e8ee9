package compare

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/conform/diff"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/core/pseudocode"
	"github.com/rea-conform/rea/internal/plumbing/linediff"
)

// maxListed is how many differences of each kind are listed for one field. The rest are counted.
var maxListed = map[diff.Kind]int{diff.Observation: 10, diff.Renumbering: 1, diff.Prose: 3}

// walker descends into two values side by side.
type walker struct {
	ignore Ignore
	found  []diff.Difference
	listed map[fieldKind]*tally

	place
	path, field []byte // the current place, without the leading "$" and "."
}

// place is what the members around a value say about it.
type place struct {
	name       string // of the nearest member
	about      string // the address that the nearest object describes
	inError    bool
	allProse   bool
	operations counterparts // within a value flow
	indirect   bool         // within an INDIRECT operation, whose second input is another operation's sequence number
}

type fieldKind struct {
	field string
	kind  diff.Kind
}

type tally struct{ listed, last int }

func (w *walker) value(before, after canon.Value) {
	switch {
	case before.Equal(after):
	case isSentenceList(w.name, before, after):
		w.sentences(before, after)
	case before.IsObject() && after.IsObject():
		if w.name == "native_value_flow" {
			w.operations = matchOperations(before, after)
		}
		members := pairMembers(before, after)
		w.about = cmp.Or(addressIn(members), w.about)
		w.indirect = w.indirect || w.operations != nil && slices.ContainsFunc(members, isIndirectOpcode)
		for _, m := range members {
			w.member(m.name, m.before, m.after)
		}
	case before.IsArray() && after.IsArray():
		w.list(before.Elements(), after.Elements())
	case before.IsString() && after.IsString():
		w.text(before, after)
	case w.operations != nil && w.name == "sequence" && before != nil && after != nil:
		w.add(diff.Renumbering, diff.Difference{Old: before, New: after})
	default:
		w.add(diff.Observation, diff.Difference{Old: before, New: after})
	}
}

func (w *walker) member(name string, before, after canon.Value) {
	if before.Equal(after) {
		return
	}
	outer, pathLength, fieldLength := w.place, len(w.path), len(w.field)
	if isIdentifier(name) {
		w.path = append(append(w.path, '.'), name...)
		w.field = append(append(w.field, '.'), name...)
	} else { // a key that is data, such as an address
		w.path = append(append(append(w.path, '['), canon.Quote(name)...), ']')
		w.field = append(w.field, "[]"...)
	}
	w.name, w.inError = name, outer.inError || name == "error"
	w.allProse = outer.allProse || outer.inError && isErrorProse(name)
	if w.ignore == nil || !w.ignore(w.fieldName()) {
		w.value(before, after)
	}
	w.place, w.path, w.field = outer, w.path[:pathLength], w.field[:fieldLength]
}

// element runs step at an index of the current list.
func (w *walker) element(index int, step func()) {
	outer, pathLength, fieldLength := w.place, len(w.path), len(w.field)
	w.path = append(strconv.AppendInt(append(w.path, '['), int64(index), 10), ']')
	w.field = append(w.field, "[]"...)
	w.name = ""
	if w.ignore == nil || !w.ignore(w.fieldName()) {
		step()
	}
	w.place, w.path, w.field = outer, w.path[:pathLength], w.field[:fieldLength]
}

func (w *walker) fieldName() string { return string(bytes.TrimPrefix(w.field, []byte("."))) }

func (w *walker) text(beforeValue, afterValue canon.Value) {
	before, after := beforeValue.Text(), afterValue.Text()
	kind := diff.Observation
	switch {
	case isProse(w.name, before, after):
		kind = diff.Prose
	case w.operations != nil && w.operations.renumbered(before, after), w.indirect && bytes.HasSuffix(w.path, []byte(".inputs[1].constant_hex")):
		kind = diff.Renumbering
	case strings.Contains(before, "\n") && strings.Contains(before, "Var") && pseudocode.NumberVariables(before) == pseudocode.NumberVariables(after):
		kind = diff.Renumbering
	}
	if strings.Contains(before, "\n") || strings.Contains(after, "\n") {
		w.add(kind, diff.Difference{Lines: linediff.Hunks(before, after)})
	} else {
		w.add(kind, diff.Difference{Old: beforeValue, New: afterValue})
	}
}

func (w *walker) add(kind diff.Kind, d diff.Difference) {
	if w.allProse {
		kind = diff.Prose
	}
	key := fieldKind{w.fieldName(), kind}
	count := w.listed[key]
	if count == nil {
		if w.listed == nil {
			w.listed = map[fieldKind]*tally{}
		}
		count = &tally{}
		w.listed[key] = count
	}
	about := w.addressOf(kind, d)
	if count.listed == maxListed[kind] {
		last := &w.found[count.last]
		last.More++
		if about == "" || last.About == nil {
			last.About = nil
		} else if about != last.About[len(last.About)-1] {
			last.About = append(last.About, about)
		}
		return
	}
	if about != "" {
		d.About = []string{about}
	}
	count.listed, count.last = count.listed+1, len(w.found)
	d.Path, d.Field, d.Kind = "$"+string(w.path), key.field, kind
	d.Old, d.New = slices.Clone(d.Old), slices.Clone(d.New) // or they would keep both whole answers in memory
	w.found = append(w.found, d)
}

type memberPair struct {
	name          string
	before, after canon.Value
}

// pairMembers lists the members of either object.
func pairMembers(before, after canon.Value) []memberPair {
	pairs := make([]memberPair, 0, 8)
	for name, value := range before.Members() {
		pairs = append(pairs, memberPair{name: name, before: value})
	}
	var positions map[string]int // only needed if the names differ
	next, known := 0, len(pairs)
	for name, value := range after.Members() {
		if next < known && pairs[next].name == name {
			pairs[next].after = value
			next++
			continue
		}
		if positions == nil {
			positions = make(map[string]int, known)
			for i, pair := range pairs {
				positions[pair.name] = i
			}
		}
		if at, shared := positions[name]; shared {
			pairs[at].after, next = value, at+1
		} else {
			pairs = append(pairs, memberPair{name: name, after: value})
		}
	}
	return pairs
}

func isIdentifier(name string) bool {
	for i, c := range []byte(name) {
		if c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return name != ""
}
