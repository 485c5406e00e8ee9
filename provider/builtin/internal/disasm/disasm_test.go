package disasm

import (
	"encoding/hex"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/rea-conform/rea/internal/testenv"
)

const pc = 0x1000

func decoder(arch Arch) *Decoder {
	return &Decoder{Arch: arch, Memory: func(uint64) []byte { return nil }}
}

// run decodes code straight through, and returns the last instruction and its text.
func run(t *testing.T, arch Arch, spelled string) (in Inst, text string) {
	t.Helper()
	code, err := hex.DecodeString(strings.ReplaceAll(spelled, " ", ""))
	testenv.Must(t, err)
	var state State
	for d, at := decoder(arch), 0; at < len(code); at += int(in.Len) {
		if d.Step(&in, code[at:], pc+uint64(at), &state); in.Flow == Invalid {
			return in, "invalid"
		}
		text = d.Text(&in, code[at:]).String()
	}
	return in, text
}

func TestOpcodeTablesAreWhole(t *testing.T) {
	for _, table := range []string{oneByteForms, twoByteForms, oneByteEffects, twoByteEffects} {
		if len(table) != 256 {
			t.Errorf("%d entries in %.16s…", len(table), table)
		}
	}
}

func TestText(t *testing.T) {
	for _, tt := range []struct {
		arch       Arch
		code, want string
	}{
		{AMD64, "f30f1efa", "endbr64"},
		{X86, "f30f1efb", "endbr32"},
		{AMD64, "c5f877", "vzeroupper"},
		{AMD64, "c5f877 c3", "ret"},
		{AMD64, "66480f38f6c3", "adcx rax, rbx"},
		{AMD64, "f34c0f38f64708", "adox r8, qword ptr [rdi+0x8]"},
		{AMD64, "f3480f1ec8", "rdsspq rax"},
		{AMD64, "0f38cbca", "sha256rnds2 xmm1, xmm2"},
		{AMD64, "c5fd6f0510000000", "vmovdqa ymm0, ymmword ptr [0x1018]"},
		{AMD64, "488d3d10000000", "lea rdi, [0x1017]"},
		{AMD64, "f00fb10a", "lock cmpxchg dword ptr [rdx], ecx"},
		{AMD64, "77fe", "ja 0x1000"},
		{AMD64, "662e0f1f840000000000", "nop word ptr [rax+rax]"},
		{AMD64, "8fe878c2ec0e", ".byte 0x8f, 0xe8, 0x78, 0xc2, 0xec, 0xe"},
		{AMD64, "06", "invalid"},
		{AMD64, "e800", "invalid"},
		{X86, "db442404", "fild dword ptr [esp+0x4]"},
		{ARM64, "3f2303d5", "paciasp"},
		{ARM64, "5f2403d5", "bti c"},
		{ARM64, "ff0f5fd6", "retab"},
		{ARM64, "110a1fd7", "braa x16, x17"},
		{ARM64, "2000e0f8", "ldaddal x0, x0, [x1]"},
		{ARM64, "41fce088", "casal w0, w1, [x2]"},
		{ARM64, "000000b0", "adrp x0, 0x2000"},
		{ARM64, "ffffff97", "bl 0xffc"},
		{ARM64, "40000036", "tbz w0, #0, 0x1008"},
	} {
		if _, got := run(t, tt.arch, tt.code); got != tt.want {
			t.Errorf("%s = %q, want %q", tt.code, got, tt.want)
		}
	}
}

