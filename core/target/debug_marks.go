package target

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
)

// A damaged file gives these readers fewer marks, and never an error.

// bytesAt returns nil if the file lacks the range, or if it is longer than any mark.
func bytesAt(file *io.SectionReader, offset, size uint64) []byte {
	const longest = 1 << 20
	if size > longest {
		return nil
	}
	content := make([]byte, size)
	if readAt(file, binary.LittleEndian, offset, content) != nil {
		return nil
	}
	return content
}

func cString(content []byte) string {
	text, _, _ := bytes.Cut(content, []byte{0})
	return string(text)
}

func elfMarks(file *io.SectionReader) (marks debugMarks) {
	f, err := new(Target).readELFHeader(file)
	if err != nil {
		return marks
	}
	sections := f.sections(uint64(f.header.Shnum))
	if int(f.header.Shstrndx) >= len(sections) {
		return marks
	}
	names := bytesAt(file, sections[f.header.Shstrndx].Off, sections[f.header.Shstrndx].Size)
	const noteHeader, longestName = 16, 32 // the header is three words, and "GNU"
	for _, s := range sections {
		if uint64(s.Name) >= uint64(len(names)) || elf.SectionType(s.Type) == elf.SHT_NOBITS {
			continue
		}
		switch name := names[s.Name:]; cString(name[:min(len(name), longestName)]) {
		case ".debug_info", ".zdebug_info":
			marks.dwarf = true
		case ".note.gnu.build-id":
			if note := bytesAt(file, s.Off, min(s.Size, 256)); len(note) > noteHeader+1 {
				marks.buildID = hex.EncodeToString(note[noteHeader:][:min(uint64(f.order.Uint32(note[4:])), uint64(len(note)-noteHeader))])
			}
		case ".gnu_debuglink":
			if link := bytesAt(file, s.Off, min(s.Size, 4096)); len(link) > 4 {
				marks.link, marks.checksum = baseName(cString(link)), f.order.Uint32(link[len(link)-4:])
			}
		}
	}
	return marks
}

func machOMarks(file *io.SectionReader) (marks debugMarks) {
	const uuidCommand = 0x1b
	order := machOOrder(bytesAt(file, 0, 4))
	var header macho.FileHeader
	if order == nil || readAt(file, order, 0, &header) != nil {
		return marks
	}
	start := uint64(binary.Size(header))
	if header.Magic == macho.Magic64 {
		start += 4
	}
	for commands := bytesAt(file, start, uint64(header.Cmdsz)); len(commands) >= 24; {
		switch kind := macho.LoadCmd(order.Uint32(commands)); kind {
		case uuidCommand:
			marks.buildID = hex.EncodeToString(commands[8:24])
		case macho.LoadCmdSegment, macho.LoadCmdSegment64:
			marks.dwarf = marks.dwarf || cString(commands[8:24]) == "__DWARF"
		}
		commands = commands[min(max(uint64(order.Uint32(commands[4:])), 8), uint64(len(commands))):]
	}
	return marks
}

func pdbID(guid []byte, age uint32) string { return fmt.Sprintf("%x-%d", guid, age) }

// peMarks reads the CodeView record of the debug directory.
func peMarks(file *io.SectionReader) (marks debugMarks) {
	const signaturePointer, magic64, entrySize, codeView = 0x3c, 0x20b, 28, 2
	order := binary.LittleEndian
	var start uint32
	var header pe.FileHeader
	if readAt(file, order, signaturePointer, &start) != nil || readAt(file, order, uint64(start)+4, &header) != nil {
		return marks
	}
	optional := uint64(start) + 4 + uint64(binary.Size(header))
	var directory pe.DataDirectory
	var wide pe.OptionalHeader64
	var narrow pe.OptionalHeader32
	if readAt(file, order, optional, &wide) == nil && wide.Magic == magic64 {
		directory = wide.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_DEBUG]
	} else if readAt(file, order, optional, &narrow) == nil {
		directory = narrow.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_DEBUG]
	}
	sections := make([]pe.SectionHeader32, header.NumberOfSections)
	_ = readAt(file, order, optional+uint64(header.SizeOfOptionalHeader), sections)
	for _, s := range sections {
		within := directory.VirtualAddress - s.VirtualAddress
		if directory.Size == 0 || within >= s.SizeOfRawData {
			continue
		}
		for entries := bytesAt(file, uint64(s.PointerToRawData)+uint64(within), uint64(min(directory.Size, 64*entrySize))); len(entries) >= entrySize; entries = entries[entrySize:] {
			record := bytesAt(file, uint64(order.Uint32(entries[24:])), uint64(min(order.Uint32(entries[16:]), 4096)))
			if order.Uint32(entries[12:]) == codeView && len(record) > 24 && string(record[:4]) == "RSDS" {
				return debugMarks{buildID: pdbID(record[4:20], order.Uint32(record[20:])), link: baseName(cString(record[24:]))}
			}
		}
		break
	}
	return marks
}

// pdbMarks takes the GUID from the information stream. The age that a binary states is the DBI stream's.
func pdbMarks(file *io.SectionReader) (marks debugMarks) {
	const magic, informationStream, dbiStream = "Microsoft C/C++ MSF 7.00\r\n\x1aDS\x00\x00\x00", 1, 3
	order := binary.LittleEndian
	var super struct {
		Magic                                                    [len(magic)]byte
		BlockSize, FreeMap, Blocks, DirectoryBytes, _, BlockList uint32
	}
	if readAt(file, order, 0, &super) != nil || string(super.Magic[:]) != magic || super.BlockSize < 512 {
		return marks
	}
	size := uint64(super.BlockSize)
	word := func(offset uint64) (value uint32) {
		_ = readAt(file, order, offset, &value)
		return value
	}
	// The directory is a count, the size of each stream, and then the blocks of each. It lies in blocks itself.
	directory := func(index uint64) uint64 {
		block := word(uint64(super.BlockList)*size + index*4/size*4)
		return uint64(word(uint64(block)*size + index*4%size))
	}
	var starts [dbiStream + 1]uint64
	next := 1 + directory(0)
	for stream := range starts {
		starts[stream] = directory(next) * size
		if length := directory(1 + uint64(stream)); length != 1<<32-1 { // which marks an unused stream
			next += (length + size - 1) / size
		}
	}
	if guid := bytesAt(file, starts[informationStream]+12, 16); guid != nil {
		marks.buildID = pdbID(guid, word(starts[dbiStream]+8))
	}
	return marks
}
