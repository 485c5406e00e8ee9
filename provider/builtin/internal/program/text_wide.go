package program

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

func isLowSurrogate(r rune) bool { return r&^0x3ff == 0xdc00 }

func (t *textScan) unitAt(at, unit int) rune { return codeUnit(t.bytes[at:], unit, t.bigEndian) }

// runeBefore reads the character that ends at an offset, and returns where it starts.
func (t *textScan) runeBefore(end, unit int) (r rune, start int) {
	r = t.unitAt(end-unit, unit)
	if unit == 2 && isLowSurrogate(r) && end >= 4 {
		return utf16.DecodeRune(t.unitAt(end-4, 2), r), end - 4
	}
	return r, end - unit
}

// wideRuns yields the start and end of each aligned run of characters that could be one
// text. It reads back from the terminator, as far as the scripts go together.
func (t *textScan) wideRuns(unit int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		// Windows resources give their strings a length in place of a terminator.
		counted := unit == 2 && t.section.Name == ".rsrc"
		if t.section.Role == objfile.Literals || t.section.Role == objfile.Names && !counted {
			return
		}
		first, floor := int(-t.Start%uint64(unit)), 0
		for end := first + unit; end+unit <= len(t.bytes); end += unit {
			if next := t.unitAt(end, unit); next != 0 && (!counted || next >= ' ' || isTextByte(byte(next))) {
				continue
			}
			start, scripts := end, mix{}
			for start-unit >= floor {
				r, before := t.runeBefore(start, unit)
				if r == 0 || !scripts.add(r) {
					break
				}
				start = before
			}
			if floor = end; start < end && !yield(start, end) {
				return
			}
		}
	}
}

// mayHoldWide reports whether the block may have some lower-case ASCII text in UTF-16 or UTF-32, in either case.
func (t *textScan) mayHoldWide(text string) bool {
	const rarestFirst, foldedOnto = "zqxjvbwygfpmuhdclrnoate", "iks" // letters beyond ASCII fold onto these three
	anchor := strings.IndexFunc(text, func(r rune) bool { return !strings.ContainsRune(foldedOnto, r) })
	for _, letter := range slices.Backward([]byte(rarestFirst)) {
		if i := strings.IndexByte(text, letter); i >= 0 {
			anchor = i
		}
	}
	if anchor < 0 {
		return true
	}
	spells := func(at, unit int) bool {
		start := at - int((t.Start+uint64(at))%uint64(unit)) - anchor*unit
		if start < 0 || start+len(text)*unit > len(t.bytes) || t.unitAt(start+anchor*unit, unit) >= utf8.RuneSelf {
			return false
		}
		for i, wanted := range text {
			if r := t.unitAt(start+i*unit, unit); unicode.ToLower(unicode.ToUpper(r)) != wanted {
				return false
			}
		}
		return true
	}
	for _, b := range slices.Compact([]byte{text[anchor], byte(unicode.ToUpper(rune(text[anchor])))}) {
		for at := 0; ; at++ {
			skipped := bytes.IndexByte(t.bytes[at:], b)
			if at += skipped; skipped < 0 {
				break
			}
			if spells(at, 2) || spells(at, 4) {
				return true
			}
		}
	}
	return false
}

func (t *textScan) hasASCIIRun(start, end, unit int) bool {
	length := 0
	for at := start; at < end && length < minStringLength; at += unit {
		if length++; t.unitAt(at, unit) >= 0x80 {
			length = 0
		}
	}
	return length == minStringLength
}

// wide finds UTF-16 or UTF-32 text.
func (t *textScan) wide(unit int) (found []String) {
	for start, end := range t.wideRuns(unit) {
		if end-start < 2*unit {
			continue
		}
		if unit == 2 {
			start = t.afterNarrowText(start, end)
		}
		// A narrow string that fits in one unit reads as a character, but what follows has a reference of its own.
		for at, ok := t.firstTaken(start, end, unit); ok && at+unit < end && t.isTaken(at+unit) && t.fitsNarrowString(at, unit); at += unit {
			start = at + unit
		}
		if s, ok := t.judgeWide(start, end, unit); ok {
			found = append(found, s)
		}
	}
	return found
}

// firstTaken returns the first offset in a run whose address is taken, if that starts a unit.
func (t *textScan) firstTaken(start, end, unit int) (at int, ok bool) {
	i, _ := slices.BinarySearch(t.taken, t.Start+uint64(start))
	if i == len(t.taken) || t.taken[i] >= t.Start+uint64(end) {
		return 0, false
	}
	return int(t.taken[i] - t.Start), t.taken[i]%uint64(unit) == 0
}

func (t *textScan) fitsNarrowString(at, unit int) bool {
	size := textLength(t.bytes[at : at+unit-1])
	return size > 0 && t.stringAt(at, at+size, 1).Terminated
}

// afterNarrowText skips the narrow strings that a run of UTF-16 starts with. Any two letters make a Chinese character.
func (t *textScan) afterNarrowText(start, end int) int {
	after := start
	if start > 0 && isTextByte(t.bytes[start-1]) && t.bytes[start+1] == 0 && !t.isTaken(start) {
		after += 2 // the last letter of one
	}
	for at := start; at < end; {
		size := textLength(t.bytes[at:end])
		if t.bytes[at+size] != 0 || spellsOneAlphabet(t.bytes[at:at+size]) {
			break
		}
		if at += size + 1; size >= minStringLength || size >= 2 && (at >= end || t.isTaken(at+(at-start)&1) || !t.isTaken(start)) {
			after = min(at+(at-start)&1, end)
		}
	}
	return after
}

// spellsOneAlphabet reports whether every second byte is the same, and is the high byte of kana or of an Indian script.
func spellsOneAlphabet(b []byte) bool {
	if len(b) < 6 || b[1] != 0x30 && (b[1] < 0x09 || b[1] > 0x0d) {
		return false
	}
	for i := 0; i+1 < len(b); i += 2 {
		if b[i+1] != b[1] || b[1] == 0x30 && b[i] <= 0x40 {
			return false
		}
	}
	return true
}

// judgeWide decides whether a run is text, and where that starts. Text whose address is taken needs less to show for it.
func (t *textScan) judgeWide(start, end, unit int) (String, bool) {
	const minIdeographs = 8 // a third of all 16-bit numbers are ideographs
	whole := t.stringAt(start, end, unit)
	delimited := start < unit || t.unitAt(start-unit, unit) == 0 || t.section.Role == objfile.Names
	first, taken := t.firstTaken(start, end, unit)
	if length := (end - start) / unit; length >= minStringLength && (delimited || !taken) {
		w := weigh(whole)
		if w.isWording() && (w.ascii == length || delimited && (unit == 4 || w.ideographs == 0 || length >= minIdeographs || t.hasASCIIRun(start, end, unit))) {
			return whole, true
		}
	}
	if !taken {
		return whole, false
	}
	s := whole.From(t.Start + uint64(first))
	length, w := len(s.stored)/unit, weigh(s)
	if length < minStringLength || w.ideographs > 0 && unit == 2 && length < minIdeographs {
		return s, length >= 2 && !w.isTable() && t.mayBeShortText(s)
	}
	return s, !w.isTable()
}
