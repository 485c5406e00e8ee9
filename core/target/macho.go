package target

import (
	"debug/macho"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/fault"
)

var machOProcessors = map[macho.Cpu]string{
	macho.Cpu386: X86, macho.CpuAmd64: AMD64, macho.CpuArm: ARM, macho.CpuArm64: ARM64, macho.CpuPpc: PowerPC, macho.CpuPpc64: PowerPC,
}

var hostArchitecture = map[string]string{"386": X86, "amd64": AMD64, "arm": ARM, "arm64": ARM64}[runtime.GOARCH]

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
		return unsupportedProcessor(header.Cpu)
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

type slice struct {
	architecture string
	baseline     bool // the subtype that runs on every processor of the family
	offset, size uint64
}

func (t *Target) readUniversal(file *io.SectionReader, wide bool) error {
	table, err := readSlices(file, wide)
	if err != nil {
		return err
	}
	for _, s := range table {
		t.Architectures = append(t.Architectures, s.architecture)
	}
	slices.Sort(t.Architectures)
	t.Architectures = slices.Compact(t.Architectures)
	chosen, err := t.chooseSlice(table)
	if err != nil {
		return err
	}
	t.Offset, t.Size = int64(chosen.offset), int64(chosen.size)
	if err := t.readMachO(io.NewSectionReader(file, t.Offset, t.Size)); err != nil {
		return err
	}
	if t.Architecture != chosen.architecture {
		return fmt.Errorf("is damaged: its %s slice holds %s code", chosen.architecture, t.Architecture)
	}
	t.Format = MachOUniversal
	return nil
}

// readSlices returns the slices whose processor rea supports.
func readSlices(file *io.SectionReader, wide bool) ([]slice, error) {
	const firstJavaVersion, subtypeMask, x86Baseline = 45, 0x00ffffff, 3
	var count uint32
	if err := readAt(file, binary.BigEndian, 4, &count); err != nil {
		return nil, err
	}
	if count >= firstJavaVersion { // class files share the magic number
		return nil, errors.New("is a Java class file, not machine code")
	}
	var table []slice
	for i := range uint64(count) {
		entry, err := readSliceEntry(file, wide, i)
		if err != nil || !holds(file, entry.Offset, entry.Size) {
			return nil, errTruncated
		}
		if name := machOProcessors[entry.Cpu]; name != "" {
			subtype := entry.Subtype & subtypeMask
			table = append(table, slice{name, subtype == 0 || subtype == x86Baseline && (name == X86 || name == AMD64), entry.Offset, entry.Size})
		}
	}
	return table, nil
}

type sliceEntry struct {
	Cpu          macho.Cpu
	Subtype      uint32
	Offset, Size uint64
	_            [2]uint32
}

func readSliceEntry(file *io.SectionReader, wide bool, index uint64) (entry sliceEntry, err error) {
	const tableStart = 8
	if wide {
		err = readAt(file, binary.BigEndian, tableStart+index*uint64(binary.Size(entry)), &entry)
		return entry, err
	}
	var narrow macho.FatArchHeader
	err = readAt(file, binary.BigEndian, tableStart+index*uint64(binary.Size(narrow)), &narrow)
	return sliceEntry{Cpu: narrow.Cpu, Subtype: narrow.SubCpu, Offset: uint64(narrow.Offset), Size: uint64(narrow.Size)}, err
}

// chooseSlice takes the family that was asked for, else the host's, else the first that is listed once.
func (t *Target) chooseSlice(table []slice) (slice, error) {
	family := func(name string) []slice {
		return slices.DeleteFunc(slices.Clone(table), func(s slice) bool { return s.architecture != name })
	}
	candidates := family(t.Architecture)
	if t.Architecture == "" {
		candidates = family(hostArchitecture)
		for i := 0; len(candidates) == 0 && i < len(table); i++ {
			if same := family(table[i].architecture); len(same) == 1 {
				candidates = same
			}
		}
	}
	switch {
	case len(table) == 0:
		return slice{}, errors.New("has no slice for a processor that rea supports")
	case len(candidates) == 0:
		return slice{}, invalidOption("architecture", fault.InvalidValue, "Choose one of the architectures in %s: %s.", t.Name(), strings.Join(t.Architectures, ", "))
	case len(candidates) == 1:
		return candidates[0], nil
	}
	name := candidates[0].architecture
	if candidates = slices.DeleteFunc(candidates, func(s slice) bool { return !s.baseline }); len(candidates) != 1 {
		return slice{}, fmt.Errorf("has several %s slices; extract one with lipo", name)
	}
	return candidates[0], nil
}
