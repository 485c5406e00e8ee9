package livetest

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/builtin"
)

type opener func(path string, options target.Options) *program

// onBothProviders runs a test on builtin, and on Ghidra if it is installed.
func onBothProviders(t *testing.T, test func(t *testing.T, open opener, onGhidra bool)) {
	t.Run("builtin", func(t *testing.T) {
		test(t, func(path string, options target.Options) *program { return bind(t, builtin.New(), path, options) }, false)
	})
	t.Run("ghidra", func(t *testing.T) {
		test(t, func(path string, options target.Options) *program { return private(t, path, options, nil) }, true)
	})
}

func saved(t testing.TB, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "binary")
	testenv.Must(t, os.WriteFile(path, content, 0o600))
	return path
}

func (p *program) texts(t testing.TB) []string {
	return testenv.Column(ask[[]result.StringRow](t, p, ops.ListStrings, nil), func(row result.StringRow) string { return row.Value })
}

func (p *program) entries(t testing.TB) []string {
	return testenv.Column(ask[[]result.ProcedureRow](t, p, ops.ListProcedures, nil), func(row result.ProcedureRow) string { return row.Address })
}

func TestDamagedHeadersAreReadAsTheSystemReadsThem(t *testing.T) {
	whole := testenv.Fixture(t, "ledger-x86_64")
	file := []byte(testenv.Content(t, whole))
	file[4], file[5] = 1, 2 // 32-bit and big-endian
	binary.LittleEndian.PutUint64(file[40:], 1<<31)
	intact := bind(t, builtin.New(), whole, target.Options{})
	base := ask[result.LoadImage](t, intact, ops.InspectLoadImage, nil).Observations.ImageBase
	onBothProviders(t, func(t *testing.T, open opener, _ bool) {
		p := open(saved(t, file), target.Options{})
		contains(t, notes(p.answer(t, ops.ListProcedures, nil).Limitations), "EI_CLASS", "EI_DATA", "section headers lie past the end")
		main := intact.entry(t, "main")
		equal(t, ask[result.Instruction](t, p, ops.InspectInstruction, at(main)).Bytes, ask[result.Instruction](t, intact, ops.InspectInstruction, at(main)).Bytes)
		contains(t, p.answer(t, ops.ReadBytes, args{"address": base, "length": 6}).Result.String(), "7f454c460102")
		p.answer(t, ops.AddressToFileOffset, at(main))
	})
}

const greeter = `__attribute__((noinline)) int greet(const char *s) { return *(volatile char *)s; }
int start(void) { return greet("hello from afar") + 1; }`

func TestELFForOtherProcessors(t *testing.T) {
	for _, triple := range []string{"m68k-linux-gnu", "sparcv9-linux-gnu", "avr"} {
		t.Run(triple, func(t *testing.T) {
			path := compile(t, "program.c", greeter, "-target", triple, "-O1", "-c", "-fintegrated-as", "-w")
			onBothProviders(t, func(t *testing.T, open opener, onGhidra bool) {
				p := open(path, target.Options{})
				p.entry(t, "greet")
				if onGhidra {
					contains(t, p.answer(t, ops.ProcedurePseudoCode, named("greet")).Result.String(), "return")
				}
			})
		})
	}
}

// firmware lies at 0x08004000. Its table names a reset handler and one interrupt handler, and each calls send.
func firmware() []byte {
	image := make([]byte, 0x48)
	for i, word := range map[int]uint32{0: 0x20001000, 1: 0x08004049, 7: 0xd7ff6fb7, 17: 0x08004055} {
		binary.LittleEndian.PutUint32(image[4*i:], word)
	}
	return append(image, ""+
		"\x01\x48\x00\xf0\x0b\xf8\xfe\xe7\x70\x40\x00\x08"+ // ldr r0, =first; bl send; b .
		"\x00\xb5\x02\x48\x00\xf0\x04\xf8\x00\xbd\x00\xbf\x80\x40\x00\x08"+ // push {lr}; ldr r0, =second; bl send; pop {pc}
		"\x01\x49\x08\x60\x70\x47\x00\xbf\x00\x10\x00\xe0"+ // send: ldr r1, =port; str r0, [r1]; bx lr
		"board is awake\x00\x00timer has fired\x00"...)
}

func TestThumbStartsFromTheVectorTable(t *testing.T) {
	const reset, timer, send = "0x8004048", "0x8004054", "0x8004064"
	onBothProviders(t, func(t *testing.T, open opener, onGhidra bool) {
		p := open(saved(t, firmware()), target.Options{Format: target.Raw, Architecture: "thumb", EntryPoint: "0x08004000"})
		if !onGhidra {
			contains(t, strings.Join(p.texts(t), " "), "board is awake", "timer has fired")
			equal(t, p.entries(t), []string{reset, timer})
			contains(t, notes(p.answer(t, ops.ListProcedures, nil).Limitations), "only the handlers")
			return
		}
		equal(t, p.texts(t), []string{"board is awake", "timer has fired"})
		equal(t, p.entries(t), []string{reset, timer, send})
		contains(t, ask[string](t, p, ops.ProcedurePseudoCode, named(timer)), "timer has fired")
		equal(t, len(ask[[]string](t, p, ops.ProcedureCallers, named(send))), 2)
		equal(t, ask[result.LoadImage](t, p, ops.InspectLoadImage, nil).Status, "verified")
	})
}

