package compare

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rea-conform/rea/core/canon"
)

var (
	// Literals are matched so that a name inside one is passed over.
	variablePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\b[a-zA-Z]*Var\d+\b`)
	})
	declarationPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^  \w[\w :<>,]* [*(]*[a-zA-Z]*Var\d+\)?(?: ?\[\d+\])*;$`)
	})
)

// numberVariables numbers the decompiler's variables (iVar1, puVar2) by first
// use and sorts their declarations, so that texts that differ only in those
// numbers become equal.
func numberVariables(pseudocode string) string {
	names := map[string]string{}
	rename := func(token string) string {
		if token[0] == '"' || token[0] == '\'' {
			return token
		}
		if names[token] == "" {
			names[token] = strings.TrimRight(token, "0123456789") + strconv.Itoa(len(names)+1)
		}
		return names[token]
	}
	var statements, declarations []string
	for line := range strings.SplitSeq(pseudocode, "\n") {
		switch {
		case !strings.Contains(line, "Var"):
			statements = append(statements, line)
		case !strings.HasPrefix(line, "  return ") && !strings.Contains(line, "=") && declarationPattern().MatchString(line):
			declarations = append(declarations, line)
		default:
			statements = append(statements, variablePattern().ReplaceAllStringFunc(line, rename))
		}
	}
	for i, line := range declarations {
		declarations[i] = variablePattern().ReplaceAllStringFunc(line, rename)
	}
	slices.Sort(declarations)
	return strings.Join(append(declarations, statements...), "\n")
}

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
