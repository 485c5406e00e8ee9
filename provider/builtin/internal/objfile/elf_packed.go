//nolint:misspell // RELA is the name of a kind of relocation
package objfile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
)

// Android's packed relocations, and its own numbers for RELR.
const (
	sectionAndroidREL  elf.SectionType = 0x60000001
	sectionAndroidRELA elf.SectionType = 0x60000002
	sectionAndroidRELR elf.SectionType = 0x6fffff00
	tagAndroidREL      elf.DynTag      = 0x6000000f
	tagAndroidRELSize  elf.DynTag      = 0x60000010
	tagAndroidRELA     elf.DynTag      = 0x60000011
	tagAndroidRELASize elf.DynTag      = 0x60000012
	tagAndroidRELR     elf.DynTag      = 0x6fffe000
	tagAndroidRELRSize elf.DynTag      = 0x6fffe001
)

// unpackAndroid turns an APS2 table into an ordinary one. It holds groups of
// relocations, and each group states once whatever its members share.
func (t *elfTables) unpackAndroid(packed []byte, addends bool) (table []byte) {
	const what = "the table of packed relocations"
	const sameInfo, sameStep, sameAddend, hasAddend = 1, 2, 4, 8
	if len(packed) == 0 {
		return nil
	}
	if !bytes.HasPrefix(packed, []byte("APS2")) {
		damaged("%s does not start with APS2", what)
	}
	c := t.cursor(what, packed, 4)
	left, addr := c.sleb(), c.sleb()
	if left > uint64(len(t.File)/t.PointerSize) { // each fills a word
		damaged("%s counts more than the file can hold", what)
	}
	var step, info, addend uint64
	for left > 0 {
		size, flags := c.sleb(), c.sleb()
		if size > left {
			damaged("%s holds more than it counts", what)
		}
		left -= size
		if flags&sameStep != 0 {
			step = c.sleb()
		}
		if flags&sameInfo != 0 {
			info = c.sleb()
		}
		if flags&hasAddend == 0 {
			addend = 0
		} else if flags&sameAddend != 0 {
			addend += c.sleb()
		}
		for range size {
			if flags&sameStep == 0 {
				step = c.sleb()
			}
			if flags&sameInfo == 0 {
				info = c.sleb()
			}
			if flags&(hasAddend|sameAddend) == hasAddend {
				addend += c.sleb()
			}
			addr += step
			if table = t.appendWord(t.appendWord(table, addr), info); addends {
				table = t.appendWord(table, addend)
			}
		}
	}
	return table
}

func (m *Image) appendWord(b []byte, word uint64) []byte {
	order := m.Order.(binary.AppendByteOrder)
	if m.PointerSize == 8 {
		return order.AppendUint64(b, word)
	}
	return order.AppendUint32(b, uint32(word))
}

// sleb reads a signed number, in two's complement.
func (c *cursor) sleb() (value uint64) {
	for shift := 0; ; shift += 7 {
		b := c.u8()
		if value |= uint64(b&0x7f) << shift; b < 0x80 {
			return value - uint64(b&0x40)<<(shift+1)
		}
	}
}
