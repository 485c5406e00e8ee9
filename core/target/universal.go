package target

import (
	"cmp"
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

var hostArchitecture = map[string]string{"386": X86, "amd64": AMD64, "arm": ARM, "arm64": ARM64}[runtime.GOARCH]

type subtype struct {
	cpu    macho.Cpu
	number uint32
}

// subtypeNames are those that lipo prints.
var subtypeNames = map[subtype]string{
	{macho.Cpu386, 3}: "i386", {macho.CpuAmd64, 3}: AMD64, {macho.CpuAmd64, 8}: "x86_64h",
	{macho.CpuArm64, 0}: ARM64, {macho.CpuArm64, 1}: "arm64v8", {macho.CpuArm64, 2}: "arm64e",
	{macho.CpuArm, 5}: "armv4t", {macho.CpuArm, 6}: "armv6", {macho.CpuArm, 9}: "armv7", {macho.CpuArm, 11}: "armv7s", {macho.CpuArm, 12}: "armv7k",
	{macho.CpuPpc, 0}: "ppc", {macho.CpuPpc, 10}: "ppc7400", {macho.CpuPpc, 100}: "ppc970", {macho.CpuPpc64, 0}: "ppc64",
}

// sliceFamily returns the processor of the slice with the given name.
func sliceFamily(name string) string {
	name, _, _ = strings.Cut(name, "-")
	for s, known := range subtypeNames {
		if name == known {
			return machOProcessors[s.cpu]
		}
	}
	return name
}

type slice struct {
	family       string
	subtype      string // its name, which no other slice of the file has
	baseline     bool   // it runs on every processor of the family
	offset, size uint64
}

type sliceTable []slice

func (t *Target) readUniversal(file *io.SectionReader, wide bool) error {
	table, err := readSlices(file, wide)
	if err != nil {
		return err
	}
	if len(table) == 0 {
		return errors.New("has no slice for a processor that rea supports")
	}
	for _, s := range table {
		t.Slices = append(t.Slices, table.architecture(s))
	}
	slices.Sort(t.Slices)
	chosen, found := table.choose(t.Architecture)
	if !found {
		return invalidOption("architecture", fault.InvalidValue, "Choose one of the architectures in %s: %s.", t.Name(), strings.Join(t.Slices, ", "))
	}
	t.Offset, t.Size = int64(chosen.offset), int64(chosen.size)
	if err := t.readMachO(io.NewSectionReader(file, t.Offset, t.Size)); err != nil {
		return err
	}
	if t.Architecture != chosen.family {
		return fmt.Errorf("is damaged: its %s slice holds %s code", chosen.family, t.Architecture)
	}
	t.Format, t.Architecture = MachOUniversal, table.architecture(chosen)
	for _, s := range table {
		// The list is hashed into stored ids, and those of the other slices were made without this family.
		if s.family != arm64With32BitPointers || s.family == chosen.family {
			t.Architectures = append(t.Architectures, s.family)
		}
	}
	slices.Sort(t.Architectures)
	t.Architectures = slices.Compact(t.Architectures)
	return nil
}

// readSlices returns the slices whose processor rea supports.
func readSlices(file *io.SectionReader, wide bool) (sliceTable, error) {
	const firstJavaVersion, subtypeMask, x86Baseline = 45, 0x00ffffff, 3
	var count uint32
	if err := readAt(file, binary.BigEndian, 4, &count); err != nil {
		return nil, err
	}
	if count >= firstJavaVersion { // class files share the magic number
		return nil, errors.New("is a Java class file, not machine code")
	}
	var table sliceTable
	seen := map[string]int{}
	for i := range uint64(count) {
		entry, err := readSliceEntry(file, wide, i)
		if err != nil || !holds(file, entry.Offset, entry.Size) {
			return nil, errTruncated
		}
		family, number := machOProcessors[entry.Cpu], entry.Subtype&subtypeMask
		if family == "" {
			continue
		}
		name := cmp.Or(subtypeNames[subtype{entry.Cpu, number}], fmt.Sprintf("%s-subtype%d", family, number))
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprintf("%s-%d", name, seen[name])
		}
		table = append(table, slice{family, name, number == 0 || number == x86Baseline && (family == X86 || family == AMD64), entry.Offset, entry.Size})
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

func (table sliceTable) where(keep func(slice) bool) sliceTable {
	return slices.DeleteFunc(slices.Clone(table), func(s slice) bool { return !keep(s) })
}

func (table sliceTable) family(name string) sliceTable {
	return table.where(func(s slice) bool { return s.family == name })
}

func (table sliceTable) baselines() sliceTable {
	return table.where(func(s slice) bool { return s.baseline })
}

// architecture names a slice in its identity: by its family if it is the only one, or the only baseline, and otherwise by its subtype.
func (table sliceTable) architecture(s slice) string {
	if family := table.family(s.family); len(family) == 1 || s.baseline && len(family.baselines()) == 1 {
		return s.family
	}
	return s.subtype
}

// choose takes the subtype or family that was asked for, else the host's family, else the first that is
// listed once, else the first. Within a family it prefers the baseline.
func (table sliceTable) choose(wanted string) (_ slice, found bool) {
	candidates := table.where(func(s slice) bool { return table.architecture(s) == wanted })
	candidates = append(candidates, table.where(func(s slice) bool { return s.subtype == wanted })...)
	family := table.family(cmp.Or(wanted, hostArchitecture))
	candidates = slices.Concat(candidates, family.baselines(), family)
	if wanted == "" {
		single := table.where(func(s slice) bool { return s.family != arm64With32BitPointers && len(table.family(s.family)) == 1 })
		candidates = slices.Concat(candidates, single, table.baselines(), table)
	}
	if len(candidates) == 0 {
		return slice{}, false
	}
	return candidates[0], true
}
