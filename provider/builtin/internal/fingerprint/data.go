package fingerprint

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// constantSections finds the data that the program cannot change. The loader may.
func constantSections(p *program.Program) map[*objfile.Section]bool {
	constant := map[*objfile.Section]bool{}
	for i := range p.Sections {
		s := &p.Sections[i]
		relocated := strings.HasPrefix(s.Name, ".data.rel.ro") || strings.HasSuffix(s.Name, "__const") || strings.HasSuffix(s.Name, "__cfstring")
		constant[s] = s.Bytes != nil && (!s.Writable || relocated) && (s.Role == objfile.Data || s.Role == objfile.Literals || s.Role == objfile.Mixed)
	}
	return constant
}

func (r *reader) isVariable(s *objfile.Section) bool { return s != nil && s.Writable && !r.constant[s] }

// resolver says what operands stand for, and gathers the strings among them. It is not safe for concurrent use.
type resolver struct {
	*reader
	// recent holds one operand for each digest of an address.
	recent [1 << 14]resolved
	texts  []string
}

type resolved struct {
	operand
	ref  match.Ref
	used bool
}

func (s *resolver) resolve(o operand) match.Ref {
	around := o.around
	o.around = 0
	held := &s.recent[match.Mix(0, o.addr)%uint64(len(s.recent))]
	if !held.used || held.operand != o {
		*held = resolved{o, s.refTo(o), true}
		if held.ref.Kind == match.Text || held.ref.Kind == match.Table {
			if text, ok := s.textAt(held.ref.Target); ok {
				s.texts = append(s.texts, text)
			}
		}
	}
	ref := held.ref
	ref.Around = around
	return ref
}

func (r *reader) refTo(o operand) match.Ref {
	ref := match.Ref{Target: o.addr, Bound: o.bound}
	if o.cases || o.empty {
		return match.Ref{Target: o.addr}
	}
	if o.thread {
		ref.Kind = match.Variable
		return ref
	}
	if i, ok := slices.BinarySearch(r.entries, o.addr); ok && o.size == 0 {
		return match.Ref{Kind: match.Callee, Target: uint64(i)}
	}
	section := r.SectionAt(o.addr)
	place := r.Behind(program.Place{Addr: o.addr})
	if pointer, ok := r.PointerAt(o.addr); ok && int(o.size) == r.PointerSize || ok && r.IsSlot(o.addr) {
		place = r.Behind(program.Place{Import: pointer.Import, Addr: pointer.Target})
	}
	switch {
	case place.Import != 0:
		imported := &r.Imports[place.Import-1]
		ref.Kind, ref.Content = match.Import, match.Digest(imported.Name)
		// Mach-O does not say what an import is, but its code reaches functions through stubs.
		ref.IsData = imported.Data || r.Format == target.MachO && !o.called && !section.HoldsCode()
	case place.Addr != o.addr:
		return r.refBehindPointer(place.Addr)
	case section == nil && r.isVariable(r.SectionAt(o.addr-1)), r.isVariable(section) && section.Role != objfile.Slots:
		if ref.Kind = match.Variable; o.loaded > 0 {
			ref.Content, ref.Loaded = match.Digest(r.neutral(o.addr, int(o.loaded))), o.loaded
		}
	case section.HoldsCode() && o.size == 0 && r.Around(o.addr) != nil:
		// Where in the other function it leads is left out, or a change there would show here too.
		if i, ok := slices.BinarySearch(r.entries, r.Around(o.addr).Entry); ok {
			return match.Ref{Kind: match.Callee, Target: uint64(i)}
		}
	case o.size > 0 && (r.constant[section] || section.HoldsCode()):
		ref.Kind, ref.Content = match.Constant, match.Digest(r.neutral(o.addr, int(o.size)))
	case r.constant[section]:
		var data []byte
		data, ref.Kind = r.dataAt(o.addr)
		ref.Content = match.Digest(data)
	}
	return ref
}

// refBehindPointer follows no further pointer, since pointers may form a ring.
func (r *reader) refBehindPointer(addr uint64) match.Ref {
	if place := (program.Place{Addr: addr}); r.Behind(place) != place || r.IsSlot(addr) {
		return match.Ref{Target: addr}
	}
	return r.refTo(operand{addr: addr, bound: true})
}

// extent returns the bytes from addr to the next thing in data.
func (r *reader) extent(addr uint64) []byte {
	const longest = 1 << 20
	data := r.At(addr)
	if i, _ := slices.BinarySearch(r.starts, addr+1); i < len(r.starts) {
		data = data[:min(uint64(len(data)), r.starts[i]-addr)]
	}
	return data[:min(len(data), longest)]
}

