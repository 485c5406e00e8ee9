package objfile

// readRebases runs the program that tells dyld where the pointers are.
func (t *machoTables) readRebases(c cursor) {
	var addr uint64
	size := uint64(t.PointerSize)
	rebase := func(count, skip uint64) {
		for range count {
			t.addRebased(addr, 0)
			addr += size + skip
		}
	}
	for c.more() {
		instruction := c.u8()
		switch operand := uint64(instruction & 0xf); instruction >> 4 {
		case 0:
			return
		case 1: // the kind of pointer
		case 2:
			addr = t.segmentAddress(operand) + c.uleb()
		case 3:
			addr += c.uleb()
		case 4:
			addr += operand * size
		case 5:
			rebase(operand, 0)
		case 6:
			rebase(c.uleb(), 0)
		case 7:
			rebase(1, c.uleb())
		case 8:
			rebase(c.uleb(), c.uleb())
		default:
			damaged("the rebase table holds the unknown instruction %#x", instruction)
		}
	}
}

func (t *machoTables) segmentAddress(index uint64) uint64 {
	if index >= uint64(len(t.segments)) {
		damaged("a fixup names a segment that does not exist")
	}
	return t.segments[index].Addr
}

// The pointer formats of chained fixups that 64-bit programs use.
const (
	chainARM64E           = 1
	chain64               = 2
	chain64Offset         = 6
	chainARM64EUserland   = 9
	chainARM64EUserland24 = 12
)

// readChainedFixups follows the lists that are threaded through the pointers of each page.
func (t *machoTables) readChainedFixups(header cursor) {
	const noFixups = 0xffff
	all, what := header.rest, header.what
	_, startsAt, importsAt, namesAt, count, format := header.u32(), header.u32(), header.u32(), header.u32(), header.u32(), header.u32()
	imports := t.readChainedImports(t.cursor(what, all, uint64(importsAt)), t.cursor(what, all, uint64(namesAt)).rest, count, format)
	starts := t.cursor(what, all, uint64(startsAt))
	for range starts.u32() {
		offset := starts.u32()
		if offset == 0 {
			continue
		}
		c := t.cursor(what, all, uint64(startsAt)+uint64(offset))
		_, pageSize, format, segment, _, pages := c.u32(), c.u16(), c.u16(), c.u64(), c.u32(), c.u16()
		t.spend(uint64(pages))
		for page := range uint64(pages) {
			if first := c.u16(); first != noFixups {
				t.readChain(t.Base+segment+page*uint64(pageSize)+uint64(first), format, imports)
			}
		}
	}
}

func (t *machoTables) readChainedImports(c cursor, names []byte, count, format uint32) (imports []Pointer) {
	const withAddend, wide = 2, 3
	for range count {
		entry := c.u32()
		ordinal, name := entry&0xff, entry>>9
		switch format {
		case withAddend:
			c.u32()
		case wide:
			ordinal, name, _ = entry&0xffff, c.u32(), c.u64()
		}
		imports = append(imports, t.bindTo(uint64(ordinal), t.name(names, uint64(name))))
	}
	return imports
}

func (t *machoTables) readChain(addr uint64, format uint16, imports []Pointer) {
	for step := uint64(1); step != 0; addr += step {
		b := t.At(addr)
		if len(b) < 8 {
			return
		}
		raw := t.Order.Uint64(b)
		var bound, relative bool
		var to, ordinal uint64
		switch format {
		case chain64, chain64Offset:
			step, bound, relative = raw>>51&0xfff*4, raw>>63 != 0, format == chain64Offset
			to, ordinal = raw&(1<<36-1), raw&0xffffff
		case chainARM64E, chainARM64EUserland, chainARM64EUserland24:
			step, bound, relative = raw>>51&0x7ff*8, raw>>62&1 != 0, format != chainARM64E
			to, ordinal = raw&(1<<43-1), raw&0xffff
			if format == chainARM64EUserland24 {
				ordinal = raw & 0xffffff
			}
			if signed := raw>>63 != 0; signed {
				to, relative = raw&0xffffffff, true
			}
		default:
			return
		}
		t.spend(1)
		switch {
		case !bound && relative:
			t.addPointer(Pointer{Addr: addr, Target: t.Base + to})
		case !bound:
			t.addPointer(Pointer{Addr: addr, Target: to})
		case ordinal < uint64(len(imports)):
			t.addPointer(Pointer{Addr: addr, Target: imports[ordinal].Target, Import: imports[ordinal].Import})
		}
	}
}
