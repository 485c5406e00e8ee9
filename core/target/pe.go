package target

import (
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

var peMachines = map[uint16]string{
	pe.IMAGE_FILE_MACHINE_I386: X86, pe.IMAGE_FILE_MACHINE_AMD64: AMD64, pe.IMAGE_FILE_MACHINE_ARM64: ARM64,
	pe.IMAGE_FILE_MACHINE_ARM: ARM, pe.IMAGE_FILE_MACHINE_THUMB: ARM, pe.IMAGE_FILE_MACHINE_ARMNT: ARM,
}

func (t *Target) readPE(file *io.SectionReader) error {
	const signaturePointer = 0x3c
	var start uint32
	if err := readAt(file, binary.LittleEndian, signaturePointer, &start); err != nil {
		return err
	}
	var header struct {
		Signature [4]byte
		pe.FileHeader
	}
	if readAt(file, binary.LittleEndian, uint64(start), &header) != nil || string(header.Signature[:]) != "PE\x00\x00" {
		return errors.New("has no PE header: it is a DOS program, or truncated")
	}
	if t.Format, t.Architecture = PE, peMachines[header.Machine]; t.Architecture == "" {
		t.Architecture = fmt.Sprintf("pe-machine-%#x", header.Machine)
	}
	switch {
	case header.Characteristics&pe.IMAGE_FILE_DLL != 0:
		t.Role = "shared-library"
	case header.Characteristics&pe.IMAGE_FILE_EXECUTABLE_IMAGE != 0:
		t.Role = "application"
	default:
		t.Role = "non-executable"
	}
	optional := uint64(start) + uint64(binary.Size(header))
	sections := make([]pe.SectionHeader32, header.NumberOfSections)
	if err := readAt(file, binary.LittleEndian, optional+uint64(header.SizeOfOptionalHeader), sections); err != nil {
		return err
	}
	for _, section := range sections {
		// The loader needs no padding after the last section's content.
		if size := min(section.SizeOfRawData, section.VirtualSize); size > 0 && !holds(file, uint64(section.PointerToRawData), uint64(size)) {
			return errTruncated
		}
	}
	t.Managed = hasCLRHeader(file, optional)
	return nil
}

func hasCLRHeader(file *io.SectionReader, optional uint64) bool {
	const clr, magic64 = pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR, 0x20b
	var wide pe.OptionalHeader64
	if readAt(file, binary.LittleEndian, optional, &wide) == nil && wide.Magic == magic64 {
		return wide.NumberOfRvaAndSizes > clr && wide.DataDirectory[clr].VirtualAddress != 0
	}
	var narrow pe.OptionalHeader32
	return readAt(file, binary.LittleEndian, optional, &narrow) == nil && narrow.NumberOfRvaAndSizes > clr && narrow.DataDirectory[clr].VirtualAddress != 0
}
