package compare

import (
	"bytes"
	"strings"

	"github.com/rea-conform/rea/core/canon"
)

// counterparts maps the id of an old p-code operation to the new one's, where they differ.
type counterparts map[string]string

type operation struct{ id, opcode string }

// matchOperations pairs the operations at each address of two value flows: in
// order if they are as many, and otherwise in order within each opcode.
func matchOperations(before, after canon.Value) counterparts {
	matched, fresh := counterparts{}, operationsByAddress(after)
	for address, olds := range operationsByAddress(before) {
		key := func(op operation) string {
			if len(olds) == len(fresh[address]) {
				return ""
			}
			return op.opcode
		}
		waiting := map[string][]string{}
		for _, op := range fresh[address] {
			waiting[key(op)] = append(waiting[key(op)], op.id)
		}
		for _, old := range olds {
			if queue := waiting[key(old)]; len(queue) > 0 {
				waiting[key(old)] = queue[1:]
				if queue[0] != old.id {
					matched[old.id] = queue[0]
				}
			}
		}
	}
	return matched
}

func operationsByAddress(flow canon.Value) map[string][]operation {
	found := map[string][]operation{}
	for _, element := range flow.Get("operations").Elements() {
		op := operation{element.Get("id").Text(), element.Get("opcode").Text()}
		address, _, _ := strings.Cut(op.id, "#")
		found[address] = append(found[address], op)
	}
	return found
}

// renumbered reports whether two strings name the same operation, or are both
// temporaries. Where a temporary's value goes is in def_use, which is compared too.
func (c counterparts) renumbered(before, after string) bool {
	const temporary = "unique:"
	return after != "" && c[before] == after || strings.HasPrefix(before, temporary) && strings.HasPrefix(after, temporary)
}

// translate returns old elements with the ids of the new operations, for aligning them.
func (c counterparts) translate(elements []canon.Value) []canon.Value {
	if len(c) == 0 {
		return elements
	}
	translated := make([]canon.Value, len(elements))
	for i, rest := range elements {
		var out []byte
		for {
			mark := bytes.IndexByte(rest, '#')
			if mark < 0 {
				break
			}
			start, end := bytes.LastIndexByte(rest[:mark], '"')+1, mark+bytes.IndexByte(rest[mark:], '"')
			if id, renumbered := c[string(rest[start:end])]; renumbered && canon.Quote(id).String() == `"`+id+`"` {
				out = append(append(out, rest[:start]...), id...)
			} else {
				out = append(out, rest[:end]...)
			}
			rest = rest[end:]
		}
		translated[i] = append(out, rest...)
	}
	return translated
}

func isIndirectOpcode(m memberPair) bool {
	return m.name == "opcode" && m.before.Equal(m.after) && m.before.Text() == "INDIRECT"
}