func TestDataReferences(t *testing.T) {
	for _, tt := range []struct {
		name   string
		arch   Arch
		code   string
		access Access
		data   uint64
	}{
		{"store with an immediate", AMD64, "c7051000000001000000", Write, 0x101a},
		{"increment", AMD64, "ff0510000000", ReadWrite, 0x1016},
		{"vector store", AMD64, "c5fe7f0510000000", Write, 0x1018},
		{"field", AMD64, "488d1d10000000 8b4308", Read, 0x101f},
		{"field of a changed register", AMD64, "488d1d10000000 31db 8b4308", NoAccess, 0},
		{"field after bh changed", AMD64, "488d1d10000000 b701 8b4308", NoAccess, 0},
		{"thread-local", AMD64, "64488b042528000000", NoAccess, 0},
		{"32-bit position-independent", X86, "e800000000 5b 81c3fb0f0000 8d8310000000", Address, 0x2010},
		{"adrp alone", ARM64, "000000b0", NoAccess, 0},
		{"adrp, add", ARM64, "000000b0 00400091", Address, 0x2010},
		{"adrp, ldr", ARM64, "000000b0 010840f9", Read, 0x2010},
		{"adrp, strb", ARM64, "000000b0 01400039", Write, 0x2010},
		{"adrp, mov, add", ARM64, "000000b0 000080d2 00400091", NoAccess, 0},
		{"adrp, bl, add", ARM64, "000000b0 10000094 00400091", NoAccess, 0},
		{"adrp x19, bl, add", ARM64, "130000b0 10000094 60420091", Address, 0x2010},
	} {
		if in, _ := run(t, tt.arch, tt.code); in.Access != tt.access || in.Data != tt.data {
			t.Errorf("%s: access %d to %#x, want %d to %#x", tt.name, in.Access, in.Data, tt.access, tt.data)
		}
	}
}

func TestConstantHasTheWidthOfItsDestination(t *testing.T) {
	for code, want := range map[string]uint64{
		"bf00100080":           0x80001000,         // mov edi
		"c70700100080":         0x80001000,         // mov dword ptr [rdi]
		"48c7c700100080":       0xffffffff80001000, // mov rdi
		"6800100080":           0xffffffff80001000, // push
		"48bf0010008001000000": 0x180001000,        // mov rdi, with all eight bytes
	} {
		if in, text := run(t, AMD64, code); in.Literal != want {
			t.Errorf("%s holds %#x, want %#x", text, in.Literal, want)
		}
	}
}

// x86asm is right about the length of what has no prefix, apart from ud1 and
// the moves of control registers.
func TestLengthsAgreeWithX86asm(t *testing.T) {
	compared := 0
	for arch, mode := range map[Arch]int{X86: 32, AMD64: 64} {
		for opcode := range 512 {
			for modrm := range 256 {
				code := []byte{0x0f, byte(opcode), byte(modrm), 0x25, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}[opcode>>8:]
				var e x86Encoding
				want, err := x86asm.Decode(code, mode)
				if err != nil || want.Op == 0 || want.Prefix[0] != 0 || !e.parse(code, arch == AMD64) || opcode == 0xb9 || opcode == 0x10f || opcode < 256 && twoByteForms[opcode] == 'c' {
					continue
				}
				if compared++; int(e.length) != want.Len {
					t.Fatalf("%d-bit % x: length %d, but %v has %d", mode, code, e.length, want, want.Len)
				}
			}
		}
	}
	if compared < 150_000 {
		t.Errorf("compared only %d", compared)
	}
}

func FuzzInstructions(f *testing.F) {
	f.Add([]byte("\x62\xf1\x7c\x48\x10\x05\x01\x02\x03\x04\xc4\xe2\x7d\x90\x04\x08\xf3\x0f\x38\xf6\xc0\xff\x24\x85"))
	f.Fuzz(func(t *testing.T, code []byte) {
		for _, arch := range []Arch{X86, AMD64, ARM64} {
			var in Inst
			var state State
			for d, at := decoder(arch), 0; at < len(code); at += int(in.Len) {
				if d.Step(&in, code[at:], pc+uint64(at), &state); in.Len == 0 || at+int(in.Len) > len(code) {
					t.Fatalf("length %d at %d", in.Len, at)
				}
				if in.Flow != Invalid {
					for _, operand := range d.Text(&in, code[at:]).Operands {
						d.Terms(operand)
					}
				}
			}
		}
	})
}
