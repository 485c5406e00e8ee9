package pairs

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/internal/testenv"
)

// toolchain compiles and links without a C library, so that any machine with the compiler can build for any system.
type toolchain struct{ name, compile, link string }

var toolchains = []toolchain{
	{"elf-x86_64", "gcc -fPIE", "gcc -nostdlib -pie -Wl,-e,start"},
	{"elf-x86_64-fixed", "gcc -fno-pic", "gcc -nostdlib -no-pie -Wl,-e,start"},
	{"elf-x86", "gcc -m32 -fPIE", "gcc -m32 -nostdlib -pie -Wl,-e,start"},
	{"elf-arm64", "aarch64-linux-gnu-gcc -fPIE", "aarch64-linux-gnu-gcc -nostdlib -pie -Wl,-e,start"},
	{"elf-arm64-clang", "clang --target=aarch64-linux-gnu -fPIE", "ld.lld -pie -e start"},
	{"macho-arm64", "clang --target=arm64-apple-macos11", "ld.lld -flavor darwin -arch arm64 -platform_version macos 11 11 -e _start"},
	{"macho-x86_64", "clang --target=x86_64-apple-macos11", "ld.lld -flavor darwin -arch x86_64 -platform_version macos 11 11 -e _start"},
	{"pe-x86_64", "x86_64-w64-mingw32-gcc", "x86_64-w64-mingw32-gcc -nostdlib -Wl,-e,start"},
	{"pe-x86", "clang --target=i686-w64-mingw32", "ld.lld -m i386pe -e _start"},
}

// workshop builds variants of one program in a folder.
type workshop struct {
	*testing.T
	toolchain
	program
	folder  string
	random  *rand.Rand
	objects []string // those of the functions come first
}

// setting reads a number from the environment.
func setting(t *testing.T, variable string, usual int) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(variable), strconv.Itoa(usual)))
	testenv.Must(t, err)
	return n
}

// newBareWorkshop has no program yet.
func newBareWorkshop(t *testing.T, tools toolchain, seed int) *workshop {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("it needs the compilers of Linux on x86-64")
	}
	for _, command := range []string{tools.compile, tools.link, "llvm-strip"} {
		if _, err := exec.LookPath(strings.Fields(command)[0]); err != nil {
			t.Skip(err)
		}
	}
	return &workshop{T: t, toolchain: tools, folder: t.ArtifactDir(), random: rand.New(rand.NewPCG(uint64(seed), uint64(setting(t, "REA_DIFF_SEED", 1))))}
}

func newWorkshop(t *testing.T, tools toolchain, seed int) *workshop {
	w := newBareWorkshop(t, tools, seed)
	w.program = generate(w.random, 24)
	var sources []string
	for f := range w.program {
		sources = append(sources, w.source(f, -1))
	}
	for i, source := range append(sources, w.support()...) {
		w.objects = append(w.objects, w.object(fmt.Sprint("file", i), source))
	}
	return w
}

func (w *workshop) run(command string, args ...string) {
	words := strings.Fields(command)
	process := exec.CommandContext(w.Context(), words[0], append(words[1:], args...)...)
	process.Dir = w.folder
	if output, err := process.CombinedOutput(); err != nil {
		w.Fatalf("%s: %v\n%s", command, err, output)
	}
}

func (w *workshop) object(name, source string) string {
	testenv.Must(w, os.WriteFile(filepath.Join(w.folder, name+".c"), []byte(source), 0o600))
	w.run(w.compile, "-O2", "-w", "-fno-stack-protector", "-c", name+".c")
	return name + ".o"
}

// build links objects into name.sym, and strips that into name.
func (w *workshop) build(name string, objects []string) string {
	w.run(w.link, append([]string{"-o", name + ".sym"}, objects...)...)
	w.run("llvm-strip", "-o", name, name+".sym")
	return filepath.Join(w.folder, name)
}

func (w *workshop) shuffled(objects []string) []string {
	objects = slices.Clone(objects)
	w.random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
	return objects
}

// pick returns a function and the index of one of its statements of a kind.
func (w *workshop) pick(kind int) (f, index int) {
	for {
		f = w.random.IntN(len(w.program))
		if index = w.random.IntN(len(w.program[f])); w.program[f][index].kind == kind {
			return f, index
		}
	}
}

// differences names the functions that are not unchanged, and joins their diffs.
func (w *workshop) differences(older, newer string) (found []string, diffs string) {
	olds, news := readSymbols(w, older+".sym"), readSymbols(w, newer+".sym")
	c := compare(w, older, newer, true)
	if len(c.Functions) < max(len(w.program), 1) {
		w.Fatalf("only %d functions are listed", len(c.Functions))
	}
	for _, f := range c.Functions {
		var names []string
		if f.Old != nil {
			names = olds[f.Old.Address]
		}
		if f.New != nil {
			names = slices.Compact(slices.Concat(names, news[f.New.Address]))
		}
		if f.Status == match.Changed && f.Diff == "" {
			w.Errorf("%v changed in %v, and its diff is empty", names, f.Changes)
		}
		if f.Status != match.Unchanged {
			// A part that the compiler split off counts as its function.
			name := strings.TrimSuffix(strings.TrimPrefix(strings.Join(names, "/"), "_"), ".cold")
			found, diffs = append(found, fmt.Sprint(name, " ", f.Status)), diffs+f.Diff
		}
	}
	return slices.Compact(found), diffs
}

// TestGeneratedPairs makes REA_DIFF_EDITS single edits with each toolchain. Every other one comes with a new order of the files.
func TestGeneratedPairs(t *testing.T) {
	edits := setting(t, "REA_DIFF_EDITS", editKinds)
	for seed, tools := range toolchains {
		t.Run(tools.name, func(t *testing.T) {
			if testing.Short() && seed > 0 {
				t.Skip("one toolchain is enough for a short run")
			}
			t.Parallel()
			w := newWorkshop(t, tools, seed)
			older := w.build("old", w.objects)
			for range 1 + edits/10 {
				if found, diffs := w.differences(older, w.build("new", w.shuffled(w.objects))); found != nil {
					t.Errorf("a relink gives %q\n%s", found, diffs)
				}
			}
			for edit := range edits {
				f, index := w.pick(edit % editKinds)
				objects := slices.Clone(w.objects)
				if objects[f] = w.object("edited", w.source(f, index)); edit%2 == 1 {
					objects = w.shuffled(objects)
				}
				if found, diffs := w.differences(older, w.build("new", objects)); !slices.Equal(found, []string{fmt.Sprintf("f%d changed", f)}) {
					t.Errorf("edit %d, of a %s in f%d, gives %q\n%v\n%s", edit, editNames[edit%editKinds], f, found, w.program[f][index], diffs)
				}
			}
		})
	}
}

// generatedRelease returns a folder with a pair in which a third of the functions were edited.
func generatedRelease(t *testing.T) string {
	w := newWorkshop(t, toolchains[0], 0)
	w.build("old", w.objects)
	for f := 0; f < len(w.program); f += 3 {
		w.objects[f] = w.object(fmt.Sprint("edited", f), w.source(f, 0))
	}
	return filepath.Dir(w.build("new", w.shuffled(w.objects)))
}
