package program

import (
	"cmp"
	"slices"
	"sort"
	"unicode"
	"unicode/utf8"

	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

// minStringLength is the length, in bytes or UTF-16 units, from which a run of text counts as a string.
const minStringLength = 4

// String is text in the image.
type String struct {
	Addr       uint64
	stored     []byte // without the terminator
	Wide       bool   // UTF-16; otherwise UTF-8
	Terminated bool
}

// Value returns the text.
func (s String) Value() string {
	if !s.Wide {
		return objfile.Text(s.stored)
	}
	text := make([]rune, len(s.stored)/2)
	for i := range text {
		text[i] = rune(s.stored[2*i])
	}
	return string(text)
}

// Encoding names the encoding as Ghidra does.
func (s String) Encoding() string {
	switch {
	case s.Wide:
		return "UTF-16"
	case utf8.RuneCount(s.stored) != len(s.stored):
		return "UTF-8"
	}
	return "US-ASCII"
}

// Size returns the number of bytes, with the terminator.
func (s String) Size() int {
	switch {
	case !s.Terminated:
		return len(s.stored)
	case s.Wide:
		return len(s.stored) + 2
	}
	return len(s.stored) + 1
}

// Range returns the string's addresses, with the terminator.
func (s String) Range() Range { return Range{s.Addr, s.Addr + uint64(s.Size())} }

// Strings lists the strings by address.
func (p *Program) Strings() []String { return p.strings() }

// StringAround returns the string that addr is a byte of.
func (p *Program) StringAround(addr uint64) (String, bool) {
	all := p.Strings()
	i := sort.Search(len(all), func(i int) bool { return all[i].Addr > addr }) - 1
	if i < 0 || addr-all[i].Addr >= uint64(all[i].Size()) {
		return String{}, false
	}
	return all[i], true
}

func (p *Program) findStrings() []String {
	var found []String
	var starts []uint64
	if p.PackedStrings {
		starts = p.referencedData()
	}
	for i := range p.Sections {
		s := &p.Sections[i]
		if s.Role == objfile.Slots || s.Role == objfile.Opaque || s.Role == objfile.Stubs || s.Role == objfile.Code && p.Format != target.PE {
			continue
		}
		first := len(found)
		found = appendNarrow(found, s, starts)
		if p.Format == target.PE {
			found = appendWide(found, s)
			slices.SortFunc(found[first:], func(a, b String) int { return cmp.Compare(a.Addr, b.Addr) })
		}
		if s.HoldsCode() {
			// Machine code often spells a few letters.
			found = found[:first+len(slices.DeleteFunc(found[first:], func(text String) bool {
				return p.FunctionContaining(text.Addr) != nil || s.Role == objfile.Code && len(p.index().refsTo(text.Addr)) == 0
			}))]
		}
	}
	return found
}

// referencedData lists the addresses that are taken, ascending.
func (p *Program) referencedData() []uint64 {
	var addrs []uint64
	for _, batch := range p.index().refs {
		for _, ref := range batch {
			if ref.Kind == Data && ref.Import == 0 && (len(addrs) == 0 || addrs[len(addrs)-1] != ref.To) {
				addrs = append(addrs, ref.To)
			}
		}
	}
	slices.Sort(addrs)
	return slices.Compact(addrs)
}

func isTextByte(b byte) bool {
	return b-' ' < 0x7f-' ' || b >= '\a' && b <= '\r' || b == 0x1b
}

// textLength returns how many bytes at the start of b are printable UTF-8.
func textLength(b []byte) int {
	for n := 0; n < len(b); {
		if isTextByte(b[n]) {
			n++
			continue
		}
		if b[n] < 0xc2 {
			return n
		}
		r, size := utf8.DecodeRune(b[n:])
		if size == 1 || !unicode.IsGraphic(r) {
			return n
		}
		n += size
	}
	return len(b)
}

// appendNarrow finds NUL-terminated text. Text is also cut at each of starts,
// for the languages that store strings end to end.
func appendNarrow(found []String, s *objfile.Section, starts []uint64) []String {
	const minPackedRun = 16 // in such a run, even one letter is a string
	for at := 0; at < len(s.Bytes); at++ {
		size := textLength(s.Bytes[at:])
		if size == 0 {
			continue
		}
		run := String{Addr: s.Addr + uint64(at), stored: s.Bytes[at : at+size]}
		at += size
		run.Terminated = at < len(s.Bytes) && s.Bytes[at] == 0
		if (size < minStringLength || slices.Max(run.stored) < ' ') && (s.Role != objfile.Literals || !run.Terminated) {
			continue
		}
		skipped, referenced := slices.BinarySearch(starts, run.Addr)
		for starts = starts[skipped:]; len(starts) > 0 && starts[0] < s.Addr+uint64(at); starts = starts[1:] {
			if cut := starts[0] - run.Addr; cut > 0 && utf8.RuneStart(run.stored[cut]) {
				if cut >= minStringLength || referenced && size >= minPackedRun {
					found = append(found, String{Addr: run.Addr, stored: run.stored[:cut]})
				}
				run.Addr, run.stored, referenced = starts[0], run.stored[cut:], true
			}
		}
		if whole := len(run.stored) == size; (run.Terminated || referenced) && (whole || len(run.stored) >= minStringLength || size >= minPackedRun) {
			found = append(found, run)
		}
	}
	return found
}

// appendWide finds aligned UTF-16 text in the ASCII range, as Windows programs hold it.
func appendWide(found []String, s *objfile.Section) []String {
	b := s.Bytes
	for at := int(s.Addr & 1); at+1 < len(b); at += 2 {
		if at > 0 && b[at] != 0 && isTextByte(b[at-1]) {
			continue // the last letter of a narrow string
		}
		start := at
		for at+1 < len(b) && isTextByte(b[at]) && b[at+1] == 0 {
			at += 2
		}
		if at-start >= 2*minStringLength && at+1 < len(b) && b[at] == 0 && b[at+1] == 0 {
			found = append(found, String{Addr: s.Addr + uint64(start), stored: b[start:at], Wide: true, Terminated: true})
		}
	}
	return found
}