func TestRawImageInAnyLanguage(t *testing.T) {
	raw := func(language, entry string) target.Options {
		return target.Options{Format: target.Raw, Architecture: language, EntryPoint: entry}
	}
	for language, code := range map[string]string{
		"MIPS:BE:32:default":  "\x03\xe0\x00\x08\x24\x02\x00\x2a", // jr ra; li v0, 42
		"avr8:LE:16:default":  "\x8a\xe2\x08\x95",                 // ldi r24, 42; ret. Its addresses count words.
		"x86:LE:16:Real Mode": "\xb8\x2a\x00\xc3",                 // mov ax, 42; ret. Its addresses have segments.
	} {
		t.Run(language, func(t *testing.T) {
			onBothProviders(t, func(t *testing.T, open opener, onGhidra bool) {
				p := open(saved(t, []byte(code)), raw(language, "0x400"))
				entries := p.entries(t)
				if len(entries) == 0 {
					t.Fatal("no function")
				}
				if onGhidra {
					contains(t, p.answer(t, ops.ProcedureAssembly, named(slices.Max(entries))).Result.String(), "0x2a")
					if image := ask[result.LoadImage](t, p, ops.InspectLoadImage, nil); image.Status != "verified" {
						t.Errorf("%+v", image.Checks)
					}
				}
			})
		})
	}
	for want, options := range map[string]target.Options{"no language": raw("Abacus:LE:8:default", "0x0"), "do not fit": raw("z80:LE:16:default", "0xfff0")} {
		t.Run(want, func(t *testing.T) {
			_, err := private(t, saved(t, firmware()), options, nil).call(t.Context(), ops.ListProcedures, nil)
			if !fault.Is(err, fault.InvalidRequest) {
				t.Fatal(err)
			}
			contains(t, err.Error(), want)
		})
	}
}

func TestSlicesOfOneFamily(t *testing.T) {
	// Two builds of one program, which differ in where their functions lie.
	thin := []string{"ledger-arm64-O1", "ledger-arm64-O2"}
	file := make([]byte, 4096)
	copy(file, "\xca\xfe\xba\xbe\x00\x00\x00\x02")
	for i, subtype := range []uint32{2, 12} {
		image := testenv.Content(t, testenv.Fixture(t, thin[i]))
		_, err := binary.Encode(file[8+20*i:], binary.BigEndian, []uint32{0x0100000c, subtype, uint32(len(file)), uint32(len(image)), 0})
		testenv.Must(t, err)
		file = append(file, image...)
		binary.LittleEndian.PutUint32(file[len(file)-len(image)+8:], subtype)
	}
	onBothProviders(t, func(t *testing.T, open opener, _ bool) {
		for i, architecture := range []string{"", "arm64-subtype12"} {
			p, alone := open(saved(t, file), target.Options{Architecture: architecture}), bind(t, builtin.New(), testenv.Fixture(t, thin[i]), target.Options{})
			equal(t, p.entry(t, "_grade"), alone.entry(t, "_grade"))
			equal(t, len(p.dossier(t, "_grade").Callers), len(alone.dossier(t, "_grade").Callers))
		}
	})
}

func TestPackedRelocations(t *testing.T) {
	const source = `extern int elsewhere; int *borrowed = &elsewhere;
static int a(void) { return 1; } static int b(void) { return 2; }
int (*table[20])(void) = {a, a, a, a, a, a, a, a, a, a, b, 0, 0, b};`
	for _, triple := range []string{"aarch64-linux-android", "i686-linux-android"} {
		for _, packing := range []string{"android", "relr", "android+relr,--use-android-relr-tags"} {
			path := compile(t, "program.c", source, "-target", triple, "-O1", "-shared", "-fPIC", "-Wl,--pack-dyn-relocs="+packing)
			p := bind(t, builtin.New(), path, target.Options{})
			places := map[string]int{p.entry(t, "a"): 10, p.entry(t, "b"): 2}
			unsectioned := []byte(testenv.Content(t, path))
			for _, p := range []*program{p, bind(t, builtin.New(), saved(t, unsectioned[:len(unsectioned)-1]), target.Options{})} {
				for address, want := range places {
					if got := ask[[]string](t, p, ops.Xrefs, at(address)); len(got) != want {
						t.Errorf("%s, %s: %s is pointed at from %v, want %d places", triple, packing, address, got, want)
					}
				}
			}
		}
	}
}
