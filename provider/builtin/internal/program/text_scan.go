package program

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

// textScan finds the strings of one block. Offsets count from the block's start.
type textScan struct {
	*textBlock
	p         *Program
	bytes     []byte
	bigEndian bool
	// taken holds the addresses in the block that code or a pointer takes, and read those that code reads, ascending.
	taken, read []uint64
}

func (p *Program) newTextScan(b *textBlock) *textScan {
	return &textScan{textBlock: b, p: p, bytes: p.At(b.Start)[:b.End-b.Start], bigEndian: p.Order == binary.BigEndian}
}

func (p *Program) findStrings(b *textBlock) []String {
	t := p.newTextScan(b)
	for _, ref := range p.index().between(nil, Ref{To: b.Start}, Ref{To: b.End}) {
		if ref.Kind == Data {
			t.taken = append(t.taken, ref.To)
		} else if !ref.Kind.IsFlow() {
			t.read = append(t.read, ref.To)
		}
	}
	slices.Sort(t.taken)
	slices.Sort(t.read)
	t.taken = slices.Compact(t.taken)

	// The same bytes may read as text in several encodings, and the widest is the least likely by chance.
	found := t.wide(4)
	found = withOthers(found, t.wide(2))
	var cuts []uint64
	if p.PackedStrings() {
		cuts = t.taken
	}
	found = withOthers(found, t.narrow(cuts))
	found = withOthers(found, t.short(found))
	if !b.section.HoldsCode() {
		return found
	}
	// Machine code often spells a few letters.
	return slices.DeleteFunc(found, func(s String) bool {
		return p.FunctionContaining(s.Addr) != nil || b.section.Role == objfile.Code && len(p.index().refsTo(s.Addr)) == 0
	})
}

// withOthers adds the strings that overlap none of those found. Both lists and the result are ascending.
func withOthers(found, others []String) []String {
	if len(found) == 0 {
		return others
	}
	rest := found
	for _, s := range others {
		for len(rest) > 0 && rest[0].Addr+uint64(rest[0].Size()) <= s.Addr {
			rest = rest[1:]
		}
		if len(rest) == 0 || rest[0].Addr >= s.Addr+uint64(s.Size()) {
			found = append(found, s)
		}
	}
	slices.SortFunc(found, func(a, b String) int { return cmp.Compare(a.Addr, b.Addr) })
	return found
}

func (t *textScan) stringAt(start, end, unit int) String {
	terminated := end+unit <= len(t.bytes) && !slices.ContainsFunc(t.bytes[end:end+unit], func(b byte) bool { return b != 0 })
	return String{Addr: t.Start + uint64(start), stored: t.bytes[start:end], unit: uint8(unit), bigEndian: t.bigEndian, Terminated: terminated}
}

func (t *textScan) isTaken(at int) bool {
	_, taken := slices.BinarySearch(t.taken, t.Start+uint64(at))
	return taken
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
		if size == 1 || !isPrintable(r) {
			return n
		}
		n += size
	}
	return len(b)
}

// narrow finds NUL-terminated UTF-8. Text is also cut at each of starts,
// for the languages that store strings end to end.
func (t *textScan) narrow(starts []uint64) (found []String) {
	const minPackedRun = 16 // in such a run, even one letter is a string
	literals := t.section.Role == objfile.Literals
	for at := 0; at < len(t.bytes); at++ {
		size := textLength(t.bytes[at:])
		if at += size; size == 0 || size < minStringLength && !literals {
			continue
		}
		run := t.stringAt(at-size, at, 1)
		if (size < minStringLength || slices.Max(run.stored) < ' ') && (!literals || !run.Terminated) {
			continue
		}
		skipped, referenced := slices.BinarySearch(starts, run.Addr)
		for starts = starts[skipped:]; len(starts) > 0 && starts[0] < t.Start+uint64(at); starts = starts[1:] {
			if cut := starts[0] - run.Addr; cut > 0 && utf8.RuneStart(run.stored[cut]) {
				if cut >= minStringLength || referenced && size >= minPackedRun {
					found = append(found, String{Addr: run.Addr, stored: run.stored[:cut], unit: 1})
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

// short finds the UTF-8 that is a string only because its address is taken, such as "r" and "%s".
func (t *textScan) short(known []String) (found []String) {
	if t.section.Role == objfile.Names || t.section.Role == objfile.Code {
		return nil
	}
	var done uint64
	for _, addr := range t.taken {
		if _, inside := stringAround(known, addr); inside || addr < done {
			continue
		}
		at := int(addr - t.Start)
		s := t.stringAt(at, at+textLength(t.bytes[at:]), 1)
		if done = s.text().End; len(s.stored) > 0 && s.Terminated && t.mayBeShortText(s) {
			found = append(found, s)
		}
	}
	return found
}

// mayBeShortText is false for what is more likely a small number: a variable, a pointer, or something that code reads in place.
func (t *textScan) mayBeShortText(s String) bool {
	if t.p.PackedStrings() { // in these languages a terminator means nothing
		return false
	}
	if symbols := t.p.symbolsAt(s.Addr); len(symbols) > 0 && symbols[0].Size != 0 {
		return int(symbols[0].Size) == s.Size()
	}
	_, read := slices.BinarySearch(t.read, s.Addr)
	_, pointer := t.p.PointerAt(s.Addr)
	return !read && !t.section.Writable && !pointer && !t.startsIntegers(s)
}

// startsIntegers reports whether s is a small 32-bit number, and the next word is another to which nothing refers.
func (t *textScan) startsIntegers(s String) bool {
	at := int(s.Addr - t.Start)
	if s.Addr%4 != 0 || len(s.stored) > 2 || at+8 > len(t.bytes) || t.isTaken(at+4) {
		return false
	}
	first, second := codeUnit(t.bytes[at:], 4, t.bigEndian), codeUnit(t.bytes[at+4:], 4, t.bigEndian)
	return uint32(first|second) <= math.MaxUint16 && second != 0
}
