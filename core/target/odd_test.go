package target

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestMendedHeadersAreSoundToAnotherReader(t *testing.T) {
	le, whole := binary.LittleEndian, read(t, "ledger-x86_64")
	parsed, err := elf.NewFile(bytes.NewReader(whole))
	testenv.Must(t, err)
	section := func(name string) int {
		return int(le.Uint64(whole[40:])) + 64*slices.Index(parsed.Sections, parsed.Section(name))
	}
	lastLoad := 0
	for i, p := range parsed.Progs {
		if p.Type == elf.PT_LOAD {
			lastLoad = int(le.Uint64(whole[32:])) + 56*i
		}
	}
	for _, c := range []struct {
		at       int
		bytes    string
		note     string
		sections bool
	}{
		{4, "\x01", "EI_CLASS", true},
		{4, "\x00", "EI_CLASS", true},
		{5, "\x02", "EI_DATA", true},
		{5, "\x09", "EI_DATA", true},
		{40, "\xff\xff\xff\x7f", "past the end", false},
		{40, "\x40\x00\x00\x00", "section headers", false},
		{58, "\x01", "false offset or size", false},
		{60, "\xff\xff", "past the end", false},
		{62, "\xf0\x0f", "wrong table of section names", true},
		{section(".text") + 24, "\x01", "contradict", false},
		{section(".text") + 32, "\xff\xff\xff", "contradict", false},
		{section(".symtab") + 24, "\xff\xff\xff", "1 of the sections", true},
		{lastLoad + 32, "\x00\x00\x10", "segment runs past", true},
	} {
		file := bytes.Clone(whole)
		copy(file[c.at:], c.bytes)
		got, err := Open(write(t, file), Options{})
		if err != nil || got.Architecture != AMD64 || len(got.Damage.Notes) != 1 || !strings.Contains(got.Damage.Notes[0], c.note) {
			t.Errorf("%q at %d: %s, %q, %v", c.bytes, c.at, got.Architecture, got.Damage.Notes, err)
			continue
		}
		var image bytes.Buffer
		testenv.Must(t, got.CopyTo(got.Damage.Mending(&image)))
		if mended, err := elf.NewFile(bytes.NewReader(image.Bytes())); err != nil || (mended.Section(".text") != nil) != c.sections {
			t.Errorf("%q at %d, mended: %v", c.bytes, c.at, err)
		}
		if got.Damage.Restore(image.Bytes()); !bytes.Equal(image.Bytes(), file) {
			t.Errorf("%q at %d is not restored", c.bytes, c.at)
		}
	}
}

