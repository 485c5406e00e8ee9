package fingerprint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// Listing leaves out what the fingerprint does: padding, and the preparing of addresses.
func (r *reader) Listing(function int) string {
	type line struct {
		addr uint64
		text string
	}
	var lines []line
	var labels []uint64
	name := func(o operand) string {
		if o.inside {
			labels = append(labels, o.addr)
			return fmt.Sprintf("LAB_%08x", o.addr)
		}
		return r.nameOf(o)
	}
	s := r.scan(function, func(in *disasm.Inst, parts disasm.Parts, operands []operand) {
		var names []string
		for _, o := range operands {
			names = append(names, name(o))
		}
		lines = append(lines, line{in.Addr, "  " + r.spell(in, parts, names)})
	})
	for _, sw := range s.switches {
		for i, addr := range r.Cases(sw.Table) {
			lines = append(lines, line{sw.From, fmt.Sprintf("    case %d: %s", i, name(operand{addr: addr, inside: s.isInside(addr)}))})
		}
	}
	slices.Sort(labels)
	var marks []line
	for _, addr := range slices.Compact(labels) {
		marks = append(marks, line{addr, fmt.Sprintf("LAB_%08x:", addr)})
	}
	lines = append(marks, lines...)
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.addr, b.addr) })
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.text + "\n")
	}
	return text.String()
}

const longestText = 200

func (r *reader) nameOf(o operand) string {
	switch ref := r.refTo(o); {
	case ref.Kind == match.Callee:
		return r.Name(int(ref.Target))
	case ref.Kind == match.Import:
		place := r.Behind(program.Place{Addr: o.addr})
		if pointer, ok := r.PointerAt(o.addr); ok && place.Import == 0 {
			place = r.Behind(program.Place{Import: pointer.Import, Addr: pointer.Target})
		}
		return r.Imports[place.Import-1].Name
	case ref.Kind == match.Text && len(r.Data(ref.Target)) <= longestText:
		return strconv.Quote(objfile.Text(r.Data(ref.Target)))
	case ref.Kind == match.Constant:
		return r.spellBytes(ref.Target, o.size)
	default:
		name := r.SymbolName(ref.Target)
		if name == "" || ref.Kind != match.Variable || strings.Contains(name, ".") {
			name = fmt.Sprintf("DAT_%08x", ref.Target)
		}
		if ref.Kind == match.Variable && ref.Content != 0 {
			name += ", initially " + r.spellValue(o.addr, o.loaded)
		}
		return name
	}
}

func (r *reader) spellBytes(addr uint64, size uint8) string {
	return fmt.Sprintf("bytes(% x)", append(r.neutral(addr, int(size)), make([]byte, size)...)[:size])
}

func (r *reader) spellValue(addr uint64, size uint8) string {
	pointer, isPointer := r.PointerAt(addr)
	if !isPointer || int(size) != r.PointerSize {
		return r.spellBytes(addr, size)
	}
	return r.spellPointer(pointer)
}

func (r *reader) spellPointer(pointer objfile.Pointer) string {
	if pointer.Import != 0 {
		return r.Imports[pointer.Import-1].Name
	} else if text, _, ok := r.plainText(pointer.Target); ok && r.constant[r.SectionAt(pointer.Target)] {
		return strconv.Quote(objfile.Text(text[:min(len(text), longestText)]))
	}
	return "a pointer"
}

// lastNumber matches the number at the end of an operand, or of the address in one.
var lastNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#?-?(?:0x[0-9a-f]+|\b\d+)(\]?)$`) })

// spell writes an instruction with names in place of its addresses: first for its offset or destination, then for its constant.
func (r *reader) spell(in *disasm.Inst, parts disasm.Parts, names []string) string {
	text := r.Text(in)
	if len(names) == 0 && !parts.Placed || len(text.Operands) == 0 {
		return text.String()
	}
	names = append(names, "anchor")
	last := len(text.Operands) - 1
	inMemory := slices.IndexFunc(text.Operands, func(operand string) bool { return strings.Contains(operand, "[") })
	switch {
	case r.Arch == disasm.ARM64 && in.Access == disasm.Address:
		return "adr " + text.Operands[0] + ", " + names[0]
	case r.Arch == disasm.ARM64 && parts.Placed:
		text.Operands[last] = "[" + names[0] + "]"
		return text.String()
	case inMemory >= 0 && !parts.HasOffset:
		text.Operands[inMemory], names = withName(text.Operands[inMemory], names[0]), names[1:]
		if len(names) <= 1 {
			return text.String()
		}
	}
	text.Operands[last] = withName(text.Operands[last], names[0])
	return text.String()
}

func withName(operand, name string) string {
	at := lastNumber().FindStringSubmatchIndex(operand)
	if at == nil {
		return operand + " " + name
	}
	if operand[at[0]] == '-' && at[0] > 0 {
		name = "+" + name
	}
	return operand[:at[0]] + name + operand[at[2]:]
}
