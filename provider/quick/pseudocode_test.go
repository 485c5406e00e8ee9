package quick_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/quick"
)

// compile skips the test if the compiler, or its support for the platform, is missing.
func compile(t *testing.T, name, source string, command ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testenv.Must(t, os.WriteFile(path, []byte(source), 0o600))
	if out, err := exec.CommandContext(t.Context(), command[0], append(command[1:], "-o", path+".out", path)...).CombinedOutput(); err != nil {
		t.Skipf("%s: %v\n%s", command[0], err, out)
	}
	return path + ".out"
}

// expectPseudocode takes pairs of a function and of text that its pseudocode must hold, whatever the spacing.
func expectPseudocode(t *testing.T, provider *quick.Provider, path string, wanted map[string]string) {
	t.Helper()
	s := open(t, provider, path)
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for function, want := range wanted {
		if got := ask[string](t, s, ops.ProcedurePseudoCode, ops.PseudoCodeParams{Procedure: function}); !strings.Contains(squeezed(got), squeezed(want)) {
			t.Errorf("%s lacks %q:\n%s", function, want, got)
		}
	}
}

func TestMethodsKeepTheirObject(t *testing.T) {
	const source = `
#define TEN(x) x x x x x x x x x x
#define BULK TEN(TEN(TEN(sink = 1; sink = 2; )))
#define APART __attribute__((noipa))
volatile int sink;
struct Box {
	int held;
	int add(int n), relay(int n), relayAgain(int n), bulky(int n), ignores(int n) const;
};
APART int Box::add(int n) { return held + n; }
APART int Box::relay(int n) { return add(n) * 3; }
APART int Box::relayAgain(int n) { return relay(n) * 5; }
APART int Box::bulky(int n) { BULK return held + n; }
APART int Box::ignores(int) const { return held; }
namespace loose {
	APART int twice(int n) { return 2 * n; }
	APART int pass(int n) { return twice(n) * 3; }
	APART int huge(int n) { BULK return n; }
}
extern "C" int user(Box *box) { return box->bulky(7) + loose::huge(9); }
`
	provider := quick.New(liveGhidra(t))
	for _, size := range []string{"-m64", "-m32"} {
		t.Run(size, func(t *testing.T) {
			path := compile(t, "box.cpp", source, "g++", size, "-O2", "-fno-pic", "-no-pie", "-nostdlib", "-Wl,-e,user")
			expectPseudocode(t, provider, path, map[string]string{
				"Box::relay":      "add(this,param_1)",
				"Box::relayAgain": "relay(this,param_1)",
				"Box::ignores":    "ignores(Box *this,int param_1)",
				"loose::pass":     "pass(int param_1)",
				"user":            "bulky(param_1,7)",
				"loose::huge":     "huge(int param_1)",
			})
		})
	}
}

func TestALargeResultIsNoObjectOnARM64(t *testing.T) {
	const source = `
struct Large { long a, b, c; };
struct Box { long held; Large spread(long n); };
Large Box::spread(long n) { return {held, n, 3}; }
namespace loose { Large make(long n) { return {n, 2, 3}; } }
`
	provider := quick.New(liveGhidra(t))
	path := compile(t, "large.cpp", source, "clang++", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-O2", "-shared", "-nostdlib")
	expectPseudocode(t, provider, path, map[string]string{"Box::spread": "spread(Box *this,long param_1)", "loose::make": "make(long param_1)"})
}

func TestParametersComeUpALongChainOfCalls(t *testing.T) {
	const source = `
#define LINK(name, next) __attribute__((noipa)) int name(double *p) { return next(p) * 3; }
__attribute__((noipa)) int last(double *p) { return *p * 2.5; }
LINK(fourth, last) LINK(third, fourth) LINK(second, third) LINK(first, second)
`
	provider := quick.New(liveGhidra(t))
	path := compile(t, "chain.c", source, "x86_64-w64-mingw32-gcc", "-O2", "-nostdlib", "-Wl,-e,first")
	expectPseudocode(t, provider, path, map[string]string{"second": "second(double *param_1)"})
}

func TestRustFunctionsHaveTheirConvention(t *testing.T) {
	const source = `
#[inline(never)]
fn scaled(n: usize) -> usize { n * 37 + 1 }
fn main() { std::process::exit(scaled(std::env::args().count()) as i32) }
`
	provider := quick.New(liveGhidra(t))
	path := compile(t, "small.rs", source, "rustc", "-O", "--target", "x86_64-unknown-linux-gnu")
	expectPseudocode(t, provider, path, map[string]string{"small::scaled": "__rustcall"})
}