func TestBigEndianFileThatClaimsOtherwise(t *testing.T) {
	file := read(t, "ledger-powerpc")
	file[elf.EI_DATA] ^= 3
	if got, err := Open(write(t, file), Options{}); err != nil || got.Architecture != PowerPC || len(got.Damage.Mends) != 1 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestEveryELFMachineOpens(t *testing.T) {
	file := read(t, "ledger-x86_64")
	for machine, want := range map[uint16]string{2: "sparc", 4: M68K, 42: "sh", 83: "avr", 94: "xtensa", 258: "loongarch", 4660: "elf-machine-4660"} {
		binary.LittleEndian.PutUint16(file[18:], machine)
		if got, err := Open(write(t, file), Options{}); err != nil || got.Architecture != want {
			t.Errorf("machine %d is %q, %v", machine, got.Architecture, err)
		}
	}
}

// universal joins empty images, each given as a processor and a subtype.
func universal(kinds ...[2]uint32) []byte {
	file, _ := binary.Append(nil, binary.BigEndian, []uint32{0xcafebabe, uint32(len(kinds))})
	for i, kind := range kinds {
		file, _ = binary.Append(file, binary.BigEndian, []uint32{kind[0], kind[1], uint32(8 + 20*len(kinds) + 32*i), 32, 0})
	}
	for _, kind := range kinds {
		file, _ = binary.Append(file, binary.LittleEndian, []uint32{0xfeedfacf, kind[0], kind[1], 2, 0, 0, 0, 0})
	}
	return file
}

func TestEverySliceCanBeChosen(t *testing.T) {
	const intel, arm, watch = 0x01000007, 0x0100000c, 0x0200000c
	for _, c := range []struct {
		kinds           [][2]uint32
		names, families string
	}{
		{[][2]uint32{{arm, 0x80000002}, {arm, 12}}, "arm64e arm64-subtype12", "arm64"},
		{[][2]uint32{{arm, 0x80000002}, {arm, 0x81000002}, {arm, 0}}, "arm64e arm64e-2 arm64", "arm64"},
		{[][2]uint32{{intel, 8}, {intel, 3}, {arm, 2}}, "x86_64h x86_64 arm64", "arm64 x86_64"},
		{[][2]uint32{{arm, 0}, {watch, 1}}, "arm64 arm64_32", "arm64"},
	} {
		path, names := write(t, universal(c.kinds...)), strings.Fields(c.names)
		for i, name := range names {
			got, err := Open(path, Options{Architecture: name})
			if err != nil || got.Architecture != name || got.Offset != int64(8+20*len(names)+32*i) || got.Processor() != machOProcessors[macho.Cpu(c.kinds[i][0])] {
				t.Errorf("%s of %s: %+v, %v", name, c.names, got, err)
			}
		}
		got, err := Open(path, Options{})
		if slices.Sort(names); err != nil || !slices.Equal(got.Slices, names) || strings.Join(got.Architectures, " ") != c.families {
			t.Errorf("the default of %s: %+v, %v", c.names, got, err)
		}
	}
	// The only slice of a family has one identity, whichever way it is named.
	if got, err := Open(write(t, universal([2]uint32{intel, 3}, [2]uint32{arm, 2})), Options{Architecture: "arm64e"}); err != nil || got.Architecture != ARM64 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestFirmwareOpenedWronglyIsToldHow(t *testing.T) {
	table, _ := binary.Append(nil, binary.LittleEndian, [32]uint32{0x20001000, 0x08004041, 0x08004051, 0x08004051})
	image, hex, records := write(t, table), write(t, []byte(":020000040800F2\r\n:00000001FF\r\n")), write(t, []byte("S0030000FC\nS9030000FC\n"))
	for _, c := range []struct {
		path    string
		options Options
		want    string
	}{
		{image, Options{}, "architecture thumb"},
		{image, Options{Format: Raw, Architecture: ARM, EntryPoint: "0x8004000"}, "architecture thumb"},
		{image, Options{Format: Raw, Architecture: ARM, EntryPoint: "0x0"}, "may be 0x8004000"},
		{image, Options{Format: Raw, Architecture: Thumb, EntryPoint: "0x0"}, "may be 0x8004000"},
		{image, Options{Format: Raw, Architecture: Thumb, EntryPoint: "0x8004040"}, "may be 0x8004000"},
		{hex, Options{}, "objcopy -I ihex"},
		{hex, Options{Format: Raw, Architecture: Thumb, EntryPoint: "0x0"}, "objcopy -I ihex"},
		{records, Options{Format: Raw, Architecture: M68K, EntryPoint: "0x0"}, "objcopy -I srec"},
	} {
		if _, err := Open(c.path, c.options); err == nil || !strings.Contains(err.Error()+fault.From(err).Remediation.Action, c.want) {
			t.Errorf("%+v: %v; want %q", c.options, err, c.want)
		}
	}
	for architecture, want := range map[string][]uint64{Thumb: {0x8004040, 0x8004050}, "ARM:LE:32:v8-m": {0x8004040, 0x8004050}, "ARM:LE:32:v7": nil} {
		if got, err := Open(image, Options{Format: Raw, Architecture: architecture, EntryPoint: "0x8004000"}); err != nil || !slices.Equal(got.Handlers, want) {
			t.Errorf("%s: %#x, %v", architecture, got.Handlers, err)
		}
	}
}