// plainText returns the printable UTF-8 at addr, if a NUL ends it. Languages that
// store strings end to end need none, and their text ends at the next thing.
func (r *reader) plainText(addr uint64) (text []byte, terminated, ok bool) {
	const longest = 64 << 10
	data := r.At(addr)
	if r.PackedStrings() {
		data = r.extent(addr)
	}
	data = data[:min(len(data), longest)]
	for at := 0; at < len(data); {
		c, size := rune(data[at]), 1
		if c >= utf8.RuneSelf {
			c, size = utf8.DecodeRune(data[at:])
		}
		if c == utf8.RuneError || c < 0x20 && !strings.ContainsRune("\t\n\r\x1b", c) || c > 0x7e && !unicode.IsGraphic(c) {
			return data[:at], true, c == 0
		}
		at += size
	}
	return data, false, r.PackedStrings()
}

// textAt returns the string at addr, for people to read.
func (r *reader) textAt(addr uint64) (string, bool) {
	shortest := 2
	if r.PackedStrings() { // where other data lies among the strings
		shortest = 4
	}
	if text, _, ok := r.plainText(addr); ok && len(text) >= shortest {
		_, isPointer := r.PointerAt(addr)
		return objfile.Text(text), !isPointer
	}
	if data := r.At(addr); len(data) >= 8 && data[0] != 0 && data[1] == 0 && (data[2] != 0 || data[4] != 0) && !r.PackedStrings() {
		if s, ok := r.StringAround(addr); ok {
			return s.From(addr).Value(), true
		}
	}
	return "", false
}

// dataAt reads the read-only thing at an address that is only taken.
func (r *reader) dataAt(addr uint64) ([]byte, match.Kind) {
	extent := r.extent(addr)
	text, terminated, isText := r.plainText(addr)
	_, isPointer := r.PointerAt(addr)
	// One printable byte before zeros may as well start a table of numbers, or wide text.
	isText = isText && !isPointer && (len(text) > 1 || !terminated || r.SectionAt(addr).Role == objfile.Literals || len(bytes.TrimRight(extent, "\x00")) <= len(text))
	switch {
	case r.leadsToCode(addr, extent):
		return nil, match.Opaque
	case isText && terminated && (len(text) > 0 || r.SectionAt(addr).Role == objfile.Literals):
		return text, match.Text
	case isText:
		return text, match.Table
	case r.PackedStrings(): // Go's descriptions of types are full of offsets, and Rust's records of line numbers
		return nil, match.Opaque
	}
	return r.neutral(addr, len(extent)), match.Table
}

func (r *reader) Data(addr uint64) []byte {
	data, _ := r.dataAt(addr)
	return data
}

// leadsToCode reports whether a table seems to hold the offsets of a switch's cases.
func (r *reader) leadsToCode(addr uint64, table []byte) bool {
	if len(table) < 8 || addr%4 != 0 {
		return false
	}
	for _, entry := range []uint32{r.Order.Uint32(table), r.Order.Uint32(table[4:])} {
		if !r.SectionAt(addr+uint64(int32(entry))).HoldsCode() && (r.Arch != disasm.X86 || !r.SectionAt(r.wrap(r.GOT+uint64(entry))).HoldsCode()) {
			return false
		}
	}
	return true
}

func (r *reader) isFixedAddress(word uint64) bool { return word >= 1<<16 && r.SectionAt(word) != nil }

// neutral copies bytes of the file, with a digest in place of each pointer. That of a pointer to a string is the text's.
func (r *reader) neutral(addr uint64, size int) []byte {
	data := r.At(addr)
	data = slices.Clone(data[:min(size, len(data))])
	put := func(at uint64, width int, pointer objfile.Pointer) {
		digest := uint64(1)
		if pointer.Import != 0 {
			digest = match.Digest(r.Imports[pointer.Import-1].Name)
		} else if s := r.SectionAt(pointer.Target); r.constant[s] && !s.Writable {
			if _, isPointer := r.PointerAt(pointer.Target); !isPointer {
				if text, _, ok := r.plainText(pointer.Target); ok {
					digest += match.Digest(text)
				}
			}
		}
		copy(data[at-addr:], binary.LittleEndian.AppendUint64(nil, digest)[:width])
	}
	end := addr + uint64(len(data))
	for at := (addr + 3) &^ 3; at+4 <= end; at += 4 {
		word := r.Order.Uint32(data[at-addr:])
		if table, ok := r.OffsetTableAt(at); ok {
			put(at, 4, objfile.Pointer{Target: table + uint64(int32(word))})
		} else if r.Format == target.PE && r.PointerSize == 8 && word >= 0x1000 && word%4 == 0 && r.SectionAt(r.Base+uint64(word)) != nil {
			put(at, 4, objfile.Pointer{}) // an offset from the image's base, as in a description of an exception
		} else if r.Literals == objfile.AnyLiteral && at%uint64(r.PointerSize) == 0 && at+uint64(r.PointerSize) <= end {
			if to := r.Word(data[at-addr:]); r.isFixedAddress(to) {
				put(at, r.PointerSize, objfile.Pointer{Target: to})
				at += uint64(r.PointerSize) - 4
			}
		}
	}
	for _, pointer := range r.PointersFrom(addr) {
		if pointer.Addr >= end {
			break
		}
		put(pointer.Addr, r.PointerSize, pointer)
	}
	return bytes.TrimRight(data, "\x00")
}
