package objfile

import (
	"debug/macho"
	"encoding/binary"
	"slices"
)

// The load commands that debug/macho does not name.
const (
	machoLazyDylib      macho.LoadCmd = 0x20
	machoEncryption     macho.LoadCmd = 0x21
	machoDyldInfo       macho.LoadCmd = 0x22
	machoFunctionStarts macho.LoadCmd = 0x26
	machoDataInCode     macho.LoadCmd = 0x29
	machoEncryption64   macho.LoadCmd = 0x2c
	machoWeakDylib      macho.LoadCmd = 0x80000018
	machoReexportDylib  macho.LoadCmd = 0x8000001f
	machoDyldInfoOnly   macho.LoadCmd = 0x80000022
	machoUpwardDylib    macho.LoadCmd = 0x80000023
	machoMain           macho.LoadCmd = 0x80000028
	machoExportsTrie    macho.LoadCmd = 0x80000033
	machoChainedFixups  macho.LoadCmd = 0x80000034
)

// Section types, in the low byte of the flags, and attributes.
const (
	machoZeroFill       = 0x1
	machoCStrings       = 0x2
	machoPointers       = 0x6
	machoLazyPointers   = 0x7
	machoStubs          = 0x8
	machoLargeZeroFill  = 0xc
	machoThreadZeroFill = 0x12
	machoInitOffsets    = 0x16
	machoInstructions   = 0x80000400
)

const machoCommand = "a load command"

type machoFile struct {
	segments  []macho.Segment64
	sections  []macho.Section64
	libraries []string
	// commands holds the last load command of each kind, after its kind and size.
	commands     map[macho.LoadCmd][]byte
	fixedAddress bool
}

func openMachO(r *reader) {
	if r.slice("the Mach-O header", r.File, 0, 1)[0] == 0xfe {
		r.Order = binary.BigEndian
	}
	var header macho.FileHeader
	r.decode("the Mach-O header", r.File, 0, &header)
	offset := uint64(binary.Size(header))
	if r.PointerSize = 4; header.Magic == macho.Magic64 {
		r.PointerSize, offset = 8, offset+4
	}
	if header.Type == macho.TypeObj {
		r.NoCode = unlinkedObject
	}
	f := &machoFile{commands: map[macho.LoadCmd][]byte{}, fixedAddress: header.Type == macho.TypeExec && header.Flags&macho.FlagPIE == 0}
	c := r.cursor(machoCommand, r.slice("the list of load commands", r.File, offset, uint64(header.Cmdsz)), 0)
	for range header.Ncmd {
		kind, size := macho.LoadCmd(c.u32()), c.u32()
		f.readCommand(r.cursor(machoCommand, c.take(uint64(size)-8), 0), kind)
	}
	f.addSegments(r)
	r.readTables = f.readTables
}

func (f *machoFile) readCommand(c cursor, kind macho.LoadCmd) {
	f.commands[kind] = c.rest
	switch kind {
	case macho.LoadCmdSegment, macho.LoadCmdSegment64:
		f.readSegment(c)
	case macho.LoadCmdDylib, machoWeakDylib, machoReexportDylib, machoLazyDylib, machoUpwardDylib:
		body := c.rest
		f.libraries = append(f.libraries, c.name(body, uint64(c.u32())-8))
	case machoEncryption, machoEncryption64:
		if _, _, method := c.u32(), c.u32(), c.u32(); method != 0 {
			c.NoCode = "the code in this file is encrypted."
		}
	}
}

func (f *machoFile) readSegment(c cursor) {
	segment := macho.Segment64{
		Name: [16]byte(c.take(16)), Addr: c.word(), Memsz: c.word(), Offset: c.word(), Filesz: c.word(),
		Maxprot: c.u32(), Prot: c.u32(), Nsect: c.u32(), Flag: c.u32(),
	}
	f.segments = append(f.segments, segment)
	if string(segment.Name[:8]) == "__DWARF\x00" {
		c.DWARFBytes = segment.Filesz
	}
	for range segment.Nsect {
		s := macho.Section64{
			Name: [16]byte(c.take(16)), Seg: [16]byte(c.take(16)), Addr: c.word(), Size: c.word(), Offset: c.u32(),
			Align: c.u32(), Reloff: c.u32(), Nreloc: c.u32(), Flags: c.u32(), Reserve1: c.u32(), Reserve2: c.u32(),
		}
		c.take(uint64(c.PointerSize - 4))
		f.sections = append(f.sections, s)
		if !isLoaded(segment) {
			continue
		}
		section, stored := protectedAs(segment), s.Size
		section.Name, section.Addr, section.Size, section.Offset = c.name(s.Name[:], 0), s.Addr, s.Size, uint64(s.Offset)
		section.Role = machoRole(section.Name, s.Flags)
		section.Executable = section.Role.IsCode()
		if kind := uint8(s.Flags); kind == machoZeroFill || kind == machoLargeZeroFill || kind == machoThreadZeroFill || s.Offset == 0 {
			stored = 0
		}
		c.addSection(section, stored)
	}
}

// isLoaded is false for __PAGEZERO and for Go's debug information.
func isLoaded(segment macho.Segment64) bool { return segment.Prot != 0 && segment.Memsz != 0 }

func protectedAs(segment macho.Segment64) Section {
	return Section{Readable: segment.Prot&1 != 0, Writable: segment.Prot&2 != 0, Executable: segment.Prot&4 != 0}
}

func machoRole(name string, flags uint32) Role {
	switch kind := uint8(flags); {
	case kind == machoStubs || name == "__stub_helper":
		return Stubs
	case flags&machoInstructions != 0 && name != "__gopclntab" && name != "__rodata" || name == "__text":
		return Code
	case kind == machoCStrings:
		return Literals
	case kind == machoPointers || kind == machoLazyPointers:
		return Slots
	case name == "__gopclntab":
		return Names
	case name == "__unwind_info" || name == "__eh_frame" || name == "__gcc_except_tab":
		return Opaque
	}
	return Data
}

func (f *machoFile) addSegments(r *reader) {
	r.settleSections()
	sections := slices.Clip(r.Sections)
	for _, s := range f.segments {
		if !isLoaded(s) {
			continue
		}
		if s.Offset == 0 && s.Filesz > 0 {
			r.Base = s.Addr
		}
		segment := protectedAs(s)
		segment.Name, segment.Addr, segment.Size, segment.Offset = r.name(s.Name[:], 0), s.Addr, s.Memsz, s.Offset
		switch {
		case segment.Executable:
			segment.Role = Mixed
		case segment.Name == "__LINKEDIT":
			segment.Role, segment.Size = Opaque, s.Filesz
		}
		r.addSegment(segment, s.Filesz, sections)
	}
}
