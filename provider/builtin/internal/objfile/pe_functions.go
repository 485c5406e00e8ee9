package objfile

import (
	"debug/pe"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
)

const peUnwindTable = "the unwind table"

func (t *peTables) readUnwindTable() {
	c := t.directory(pe.IMAGE_DIRECTORY_ENTRY_EXCEPTION, peUnwindTable)
	for t.Arch == disasm.AMD64 && len(c.rest) >= 12 {
		if start, end, unwind := c.u32(), c.u32(), c.u32(); end > start {
			t.Extents = append(t.Extents, Extent{Start: t.Base + uint64(start), Size: uint64(end - start), Parent: t.chainedTo(unwind)})
		}
	}
	for t.Arch == disasm.ARM64 && len(c.rest) >= 8 {
		start, unwind := c.u32(), c.u32()
		instructions := unwind >> 2 & 0x7ff
		if packed := unwind&3 != 0; !packed {
			record := t.at(peUnwindTable, unwind)
			if len(record.rest) < 4 {
				continue
			}
			instructions = record.u32() & 0x3ffff
		}
		t.addFunction(t.Base+uint64(start), 4*uint64(instructions))
	}
}

// chainedTo returns the function that an x86-64 unwind record continues, or 0.
func (t *peTables) chainedTo(unwind uint32) (parent uint64) {
	const chained, indirect, maxDepth = 4 << 3, 1, 32
	for range maxDepth {
		c := t.at(peUnwindTable, unwind&^indirect)
		if len(c.rest) < 16 {
			break
		}
		if unwind&indirect == 0 {
			flags, _, codes, _ := c.u8(), c.u8(), c.u8(), c.u8()
			if flags&chained == 0 {
				break
			}
			c.take(2 * (uint64(codes) + uint64(codes&1)))
		}
		parent, _, unwind = t.Base+uint64(c.u32()), c.u32(), c.u32()
	}
	return parent
}

// readGuardedFunctions adds the functions that Control Flow Guard allows as call targets.
func (t *peTables) readGuardedFunctions() {
	const what = "the load configuration"
	tableField := uint64(80)
	if t.PointerSize == 8 {
		tableField = 128
	}
	rva := t.directories[pe.IMAGE_DIRECTORY_ENTRY_LOAD_CONFIG].VirtualAddress
	c := t.at(what, rva)
	needed := tableField + 2*uint64(t.PointerSize) + 4
	if rva == 0 || uint64(len(c.rest)) < needed || uint64(c.u32()) < needed {
		return
	}
	c.take(tableField - 4 - 2*uint64(t.PointerSize))
	for _, name := range []string{"_guard_check_icall", "_guard_dispatch_icall"} {
		if slot := t.At(c.word()); len(slot) >= t.PointerSize {
			t.Helpers = append(t.Helpers, Symbol{Name: name, Addr: t.Word(slot), Rank: Derived, Function: true})
		}
	}
	table, count, extra := t.At(c.word()), c.word(), uint64(c.u32()>>28)
	if table == nil {
		return
	}
	for c := t.cursor(what, t.table(what, table, 0, count, 4+extra), 0); c.more(); c.take(extra) {
		t.addFunction(t.Base+uint64(c.u32()), 0)
	}
}
