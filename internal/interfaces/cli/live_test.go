package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/harness/stock"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/ghidra"
)

func needGhidra(t *testing.T) {
	if !ghidra.New(ghidra.Options{}).Describe().Installed || testing.Short() {
		testenv.SkipLive(t, "it needs Ghidra, and no -short; set GHIDRA_INSTALL_DIR")
	}
}

// Stock Ghidra, which has none of rea's code, must find the annotations in the exported file.
func TestLiveExportedProgramOpensInGhidraWithItsAnnotations(t *testing.T) {
	needGhidra(t)
	headless := stock.Headless{Ghidra: os.Getenv("GHIDRA_INSTALL_DIR"), Java: os.Getenv("JAVA_HOME"), Dir: t.TempDir()}
	if headless.Ghidra == "" || headless.Java == "" {
		testenv.SkipLive(t, "stock Ghidra needs GHIDRA_INSTALL_DIR and JAVA_HOME")
	}
	folder, ledger := t.TempDir(), testenv.Fixture(t, "ledger-arm64-O1")
	notes, out := filepath.Join(folder, "notes.rea"), filepath.Join(folder, "ledger.gzf")
	testenv.Must(t, os.WriteFile(notes, []byte("rea-annotations 1\ntarget sha256:"+canon.SHA256(testenv.Content(t, ledger))+"\ntypedef int cents;\n"+
		"0x100000638 signature cents growth(cents before, cents after)\n0x100000638 comment In whole percent.\n"), 0o600))
	receipt := succeed(t, "export-program", ledger, out, "--annotations", notes)
	exported := testenv.Content(t, out)
	if !receipt.Get("bytes").Equal(canon.MustMarshal(len(exported))) {
		t.Errorf("the file has %d bytes, and the receipt is %s", len(exported), receipt)
	}
	if status, stdout, _ := rea(t, "export-program", ledger, out); status != 1 || !strings.Contains(stdout, "overwrite") || testenv.Content(t, out) != exported {
		t.Errorf("a second export gave status %d: %s", status, stdout)
	}
	reports, err := headless.Run(t.Context(), true, out)
	testenv.Must(t, err)
	if code := reports[0].Code["0x100000638"]; !strings.Contains(code, "cents growth(cents before,cents after)") || !strings.Contains(code, "In whole percent.") {
		t.Errorf("stock Ghidra shows\n%s", code)
	}
}

const licenceSource = `
struct licence { int holders, seats_left; };
static __attribute__((noinline)) int admits(struct licence *granted, int wanted) { return granted->seats_left >= wanted; }
int start(struct licence *l) { return admits(l, 3); }
`

func TestLiveDebugFileGivesAStrippedProgramTheNamesOfItsSource(t *testing.T) {
	needGhidra(t)
	for format, c := range map[string]struct {
		commands []string // that build app
		debug    string   // which they leave beside it
	}{
		"ELF": {[]string{
			"clang -target x86_64-linux-gnu -g -c app.c -o app.o", "ld.lld --build-id -e start app.o -o app",
			"llvm-objcopy --only-keep-debug app app.debug", "llvm-objcopy --strip-all --add-gnu-debuglink=app.debug app",
		}, "app.debug"},
		"PE": {[]string{
			"clang -target x86_64-windows-msvc -g -gcodeview -c app.c -o app.o", "lld-link /debug /nodefaultlib /entry:start /subsystem:console /out:app /pdb:app.pdb app.o",
		}, "app.pdb"},
		"Mach-O": {[]string{
			"clang -target arm64-apple-macos11 -g -c app.c -o app.o", "lld -flavor darwin -arch arm64 -platform_version macos 11 11 -e _start app.o -o app",
			"dsymutil app", "llvm-objcopy --strip-all app",
		}, "app.dSYM"},
	} {
		t.Run(format, func(t *testing.T) {
			t.Chdir(t.TempDir())
			testenv.Must(t, os.WriteFile("app.c", []byte(licenceSource), 0o600))
			for _, command := range c.commands {
				words := strings.Fields(command)
				if _, err := exec.LookPath(words[0]); err != nil {
					testenv.SkipLive(t, "this test builds its target: %v", err)
				}
				if output, err := exec.CommandContext(t.Context(), words[0], words[1:]...).CombinedOutput(); err != nil {
					t.Fatalf("%s: %v\n%s", command, err, output)
				}
			}
			if strings.Contains(testenv.Content(t, "app"), "admits") {
				t.Fatal("the program itself has the name")
			}
			profile := func(flags ...string) string {
				return succeed(t, append([]string{"query-id", "app", "list_procedures", "--provider", "ghidra"}, flags...)...).String()
			}
			beside := profile()
			testenv.Must(t, os.Rename(c.debug, "elsewhere"))
			if profile("--debug-file", "elsewhere") != beside || profile() == beside {
				t.Error("a debug file must give one profile wherever it lies, and another than no debug file does")
			}
			code := succeed(t, "decompile", "app", "admits", "--provider", "ghidra", "--debug-file", "elsewhere").Get("normalized_result").Text()
			if !strings.Contains(code, "admits(licence *") || !strings.Contains(code, "->seats_left") {
				t.Errorf("the pseudocode is\n%s", code)
			}
		})
	}
}
