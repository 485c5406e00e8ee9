package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/plumbing/display"
)

// MaxReply is the most bytes, and so characters, in the JSON text of a compact reply.
const MaxReply = 40_000

const (
	partRoom  = MaxReply - 500 // the rest is for the member that numbers the part
	neverCut  = 4_000          // a value up to this size moves to the next part whole
	sharedMin = 4 * neverCut   // less room than this is not shared between two members
)

// Part is a piece of a reply, in the reply's own shape. Parts join in order: objects merge, and texts and lists append.
type Part struct {
	JSON []byte // an object, with unprintable characters escaped
	// Continues has a JSON pointer to each row that an earlier part began. The
	// first row of that list in this part merges with it, and is not appended.
	Continues []string
}

// Split cuts a reply, which is an object, into parts that each leave room for their number within MaxReply.
func Split(reply canon.Value) []Part {
	var parts []Part
	for rest := remainderOf(display.EscapeJSON(reply), ""); !rest.done; {
		var part Part
		if !rest.take(&part, partRoom) {
			// Only the names of members cannot be cut. As text, anything can.
			return Split(canon.Join(canon.Object{"json": canon.Quote(reply.String())}))
		}
		parts = append(parts, part)
	}
	return parts
}

// remainder is what no part holds yet of one value.
type remainder struct {
	value   canon.Value
	pointer string
	label   []byte // of a member: its quoted name and a colon
	given   int    // about how many of its bytes are in parts
	opened  bool
	done    bool

	text    []byte       // of a string, without the quotes
	members []*remainder // of an object
	rows    []canon.Value
	row     *remainder // rows[next], once it is begun
	next    int
}

func remainderOf(value canon.Value, pointer string) *remainder {
	return &remainder{value: value, pointer: pointer}
}

// size is what the part takes of a reply.
func (p *Part) size() int {
	size := len(p.JSON)
	for _, pointer := range p.Continues {
		size += len(display.EscapeJSON(canon.Quote(pointer))) + len(",")
	}
	return size
}

// take adds the next piece of the value to the part, which may grow to the size end. It reports whether there was room for any.
func (r *remainder) take(p *Part, end int) (took bool) {
	before, room := *p, end-p.size()-len(r.label)
	p.JSON = append(p.JSON, r.label...)
	switch {
	case !r.opened && len(r.value) <= room:
		p.JSON, r.done, took = append(p.JSON, r.value...), true, true
	case len(r.value) <= neverCut || room < neverCut:
	case r.value.IsString():
		took = r.takeText(p, room)
	case r.value.IsArray():
		took = r.takeRows(p, end)
	default:
		took = r.takeMembers(p, end)
	}
	if !took {
		*p = before
	}
	r.given += len(p.JSON) - len(before.JSON)
	return took
}

// takeText cuts after the last line that fits, or else between two characters.
func (r *remainder) takeText(p *Part, room int) bool {
	if !r.opened {
		r.text, r.opened = r.value[1:len(r.value)-1], true
	}
	room = (room - len(`""`)) &^ 1 // hex digits stay in pairs
	cut, line := 0, 0
	for cut < len(r.text) {
		size := characterSize(r.text[cut:])
		if cut+size > room {
			cut = cmp.Or(line, cut)
			break
		}
		if cut += size; string(r.text[cut-size:cut]) == `\n` {
			line = cut
		}
	}
	p.JSON = fmt.Appendf(p.JSON, `"%s"`, r.text[:cut])
	r.text = r.text[cut:]
	r.done = len(r.text) == 0
	return true
}

// characterSize returns the length of the character that starts the inside of a JSON string.
func characterSize(text []byte) int {
	switch {
	case text[0] != '\\':
		_, size := utf8.DecodeRune(text)
		return size
	case text[1] != 'u':
		return len(`\n`)
	case text[2] == 'd' && text[3] >= '8':
		return len(`\udb40\udc41`)
	}
	return len(`\u0000`)
}

// takeRows cuts a row only if it does not fit even as the first of a part.
func (r *remainder) takeRows(p *Part, end int) (took bool) {
	if !r.opened {
		r.rows, r.opened = r.value.Elements(), true
	}
	for separator := byte('['); r.next < len(r.rows); separator = ',' {
		if took && len(r.rows[r.next]) > end-p.size()-len(",]") {
			break
		}
		if r.row == nil {
			r.row = remainderOf(r.rows[r.next], r.pointer+"/"+strconv.Itoa(r.next))
		} else if r.row.given > 0 {
			p.Continues = append(p.Continues, r.row.pointer)
		}
		if p.JSON = append(p.JSON, separator); !r.row.take(p, end-len("]")) {
			return false
		}
		if took = true; !r.row.done {
			break
		}
		r.row, r.next = nil, r.next+1
	}
	p.JSON, r.done = append(p.JSON, ']'), r.next == len(r.rows)
	return took
}

// takeMembers gives the short members first. Two long ones share a part, so
// that a reader who stops early has seen some of each: matches and their uses, say.
func (r *remainder) takeMembers(p *Part, end int) (took bool) {
	if !r.opened {
		r.members, r.opened = r.sortedMembers(), true
	}
	end -= len("}")
	var unfinished []*remainder
	tried := 0
	for separator := byte('{'); tried < len(r.members); separator = ',' {
		member, reserved := r.members[tried], 0
		if room := end - p.size(); room >= sharedMin && len(unfinished) == 0 && len(member.value) > neverCut && tried+1 < len(r.members) {
			other := r.members[tried+1]
			reserved = min(room/2, max(len(other.value)-other.given+len(other.label)+len(`,""`), neverCut+len(other.label)+len(",")))
		}
		if p.JSON = append(p.JSON, separator); !member.take(p, end-reserved) {
			p.JSON = p.JSON[:len(p.JSON)-1]
			break
		}
		if took, tried = true, tried+1; !member.done {
			unfinished = append(unfinished, member)
		}
	}
	r.members = r.members[tried-len(unfinished):]
	copy(r.members, unfinished)
	p.JSON, r.done = append(p.JSON, '}'), len(r.members) == 0
	return took
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// sortedMembers puts short values first, then texts. Shorter names go before longer, so that the depths of a graph are in order.
func (r *remainder) sortedMembers() (members []*remainder) {
	for name, value := range r.value.Members() {
		member := remainderOf(value, r.pointer+"/"+pointerEscaper.Replace(name))
		member.label = append(display.EscapeJSON(canon.Quote(name)), ':')
		members = append(members, member)
	}
	rank := func(m *remainder) int {
		switch {
		case len(m.value) <= neverCut:
			return 0
		case m.value.IsString():
			return 1
		}
		return 1 + len(m.label)
	}
	slices.SortStableFunc(members, func(a, b *remainder) int { return cmp.Compare(rank(a), rank(b)) })
	return members
}
