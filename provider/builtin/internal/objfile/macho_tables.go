package objfile

import (
	"debug/macho"
	"strings"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
)

// The parts of a symbol's type.
const (
	machoDebugging = 0xe0
	machoKindMask  = 0x0e
	machoInSection = 0x0e
	machoExternal  = 0x01
	machoPrivate   = 0x10
)

type machoTables struct {
	*tableReader
	*machoFile
	// bindings holds what a slot for each symbol stores.
	bindings      []Pointer
	exported      map[string]uint64
	importsByName map[string]int32
}

func (f *machoFile) readTables(r *tableReader) {
	t := machoTables{tableReader: r, machoFile: f, exported: map[string]uint64{}, importsByName: map[string]int32{}}
	functionsListed := t.readFunctionStarts()
	t.readExports()
	t.readSymbols(functionsListed)
	for _, e := range t.Exports {
		t.addSymbol(Symbol{Name: e.Name, Addr: e.Addr, Rank: Global, Function: !functionsListed}, 0)
	}
	t.readIndirectSymbols()
	t.readEntryPoints()
	for c := t.linkedData(machoDataInCode, "the data-in-code table"); c.more(); {
		offset, size, _ := c.u32(), c.u16(), c.u16()
		t.DataInCode = append(t.DataInCode, Extent{Start: t.Base + uint64(offset), Size: uint64(size)})
	}
	switch {
	case t.NoCode == unlinkedObject:
	case f.commands[machoChainedFixups] != nil:
		t.readChainedFixups(t.linkedData(machoChainedFixups, "the chained fixups"))
	default:
		t.readBinds(t.dyldTable(dyldBinds, "the bind table"))
		t.readBinds(t.dyldTable(dyldLazyBinds, "the bind table"))
		t.readRebases(t.dyldTable(dyldRebases, "the rebase table"))
	}
	if f.fixedAddress {
		t.scanPointers()
	}
}

// linkedData reads the table whose offset and size start a load command.
func (t *machoTables) linkedData(kind macho.LoadCmd, what string) cursor {
	return t.tableIn(t.commands[kind], 0, what)
}

// tableIn reads the table whose offset and size lie at a field of a load command, if there is one.
func (t *machoTables) tableIn(command []byte, field uint64, what string) cursor {
	var table []byte
	if command != nil {
		c := t.cursor(machoCommand, command, field)
		table = t.table(what, t.File, uint64(c.u32()), uint64(c.u32()), 1)
	}
	return t.cursor(what, table, 0)
}

// readFunctionStarts reports whether the file lists any.
func (t *machoTables) readFunctionStarts() (listed bool) {
	addr := t.Base
	for c := t.linkedData(machoFunctionStarts, "the table of function starts"); c.more(); listed = true {
		step := c.uleb()
		if step == 0 {
			break
		}
		t.spend(16)
		addr += step
		start := addr
		if t.Arch == 0 {
			start &^= 1 // the low bit marks Thumb code
		}
		t.addFunction(start, ToNextFunction)
	}
	return listed
}

// readSymbols takes every symbol in code for a function, unless a table has listed those.
func (t *machoTables) readSymbols(functionsListed bool) {
	command := t.commands[macho.LoadCmdSymtab]
	if command == nil {
		return
	}
	c := t.cursor(machoCommand, command, 0)
	table := t.table("the symbol table", t.File, uint64(c.u32()), uint64(c.u32()), uint64(8+t.PointerSize))
	names := t.slice("the string table", t.File, uint64(c.u32()), uint64(c.u32()))
	exportsListed := len(t.Exports) > 0 // older files and objects have no trie
	for c := t.cursor("the symbol table", table, 0); c.more(); {
		s := macho.Nlist64{Name: c.u32(), Type: c.u8(), Sect: c.u8(), Desc: c.u16(), Value: c.word()}
		var binding Pointer
		switch {
		case s.Type&machoDebugging != 0:
		case s.Type&machoKindMask == machoInSection:
			symbol := Symbol{Name: t.name(names, uint64(s.Name)), Addr: s.Value, Rank: Local, Function: !functionsListed}
			if s.Type&machoExternal != 0 {
				symbol.Rank = Global
			} else if strings.HasPrefix(symbol.Name, "ltmp") { // the assembler's mark for a section
				break
			}
			t.addSymbol(symbol, 0)
			binding.Target = s.Value
			if !exportsListed && s.Type&(machoExternal|machoPrivate) == machoExternal {
				t.Exports = append(t.Exports, Export{Name: symbol.Name, Addr: s.Value, Function: t.SectionAt(s.Value).HoldsCode()})
			}
		case s.Type&machoKindMask == 0 && s.Value == 0:
			binding.Import = t.importFrom(uint64(s.Desc>>8), t.name(names, uint64(s.Name)))
		}
		t.bindings = append(t.bindings, binding)
	}
}

func (t *machoTables) importFrom(ordinal uint64, name string) int32 {
	library := unknownLibrary
	if ordinal-1 < uint64(len(t.libraries)) {
		library = t.libraries[ordinal-1]
	}
	t.importsByName[name] = t.addImport(Import{Name: name, Library: library})
	return t.importsByName[name]
}

// readIndirectSymbols binds the slots, and marks the imports that have a stub as functions.
func (t *machoTables) readIndirectSymbols() {
	const what, indirectField = "the indirect symbol table", 48
	command := t.commands[macho.LoadCmdDysymtab]
	if command == nil {
		return
	}
	c := t.cursor(machoCommand, command, indirectField)
	table := t.table(what, t.File, uint64(c.u32()), uint64(c.u32()), 4)
	for _, s := range t.sections {
		kind, size := uint8(s.Flags), uint64(t.PointerSize)
		if kind == machoStubs {
			size = uint64(s.Reserve2)
		}
		if kind != machoPointers && kind != machoLazyPointers && kind != machoStubs || size == 0 || len(table) == 0 {
			continue
		}
		c := t.cursor(what, t.table(what, table, 4*uint64(s.Reserve1), s.Size/size, 4), 0)
		for addr := s.Addr; c.more(); addr += size {
			symbol := uint64(c.u32())
			if symbol >= uint64(len(t.bindings)) {
				continue
			}
			switch p := t.bindings[symbol]; {
			case kind == machoStubs && p.Import != 0:
				t.Imports[p.Import-1].Function = true
			case kind != machoStubs && p != Pointer{}:
				p.Addr = addr
				t.addPointer(p)
			}
		}
	}
}

// machoPCRegister is the place of the program counter in a thread's state.
var machoPCRegister = map[disasm.Arch]uint64{disasm.X86: 10, disasm.AMD64: 16, disasm.ARM64: 32}

func (t *machoTables) readEntryPoints() {
	if command := t.commands[machoMain]; command != nil {
		c := t.cursor(machoCommand, command, 0)
		main := t.Base + c.u64()
		t.addEntry(main)
		t.Main = main
	} else if command := t.commands[macho.LoadCmdUnixThread]; command != nil && t.Arch != 0 {
		c := t.cursor(machoCommand, command, 8+machoPCRegister[t.Arch]*uint64(t.PointerSize))
		t.addEntry(c.word())
	}
	for _, s := range t.sections {
		if uint8(s.Flags) == machoInitOffsets {
			const what = "the table of initialisers"
			for c := t.cursor(what, t.table(what, t.File, uint64(s.Offset), s.Size/4, 4), 0); c.more(); {
				t.addFunction(t.Base+uint64(c.u32()), 0)
			}
		}
	}
}
