package objfile

import (
	"bytes"
	"debug/elf"
	"debug/gosym"
	"debug/pe"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/fixtures"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
)

func readELF(t *testing.T, file []byte) (*Image, *Tables, *elf.File) {
	t.Helper()
	image, err := Open(file, target.Target{Identity: target.Identity{Format: target.ELF}})
	testenv.Must(t, err)
	tables, err := image.ReadTables()
	testenv.Must(t, err)
	reference, err := elf.NewFile(bytes.NewReader(file))
	testenv.Must(t, err)
	return image, tables, reference
}

func hasSymbol(tables *Tables, name string, addr uint64) bool {
	return slices.ContainsFunc(tables.Symbols, func(s Symbol) bool { return s.Addr == addr && s.Name == name })
}

func TestAgreesWithDebugELF(t *testing.T) {
	for name, slide := range map[string]uint64{"shapes-x86_64": defaultBase64, "ledger-mips": 0, "ledger-powerpc": 0, "ledger-riscv64": 0} {
		file, err := fixtures.FS.ReadFile(name)
		testenv.Must(t, err)
		image, tables, reference := readELF(t, file)
		for _, want := range reference.Sections {
			if got := image.SectionAt(want.Addr + slide); want.Flags&elf.SHF_ALLOC != 0 && want.Size > 0 && (got == nil || got.Name != want.Name || got.Size != want.Size) {
				t.Errorf("%s: section %s is missing", name, want.Name)
			}
		}
		symbols, err := reference.Symbols()
		testenv.Must(t, err)
		for _, want := range symbols {
			if elf.ST_TYPE(want.Info) == elf.STT_FUNC && want.Value != 0 && !hasSymbol(tables, want.Name, want.Value+slide) {
				t.Errorf("%s: symbol %s is missing", name, want.Name)
			}
		}
	}
}

func TestAgreesWithDebugGosym(t *testing.T) {
	path, err := os.Executable()
	testenv.Must(t, err)
	file, err := os.ReadFile(path)
	testenv.Must(t, err)
	if !bytes.HasPrefix(file, []byte(elf.ELFMAG)) {
		t.Skip("the test binary is not an ELF file")
	}
	_, tables, reference := readELF(t, file)
	lines, err := reference.Section(".gopclntab").Data()
	testenv.Must(t, err)
	// gosym needs the start of Go's code, which the first function has.
	ours := slices.DeleteFunc(tables.Symbols, func(s Symbol) bool { return s.Rank != LineTable })
	theirs, err := gosym.NewTable(nil, gosym.NewLineTable(lines, ours[0].Addr))
	testenv.Must(t, err)
	functions := slices.DeleteFunc(theirs.Funcs, func(f gosym.Func) bool { return f.End == f.Entry })
	if !slices.EqualFunc(ours, functions, func(s Symbol, f gosym.Func) bool { return s.Name == f.Name && s.Addr == f.Entry }) {
		t.Errorf("%d functions differ from gosym's %d", len(ours), len(functions))
	}
}

// synthetic returns a reader of an image with one section at 0x1000, made of fixed-size values.
func synthetic(arch disasm.Arch, values ...any) *tableReader {
	var memory []byte
	for _, v := range values {
		memory, _ = binary.Append(memory, binary.LittleEndian, v)
	}
	memory = append(memory, make([]byte, 64)...)
	image := &Image{Arch: arch, Order: binary.LittleEndian, PointerSize: 8, Base: 0x1000, File: memory}
	image.Sections = []Section{{Addr: 0x1000, Size: uint64(len(memory)), Bytes: memory, Role: Code}}
	return &tableReader{reader: newReader(image), importNumbers: map[[2]string]int32{}}
}

func TestChainedFixups(t *testing.T) {
	for format, words := range map[uint16][]uint64{
		chain64:             {2<<51 | 0x1020, 1<<63 | 1},
		chain64Offset:       {2<<51 | 0x20, 1<<63 | 1},
		chainARM64E:         {1<<51 | 0x1020, 1<<62 | 1},
		chainARM64EUserland: {1<<63 | 1<<51 | 0xbeef<<32 | 0x20, 3<<62 | 1},
	} {
		tables := machoTables{tableReader: synthetic(disasm.ARM64, words)}
		tables.readChain(0x1000, format, []Pointer{{Import: 6}, {Import: 7}})
		if want := []Pointer{{Addr: 0x1000, Target: 0x1020}, {Addr: 0x1008, Import: 7}}; !slices.Equal(tables.Pointers, want) {
			t.Errorf("format %d: %+v", format, tables.Pointers)
		}
	}
}

func TestPackedRelocations(t *testing.T) {
	tables := elfTables{tableReader: synthetic(disasm.AMD64, []uint64{1, 2, 3, 4}), elfFile: &elfFile{slide: 0x1000}}
	tables.readRelocations(sectionRELR, []byte("\x00\x00\x00\x00\x00\x00\x00\x00\x0b\x00\x00\x00\x00\x00\x00\x00"))
	if want := []Pointer{{Addr: 0x1000, Target: 0x1001}, {Addr: 0x1008, Target: 0x1002}, {Addr: 0x1018, Target: 0x1004}}; !slices.Equal(tables.Pointers, want) {
		t.Errorf("%+v", tables.Pointers)
	}
}

func TestChainedUnwindRecordContinuesItsParent(t *testing.T) {
	tables := peTables{synthetic(disasm.AMD64,
		uint32(0),
		[]uint32{0x100, 0x110, 28, 0x200, 0x208, 32},
		uint32(1),                         // at 28: no flags
		[]uint32{0x21, 0x100, 0x110, 28}), // at 32: chained
		new(peFile)}
	tables.directories[pe.IMAGE_DIRECTORY_ENTRY_EXCEPTION] = pe.DataDirectory{VirtualAddress: 4, Size: 24}
	tables.readUnwindTable()
	if want := []Extent{{0x1100, 0x10, 0}, {0x1200, 8, 0x1100}}; !slices.Equal(tables.Extents, want) {
		t.Errorf("%+v", tables.Extents)
	}
}

func TestEndlessRebaseIsRefused(t *testing.T) {
	tables := machoTables{tableReader: synthetic(disasm.ARM64)}
	err := func() (err error) {
		defer catchDamage(&err)
		tables.readRebases(tables.cursor("", binary.AppendUvarint([]byte{0x60}, 1<<62), 0))
		return nil
	}()
	if _, ok := errors.AsType[*DamageError](err); !ok {
		t.Errorf("got %v", err)
	}
}

func TestTruncatedFileNamesTheCause(t *testing.T) {
	for name, format := range map[string]string{"ledger-x86_64": target.ELF, "ledger-arm64-O1": target.MachO, "ledger-x86_64.exe": target.PE} {
		file, err := fixtures.FS.ReadFile(name)
		testenv.Must(t, err)
		for _, size := range []int{0, 20, 100, len(file) / 2} {
			if _, err := Open(file[:size], target.Target{Identity: target.Identity{Format: format}}); err == nil || !strings.Contains(err.Error(), "is cut short") {
				t.Errorf("%d bytes of %s: %v", size, name, err)
			}
		}
	}
}
