package target

import (
	"debug/macho"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

var machOProcessors = map[macho.Cpu]string{
	macho.Cpu386: X86, macho.CpuAmd64: AMD64, macho.CpuArm: ARM, macho.CpuArm64: ARM64, macho.CpuPpc: PowerPC, macho.CpuPpc64: PowerPC,
	0x0200000c: arm64With32BitPointers,
}

const arm64With32BitPointers = "arm64_32"

// machOOrder returns the byte order of a thin Mach-O header, or nil for anything else.
func machOOrder(magic []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(magic) >= 4 && (order.Uint32(magic) == macho.Magic32 || order.Uint32(magic) == macho.Magic64) {
			return order
		}
	}
	return nil
}

func (t *Target) readMachO(file *io.SectionReader) error {
	var magic [4]byte
	if err := readAt(file, binary.BigEndian, 0, &magic); err != nil {
		return err
	}
	order := machOOrder(magic[:])
	if order == nil {
		return errors.New("holds a slice that is not a Mach-O image, such as a static library")
	}
	var header macho.FileHeader
	if err := readAt(file, order, 0, &header); err != nil {
		return err
	}
	if t.Format, t.Architecture = MachO, machOProcessors[header.Cpu]; t.Architecture == "" {
		t.Architecture = fmt.Sprintf("mach-o-cpu-%#x", uint32(header.Cpu))
	}
	offset := uint64(binary.Size(header))
	if header.Magic == macho.Magic64 {
		offset += 4 // a reserved word
	}
	if !holds(file, offset, uint64(header.Cmdsz)) {
		return errTruncated
	}
	const maxCommands = 1 << 16
	for range min(header.Ncmd, maxCommands) {
		size, err := checkLoadCommand(file, order, offset)
		if err != nil {
			return err
		}
		offset += size
	}
	return nil
}

// checkLoadCommand returns the size of a load command, having checked that the file holds what it maps.
func checkLoadCommand(file *io.SectionReader, order binary.ByteOrder, offset uint64) (uint64, error) {
	var command struct {
		Kind macho.LoadCmd
		Size uint32
	}
	var segment macho.Segment64
	err := readAt(file, order, offset, &command)
	switch command.Kind {
	case macho.LoadCmdSegment64:
		err = readAt(file, order, offset, &segment)
	case macho.LoadCmdSegment:
		var narrow macho.Segment32
		err = readAt(file, order, offset, &narrow)
		segment.Offset, segment.Filesz = uint64(narrow.Offset), uint64(narrow.Filesz)
	}
	if err != nil || segment.Filesz > 0 && !holds(file, segment.Offset, segment.Filesz) {
		return 0, errTruncated
	}
	return uint64(command.Size), nil
}
