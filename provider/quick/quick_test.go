package quick_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/conform/providertest"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/ghidra"
	"github.com/rea-conform/rea/provider/quick"
)

func TestContract(t *testing.T) { providertest.Run(t, quick.New(liveGhidra(t))) }

func TestPrefersMuchCodeThatDoesNotDescribeItself(t *testing.T) {
	const much, little = 513 << 10, 511 << 10
	for _, c := range []struct {
		name      string
		file      []byte
		setting   string
		preferred bool
	}{
		{name: "much code", file: elfWith(elf.EM_X86_64, much, ".rodata"), preferred: true},
		{name: "little code in a large file", file: elfWith(elf.EM_X86_64, little, ".rodata")},
		{name: "another processor", file: elfWith(elf.EM_RISCV, much, ".rodata")},
		{name: "DWARF", file: elfWith(elf.EM_X86_64, much, ".debug_info")},
		{name: "DWARF for little of the code", file: elfWith(elf.EM_X86_64, 2*much, ".debug_info"), preferred: true},
		{name: "Go", file: elfWith(elf.EM_X86_64, much, ".go.buildinfo")},
		{name: "a setting of the analysis", file: elfWith(elf.EM_X86_64, much, ".rodata"), setting: "REA_GHIDRA_DISABLED_ANALYZERS"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "program")
			testenv.Must(t, os.WriteFile(path, c.file, 0o600))
			opened, err := target.Open(path, target.Options{})
			testenv.Must(t, err)
			p := quick.New(ghidra.New(ghidra.Options{Getenv: func(name string) string { return map[string]string{c.setting: "Stack"}[name] }}))
			notice, preferred := p.Prefers(opened)
			if preferred != c.preferred || preferred != strings.Contains(notice, "--provider ghidra") {
				t.Errorf("got %v with %q, want %v", preferred, notice, c.preferred)
			}
			if _, err := p.Predict(opened, profile.Profile{}); fault.Is(err, fault.ConfigurationInvalid) != (c.setting != "") {
				t.Errorf("with the setting %q, got %v", c.setting, err)
			}
		})
	}
}

// elfWith makes a program that has so many bytes of code, and 64 KB in one other section.
func elfWith(machine elf.Machine, code uint64, other string) []byte {
	const base, headers, otherSize = 0x400000, 0x1000, 64 << 10
	names := "\x00.text\x00.shstrtab\x00" + other + "\x00"
	otherFlags := uint64(elf.SHF_ALLOC)
	if strings.HasPrefix(other, ".debug") {
		otherFlags = 0
	}
	var start bytes.Buffer
	for _, part := range []any{
		elf.Header64{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_EXEC), Machine: uint16(machine), Version: 1, Entry: base + headers,
			Phoff: 64, Shoff: 120, Ehsize: 64, Phentsize: 56, Phnum: 1, Shentsize: 64, Shnum: 4, Shstrndx: 3,
		},
		elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_X), Off: headers, Vaddr: base + headers, Filesz: code + otherSize, Memsz: code + otherSize},
		[]elf.Section64{
			{},
			{Name: 1, Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR), Addr: base + headers, Off: headers, Size: code},
			{Name: 17, Type: uint32(elf.SHT_PROGBITS), Flags: otherFlags, Addr: base + headers + code, Off: headers + code, Size: otherSize},
			{Name: 7, Type: uint32(elf.SHT_STRTAB), Off: 120 + 4*64, Size: uint64(len(names))},
		},
		[]byte(names),
	} {
		_ = binary.Write(&start, binary.LittleEndian, part)
	}
	file := make([]byte, headers+code+otherSize)
	copy(file, start.Bytes())
	return file
}
