package objfile

import "bytes"

// dyldTable reads one of the tables that the dyld information locates.
func (t *machoTables) dyldTable(index uint64, what string) cursor {
	command := t.commands[machoDyldInfoOnly]
	if command == nil {
		command = t.commands[machoDyldInfo]
	}
	return t.tableIn(command, 8*index, what)
}

// The tables of the dyld information, in its order.
const (
	dyldRebases = iota
	dyldBinds
	dyldWeakBinds
	dyldLazyBinds
	dyldExports
)

// bindTo returns what a pointer holds that is bound to a name in the library with an ordinal.
func (t *machoTables) bindTo(ordinal uint64, name string) Pointer {
	// The ordinals that name no library may bind inside the image.
	if addr := t.exported[name]; addr != 0 && ordinal-1 >= uint64(len(t.libraries)) {
		return Pointer{Target: addr}
	}
	if number := t.importsByName[name]; number != 0 && ordinal-1 >= uint64(len(t.libraries)) {
		return Pointer{Import: number}
	}
	return Pointer{Import: t.importFrom(ordinal, name)}
}

// readBinds runs the program that tells dyld which pointers lead to imports.
func (t *machoTables) readBinds(c cursor) {
	var addr, ordinal uint64
	var name string
	size := uint64(t.PointerSize)
	bind := func(count, skip uint64) {
		t.spend(uint64(len(name)) / 16)
		pointer := t.bindTo(ordinal, name)
		for range count {
			pointer.Addr = addr
			t.addPointer(pointer)
			addr += size + skip
		}
	}
	for c.more() {
		instruction := c.u8()
		switch operand := uint64(instruction & 0xf); instruction >> 4 {
		case 0, 5: // the end of one lazy binding; the kind of pointer
		case 1:
			ordinal = operand
		case 2:
			ordinal = c.uleb()
		case 3:
			ordinal = 0
		case 4:
			name = c.text()
		case 6: // a signed addend
			for c.u8()&0x80 != 0 {
				continue
			}
		case 7:
			addr = t.segmentAddress(operand) + c.uleb()
		case 8:
			addr += c.uleb()
		case 9:
			bind(1, 0)
		case 10:
			bind(1, c.uleb())
		case 11:
			bind(1, operand*size)
		case 12:
			bind(c.uleb(), c.uleb())
		case 13: // early arm64e threads the rest through the pointers, and the slots are known already
			return
		default:
			damaged("the bind table holds the unknown instruction %#x", instruction)
		}
	}
}

// readExports walks the trie of exported names, which survives stripping.
func (t *machoTables) readExports() {
	const what = "the export table"
	trie := t.linkedData(machoExportsTrie, what).rest
	if trie == nil {
		trie = t.dyldTable(dyldExports, what).rest
	}
	type node struct {
		offset uint64
		depth  int // the length of the name before label
		label  string
	}
	var name []byte
	for pending := []node{{}}; len(trie) > 0 && len(pending) > 0; {
		next := pending[len(pending)-1]
		pending, name = pending[:len(pending)-1], append(name[:next.depth], next.label...)
		c := t.cursor(what, trie, next.offset)
		if info := c.take(c.uleb()); len(info) > 0 {
			t.addExport(t.name(bytes.Clone(name), 0), t.cursor(what, info, 0))
		}
		for range c.u8() {
			t.spend(32)
			pending = append(pending, node{depth: len(name), label: c.text(), offset: c.uleb()})
		}
	}
}

func (t *machoTables) addExport(name string, info cursor) {
	const kindMask, absolute, reexported = 3, 2, 8
	export := Export{Name: name}
	switch flags, value := info.uleb(), info.uleb(); {
	case flags&reexported != 0 && value-1 < uint64(len(t.libraries)):
		export.Forward = t.libraries[value-1]
		t.spend(uint64(len(export.Forward)) / 4)
	case flags&reexported == 0 && flags&kindMask != absolute:
		export.Addr = t.Base + value
		export.Function, t.exported[name] = t.SectionAt(export.Addr).HoldsCode(), export.Addr
	}
	t.Exports = append(t.Exports, export)
}
