package program

import (
	"encoding/binary"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

// minStringLength is the length, in code units, from which text counts as a string even if nothing refers to it.
const minStringLength = 4

// String is text in the image.
type String struct {
	Addr       uint64
	stored     []byte // without the terminator
	unit       uint8  // the size of a code unit: 1, 2 or 4
	bigEndian  bool
	Terminated bool
}

// Value returns the text.
func (s String) Value() string {
	if s.unit == 1 {
		return objfile.Text(s.stored)
	}
	text := make([]byte, 0, len(s.stored))
	for at := 0; at < len(s.stored); at += int(s.unit) {
		r := s.unitAt(at)
		if utf16.IsSurrogate(r) && at+2 < len(s.stored) {
			at += 2
			r = utf16.DecodeRune(r, s.unitAt(at))
		}
		text = utf8.AppendRune(text, r)
	}
	return objfile.Text(text)
}

func (s String) unitAt(at int) rune { return codeUnit(s.stored[at:], int(s.unit), s.bigEndian) }

// codeUnit reads a unit of UTF-16 or UTF-32 from the start of b.
func codeUnit(b []byte, size int, bigEndian bool) rune {
	switch {
	case size == 2 && bigEndian:
		return rune(binary.BigEndian.Uint16(b))
	case size == 2:
		return rune(binary.LittleEndian.Uint16(b))
	case bigEndian:
		return rune(binary.BigEndian.Uint32(b))
	}
	return rune(binary.LittleEndian.Uint32(b))
}

// From returns the rest of the string, from the character that addr is a byte of.
func (s String) From(addr uint64) String {
	at := int(addr-s.Addr) &^ (int(s.unit) - 1)
	for at > 0 && (s.unit == 1 && !utf8.RuneStart(s.stored[at]) || s.unit == 2 && isLowSurrogate(s.unitAt(at))) {
		at -= int(s.unit)
	}
	s.Addr, s.stored = s.Addr+uint64(at), s.stored[at:]
	return s
}

// Encoding names the encoding as Ghidra does.
func (s String) Encoding() string {
	switch {
	case s.unit == 2:
		return "UTF-16"
	case s.unit == 4:
		return "UTF-32"
	case utf8.RuneCount(s.stored) != len(s.stored):
		return "UTF-8"
	}
	return "US-ASCII"
}

// Size returns the number of bytes, with the terminator.
func (s String) Size() int {
	if s.Terminated {
		return len(s.stored) + int(s.unit)
	}
	return len(s.stored)
}

// text returns the addresses of the characters.
func (s String) text() Range { return Range{s.Addr, s.Addr + uint64(len(s.stored))} }

// textBlock is a stretch of a section that no string crosses, so that a question about one address reads little.
type textBlock struct {
	Range
	section *objfile.Section
	strings func() []String
}

// splitIntoTextBlocks cuts the data after aligned words of zeros, which end text in any encoding.
func (p *Program) splitIntoTextBlocks() (blocks []*textBlock) {
	const minSize = 32 << 10
	for i := range p.Sections {
		s := &p.Sections[i]
		if s.Role == objfile.Slots || s.Role == objfile.Opaque || s.Role == objfile.Stubs || s.Role == objfile.Code && p.Format != target.PE {
			continue
		}
		for start := 0; start < len(s.Bytes); {
			end := start + minSize - int((s.Addr+uint64(start))%4)
			for end <= len(s.Bytes) && binary.LittleEndian.Uint32(s.Bytes[end-4:]) != 0 {
				end += 4
			}
			end = min(end, len(s.Bytes))
			block := &textBlock{Range: Range{s.Addr + uint64(start), s.Addr + uint64(end)}, section: s}
			block.strings = sync.OnceValue(func() []String { return p.findStrings(block) })
			blocks, start = append(blocks, block), end
		}
	}
	return blocks
}

func (p *Program) inEachTextBlock(find func(*textBlock) []String) []String {
	blocks := p.textBlocks()
	found := make([][]String, len(blocks))
	parallel.For(len(blocks), func(i int) { found[i] = find(blocks[i]) })
	return slices.Concat(found...)
}

// Strings lists the strings by address.
func (p *Program) Strings() []String {
	return p.inEachTextBlock(func(b *textBlock) []String { return b.strings() })
}

// StringsThat lists the strings whose text matches, by address. The caller may give ASCII text that every
// match holds, in one case or the other. That spares most searches the pass over the code, which only short and wide strings need.
func (p *Program) StringsThat(matches func(string) bool, held string) []String {
	held = strings.ToLower(held)
	misses := func(s String) bool { return !matches(s.Value()) }
	return p.inEachTextBlock(func(b *textBlock) []String {
		if len(held) >= minStringLength && !p.PackedStrings() && !b.section.HoldsCode() {
			scan := p.newTextScan(b)
			if !scan.mayHoldWide(held) {
				return slices.DeleteFunc(scan.narrow(nil), misses)
			}
		}
		return slices.DeleteFunc(slices.Clone(b.strings()), misses)
	})
}

// StringAround returns the string that has a character at addr.
func (p *Program) StringAround(addr uint64) (String, bool) {
	blocks := p.textBlocks()
	i := sort.Search(len(blocks), func(i int) bool { return blocks[i].End > addr })
	if i == len(blocks) || !blocks[i].Holds(addr) {
		return String{}, false
	}
	return stringAround(blocks[i].strings(), addr)
}

func stringAround(all []String, addr uint64) (String, bool) {
	i := sort.Search(len(all), func(i int) bool { return all[i].Addr > addr }) - 1
	if i < 0 || !all[i].text().Holds(addr) {
		return String{}, false
	}
	return all[i], true
}
