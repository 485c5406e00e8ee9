package objfile

import "bytes"

// The magic numbers of Go's line table, by the release that brought each.
const (
	goTable12  = 0xfffffffb
	goTable116 = 0xfffffffa
	goTable118 = 0xfffffff0
	goTable120 = 0xfffffff1
)

const goTableName = "Go's line table"

// readGoFunctions adds the functions of Go's line table, which survives stripping.
func (t *tableReader) readGoFunctions() {
	if s := t.sectionNamed(".gopclntab", ".data.rel.ro.gopclntab", "__gopclntab"); s != nil && t.isGoTable(s.Bytes) {
		t.readGoTable(s.Addr, s.Bytes)
		return
	}
	// Elsewhere the table has no section, but the runtime's module record points at it.
	if !t.hasGoBuildInfo() {
		return
	}
	for _, p := range t.Pointers {
		if table := t.At(p.Target); t.isGoTable(table) && t.isGoModule(p, table) {
			t.readGoTable(p.Target, table)
			return
		}
	}
}

func (t *tableReader) hasGoBuildInfo() bool {
	for _, s := range t.Sections {
		if s.Writable && bytes.Contains(s.Bytes, []byte("\xff Go buildinf:")) {
			return true
		}
	}
	return false
}

func (t *tableReader) isGoTable(b []byte) bool {
	if len(b) < 8+8*t.PointerSize || b[4] != 0 || b[5] != 0 || int(b[7]) != t.PointerSize {
		return false
	}
	magic := t.Order.Uint32(b)
	return magic == goTable12 || magic == goTable116 || magic == goTable118 || magic == goTable120
}

// goHeaderWord reads one of the words after the table's magic number.
func (t *tableReader) goHeaderWord(table []byte, index int) uint64 {
	return t.Word(table[8+index*t.PointerSize:])
}

// isGoModule reports whether p is the first word of the runtime's moduledata,
// whose second points at the table's names, or before Go 1.16 is its length.
func (t *tableReader) isGoModule(p Pointer, table []byte) bool {
	names, _ := t.PointerAt(p.Addr + uint64(t.PointerSize))
	switch t.Order.Uint32(table) {
	case goTable12:
		return true
	case goTable116:
		return names.Target == p.Target+t.goHeaderWord(table, 2)
	}
	return names.Target == p.Target+t.goHeaderWord(table, 3)
}

// goText finds runtime.text, from which the table counts since Go 1.18. An
// external linker puts other code before it, so it need not start a section.
func (t *tableReader) goText(addr uint64, table []byte) (uint64, bool) {
	const textField = 22
	for _, p := range t.Pointers {
		if p.Target == addr && t.isGoModule(p, table) {
			text, ok := t.PointerAt(p.Addr + textField*uint64(t.PointerSize))
			return text.Target, ok
		}
	}
	return 0, false
}

func (t *tableReader) readGoTable(addr uint64, table []byte) {
	t.Language = Go
	if t.PointerSize == 8 {
		t.Literals = NoLiteral // Go addresses its data relative to the program counter
	}
	count, fieldSize := t.goHeaderWord(table, 0), uint64(t.PointerSize)
	names, records, index := table, table, table[8+fieldSize:]
	from := func(word int) []byte { return t.cursor(goTableName, table, t.goHeaderWord(table, word)).rest }
	var text uint64
	switch t.Order.Uint32(table) {
	case goTable116:
		names, records, index = from(2), from(6), from(6)
	case goTable118, goTable120:
		var found bool
		if text, found = t.goText(addr, table); !found {
			return
		}
		names, records, index, fieldSize = from(3), from(7), from(7), 4
	}
	c := t.cursor(goTableName, index, 0)
	field := func() uint64 {
		if fieldSize == 4 {
			return uint64(c.u32())
		}
		return c.u64()
	}
	entry := func() uint64 {
		// The older tables hold addresses, which the loader may relocate.
		if p, ok := t.PointerAt(addr + uint64(len(table)-len(c.rest))); text == 0 && ok {
			field()
			return p.Target
		}
		return text + field()
	}
	start := entry()
	for range count {
		record := t.cursor(goTableName, records, field()+fieldSize)
		name, end := t.name(names, uint64(record.u32())), entry()
		if end > start {
			t.addSymbol(Symbol{Name: name, Addr: start, Rank: LineTable, Function: true}, end-start)
		}
		start = end
	}
}
