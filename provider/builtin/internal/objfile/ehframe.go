package objfile

// The pointer encodings of .eh_frame: a format in the low bits, a base in the high.
const (
	ehFormatMask = 0x0f
	ehBaseMask   = 0x70
	ehPCRelative = 0x10
	ehOmitted    = 0xff
)

// ehCursor reads a part of an unwind table, and knows its address.
type ehCursor struct {
	cursor
	end   uint64 // the address after the part
	slide uint64
}

func (t *tableReader) ehCursor(addr, slide uint64) ehCursor {
	b := t.At(addr)
	return ehCursor{t.cursor("the unwind table", b, 0), addr + uint64(len(b)), slide}
}

func (c *ehCursor) addr() uint64 { return c.end - uint64(len(c.rest)) }

func (c *ehCursor) number(encoding uint8) uint64 {
	switch encoding & ehFormatMask {
	case 0:
		return c.word()
	case 1, 9:
		return c.uleb()
	case 2:
		return uint64(c.u16())
	case 3:
		return uint64(c.u32())
	case 4, 12:
		return c.u64()
	case 10:
		return uint64(int16(c.u16()))
	case 11:
		return uint64(int32(c.u32()))
	}
	damaged("the unwind table uses the unknown encoding %#x", encoding)
	return 0
}

func (c *ehCursor) pointer(encoding uint8) uint64 {
	base := c.slide
	if encoding&ehBaseMask == ehPCRelative {
		base = c.addr()
	}
	addr := base + c.number(encoding)
	if c.PointerSize == 4 {
		return uint64(uint32(addr))
	}
	return addr
}

// record returns the next CIE or FDE. It is empty for a terminator.
func (c *ehCursor) record() ehCursor {
	length := uint64(c.u32())
	if length == 0xffffffff {
		length = c.u64()
	}
	body := c.take(length)
	return ehCursor{cursor{c.reader, c.what, body}, c.addr(), c.slide}
}

// readEHFrame adds the function of each FDE in the section at addr.
func (t *tableReader) readEHFrame(addr, slide uint64) {
	encodings := map[uint64]uint8{}
	for c := t.ehCursor(addr, slide); len(c.rest) >= 4; {
		if record := c.record(); record.more() {
			t.readFDE(record, encodings)
		}
	}
}

// readEHFrameIndex does the same through .eh_frame_hdr, which a program header locates.
func (t *tableReader) readEHFrameIndex(addr, slide uint64) {
	c := t.ehCursor(addr, slide)
	_, frameEncoding, countEncoding, tableEncoding := c.u8(), c.u8(), c.u8(), c.u8()
	if countEncoding == ehOmitted || tableEncoding == ehOmitted {
		return
	}
	c.number(frameEncoding)
	encodings := map[uint64]uint8{}
	for range c.number(countEncoding) {
		c.number(tableEncoding)
		frame := t.ehCursor(addr+c.number(tableEncoding), slide)
		t.readFDE(frame.record(), encodings)
	}
}

func (t *tableReader) readFDE(record ehCursor, encodings map[uint64]uint8) {
	here := record.addr()
	back := record.u32()
	if back == 0 {
		return // a CIE
	}
	cie := here - uint64(back)
	encoding, seen := encodings[cie]
	if !seen {
		c := t.ehCursor(cie, record.slide)
		encoding = readCIE(c.record())
		encodings[cie] = encoding
	}
	if encoding == ehOmitted {
		return
	}
	if start, size := record.pointer(encoding), record.number(encoding); size > 0 {
		t.addFunction(start, size)
	}
}

// readCIE returns how its FDEs encode their addresses, or ehOmitted if they mark no function.
func readCIE(c ehCursor) (encoding uint8) {
	_, version, augmentation := c.u32(), c.u8(), c.text()
	if augmentation == "" || augmentation[0] != 'z' {
		return 0
	}
	c.uleb() // code alignment
	c.uleb() // data alignment
	if version == 1 {
		c.u8() // the return register
	} else {
		c.uleb()
	}
	c.uleb() // the augmentation's length
	for _, letter := range augmentation {
		switch letter {
		case 'R':
			encoding = c.u8()
		case 'P':
			c.number(c.u8())
		case 'L':
			c.u8()
		case 'S': // a signal frame starts a byte before its code
			return ehOmitted
		}
	}
	return encoding
}
