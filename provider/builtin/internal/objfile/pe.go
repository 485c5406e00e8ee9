package objfile

import (
	"debug/pe"
	"encoding/binary"
	"strconv"
	"strings"
)

type peFile struct {
	header      pe.FileHeader
	entry       uint32
	directories [16]pe.DataDirectory
	sections    []pe.SectionHeader32
}

func openPE(r *reader) {
	const headerPointer, signatureSize, magic64 = 0x3c, 4, 0x20b
	c := r.cursor("the DOS header", r.File, headerPointer)
	offset := uint64(c.u32()) + signatureSize
	f := new(peFile)
	r.decode("the PE header", r.File, offset, &f.header)
	offset += uint64(binary.Size(f.header))

	const what = "the optional header"
	// A short optional header leaves the last directories out.
	optional := make([]byte, binary.Size(pe.OptionalHeader64{}))
	copy(optional, r.slice(what, r.File, offset, uint64(f.header.SizeOfOptionalHeader)))
	var headersSize, directories uint32
	if r.Order.Uint16(optional) == magic64 {
		var h pe.OptionalHeader64
		r.decode(what, optional, 0, &h)
		r.PointerSize, r.Base, f.entry, f.directories = 8, h.ImageBase, h.AddressOfEntryPoint, h.DataDirectory
		headersSize, directories = h.SizeOfHeaders, h.NumberOfRvaAndSizes
	} else {
		var h pe.OptionalHeader32
		r.decode(what, optional, 0, &h)
		r.PointerSize, r.Base, f.entry, f.directories = 4, uint64(h.ImageBase), h.AddressOfEntryPoint, h.DataDirectory
		headersSize, directories = h.SizeOfHeaders, h.NumberOfRvaAndSizes
	}
	clear(f.directories[min(directories, 16):])

	offset += uint64(f.header.SizeOfOptionalHeader)
	for i := range uint64(f.header.NumberOfSections) {
		var s pe.SectionHeader32
		r.decode("the section table", r.File, offset+i*uint64(binary.Size(s)), &s)
		f.sections = append(f.sections, s)
		f.addSection(r, s)
	}
	r.settleSections()
	headers := Section{Name: "Headers", Addr: r.Base, Size: min(uint64(headersSize), uint64(len(r.File))), Readable: true, Role: Names}
	r.addSegment(headers, headers.Size, r.Sections)
	r.readTables = f.readTables
}

// names returns the COFF string table, which follows the symbols.
func (f *peFile) names(file []byte) []byte {
	offset := uint64(f.header.PointerToSymbolTable) + uint64(f.header.NumberOfSymbols)*pe.COFFSymbolSize
	if f.header.PointerToSymbolTable == 0 || offset > uint64(len(file)) {
		return nil
	}
	return file[offset:]
}

func (f *peFile) addSection(r *reader, s pe.SectionHeader32) {
	name := r.name(s.Name[:], 0)
	if digits, long := strings.CutPrefix(name, "/"); long {
		if offset, err := strconv.ParseUint(digits, 10, 32); err == nil && f.names(r.File) != nil {
			name = r.name(f.names(r.File), offset)
		}
	}
	if namesDWARF([]byte(name)) {
		r.DWARFBytes = uint64(s.SizeOfRawData)
	}
	section := Section{
		Name: name, Addr: r.Base + uint64(s.VirtualAddress), Size: uint64(s.VirtualSize), Offset: uint64(s.PointerToRawData),
		Readable:   s.Characteristics&pe.IMAGE_SCN_MEM_READ != 0,
		Writable:   s.Characteristics&pe.IMAGE_SCN_MEM_WRITE != 0,
		Executable: s.Characteristics&pe.IMAGE_SCN_MEM_EXECUTE != 0,
	}
	stored := uint64(s.SizeOfRawData)
	if s.PointerToRawData == 0 {
		stored = 0
	}
	if section.Size == 0 {
		section.Size = stored
	}
	switch {
	case section.Executable:
		section.Role = Code
	case name == ".idata" || name == ".edata" || name == ".rsrc":
		section.Role = Names
	case name == ".reloc" || name == ".pdata" || name == ".xdata" || name == ".symtab",
		strings.HasPrefix(name, ".eh_fram"), strings.HasPrefix(name, ".debug_"), strings.HasPrefix(name, ".zdebug_"):
		section.Role = Opaque
	}
	r.addSection(section, stored)
}
