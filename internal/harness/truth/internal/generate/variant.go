package generate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// The formats.
const (
	elf   = "elf"
	pe    = "pe"
	macho = "macho"
)

type toolchain struct {
	compiler, format, architecture string
	triple                         string
}

// toolchains are taken in turn, so that a run of seeds covers them all.
var toolchains = []toolchain{
	{"gcc", elf, "x86_64", "x86_64-linux-gnu"},
	{"gcc", elf, "arm64", "aarch64-linux-gnu"},
	{"clang", elf, "x86_64", "x86_64-linux-gnu"},
	{"clang", elf, "arm64", "aarch64-linux-gnu"},
	{"mingw", pe, "x86_64", "x86_64-w64-mingw32"},
	{"clang", pe, "x86_64", "x86_64-windows"},
	{"clang", pe, "arm64", "aarch64-windows"},
	{"clang", macho, "x86_64", "x86_64-apple-macos11"},
	{"clang", macho, "arm64", "arm64-apple-macos11"},
}

// Toolchains is the number of consecutive seeds that it takes to use each compiler, format and architecture.
var Toolchains = len(toolchains)

// variant is one way to build a program.
type variant struct {
	toolchain
	seed         int
	optimisation string
	cxx          bool
	library      bool
	stripped     bool
	noStubs      bool // imports are called through their slots: -fno-plt, or dllimport
	fixed        bool // an ELF program that is not position-independent
	hardened     bool // an ELF file with landing pads for branches, bound at once
}

func newVariant(r *rand.Rand, seed int) variant {
	v := variant{toolchain: toolchains[seed%len(toolchains)], seed: seed, optimisation: pick(r, []string{"O0", "O1", "O2", "O2", "O3", "Os"})}
	v.cxx, v.library, v.stripped = r.IntN(2) == 0, r.IntN(3) == 0, r.IntN(2) == 0
	v.noStubs = r.IntN(3) == 0 && v.format != macho
	v.fixed = r.IntN(3) == 0 && v.format == elf && !v.library
	v.hardened = r.IntN(4) == 0 && v.format == elf
	return v
}

// flags returns the words if the condition holds.
func flags(condition bool, words ...string) []string {
	if condition {
		return words
	}
	return nil
}

func (v variant) name() string {
	return strings.Join(slices.Concat([]string{fmt.Sprint(v.seed), v.compiler, v.format, v.architecture, v.optimisation},
		flags(v.cxx, "cxx"), flags(v.library, "lib"), flags(v.noStubs, "noplt"), flags(v.fixed, "nopie"), flags(v.hardened, "hardened"), flags(v.stripped, "stripped")), "-")
}

func (v variant) sourceName() string {
	if v.cxx {
		return v.name() + ".cpp"
	}
	return v.name() + ".c"
}

// gnu names the GNU compiler driver for the variant's system.
func (v variant) gnu() string {
	if v.cxx {
		return v.triple + "-g++"
	}
	return v.triple + "-gcc"
}

// recipe says how to build a variant in an empty folder, which is left with the files twin and, if it is stripped, stripped.
type recipe struct {
	files    map[string]string // besides the source
	commands [][]string
	tools    []string // that the commands need besides their own
}

func (v variant) recipe() recipe {
	compile := []string{"-" + v.optimisation, "-w", "-fno-builtin", "-fno-stack-protector", v.sourceName()}
	var r recipe
	switch {
	case v.format == elf:
		r = v.elfRecipe(compile)
	case v.compiler == "mingw":
		r.commands = [][]string{slices.Concat([]string{v.gnu()}, compile, flags(v.library, "-shared"), []string{"-Wl,--strip-debug,--no-insert-timestamp", "-o", "twin.exe"})}
	case v.format == pe:
		r = v.peRecipe(compile)
	default:
		r = v.machoRecipe(compile)
	}
	if v.stripped {
		r.commands = append(r.commands, append(v.strip(), v.twin(), "-o", "stripped"))
	}
	return r
}

func (v variant) strip() []string {
	switch {
	case v.format == macho:
		return []string{"llvm-strip", "--strip-all"}
	case v.compiler == "clang":
		return []string{"llvm-strip", "--strip-all-gnu"}
	}
	// Left to itself, it would put the time into a PE file.
	return append([]string{v.triple + "-strip"}, flags(v.format == pe, "--preserve-dates")...)
}

// twin is the linker's output. MinGW would add the extension itself.
func (v variant) twin() string {
	if v.format == pe {
		return "twin.exe"
	}
	return "twin"
}

func (v variant) elfRecipe(compile []string) recipe {
	driver := []string{v.gnu()}
	if v.compiler == "clang" {
		driver = slices.Concat([]string{"clang"}, flags(v.cxx, "--driver-mode=g++"), []string{"-target", v.triple, "-fuse-ld=lld"})
	}
	command := slices.Concat(driver, compile,
		flags(v.library, "-fPIC", "-shared"), flags(v.fixed, "-fno-pie", "-no-pie"), flags(!v.library && !v.fixed, "-fPIE", "-pie"),
		flags(v.noStubs, "-fno-plt"), flags(v.hardened, "-Wl,-z,now"),
		flags(v.hardened && v.architecture == "x86_64", "-fcf-protection"), flags(v.hardened && v.architecture == "x86_64" && v.compiler == "gcc", "-Wl,-z,ibtplt"),
		flags(v.hardened && v.architecture == "arm64", "-mbranch-protection=standard"),
		[]string{"-Wl,-z,max-page-size=4096", "-o", v.twin()})
	// clang links with the start-up files and libraries of the GNU compiler.
	return recipe{commands: [][]string{command}, tools: flags(v.compiler == "clang", v.gnu(), "ld.lld")}
}

func libcImports() []string { return slices.Concat(numberImports, textImports, []string{fatalImport}) }

var cxxImports = []string{"__cxa_begin_catch", "__cxa_end_catch", "_Unwind_Resume", "_ZSt9terminatev"}

func (v variant) peRecipe(compile []string) recipe {
	machine, environment := "i386:x86-64", "-msvc"
	if v.architecture == "arm64" {
		machine = "arm64"
	}
	if v.cxx { // Microsoft's handlers are functions of their own, which the source does not have
		environment = "-gnu"
	}
	return recipe{
		files: map[string]string{
			"c.def":   "LIBRARY msvcrt.dll\nEXPORTS\n" + strings.Join(libcImports(), "\n") + "\n",
			"cxx.def": "LIBRARY runtime.dll\nEXPORTS\n__main\n__gxx_personality_seh0\n" + strings.Join(cxxImports, "\n") + "\n",
		},
		commands: [][]string{
			{"llvm-dlltool", "-m", machine, "-d", "c.def", "-l", "c.lib"},
			{"llvm-dlltool", "-m", machine, "-d", "cxx.def", "-l", "cxx.lib"},
			slices.Concat([]string{"clang", "-target", v.triple + environment}, compile, []string{"-c", "-o", "program.obj"}),
			slices.Concat([]string{"lld-link", "/debug:symtab", "/timestamp:0", "/nodefaultlib", "/opt:noicf", "/out:" + v.twin()}, flags(v.cxx, "/lldmingw"),
				flags(v.library, "/dll", "/noentry"), flags(!v.library, "/entry:main", "/subsystem:console"), []string{"program.obj", "c.lib", "cxx.lib"}),
		},
	}
}

func (v variant) machoRecipe(compile []string) recipe {
	stub := func(library string, symbols ...string) string {
		return fmt.Sprintf("--- !tapi-tbd\ntbd-version: 4\ntargets: [ %[1]s-macos ]\ninstall-name: /usr/lib/%s\nexports:\n  - targets: [ %[1]s-macos ]\n    symbols: [ %[3]s ]\n...\n",
			v.architecture, library, strings.Join(symbols, ", "))
	}
	return recipe{
		files: map[string]string{
			"c.tbd":   stub("libSystem.B.dylib", "dyld_stub_binder", "_"+strings.Join(libcImports(), ", _")),
			"cxx.tbd": stub("libc++.1.dylib", "___gxx_personality_v0", "_"+strings.Join(cxxImports, ", _")),
		},
		commands: [][]string{
			// Apple's clang splits cold code off by default.
			slices.Concat([]string{"clang", "-target", v.triple, "-mllvm", "-hot-cold-split"}, compile, []string{"-c", "-o", "program.o"}),
			slices.Concat([]string{"lld", "-flavor", "darwin", "--threads=1", "-arch", v.architecture, "-platform_version", "macos", "11.0", "11.0"},
				flags(v.library, "-dylib"), []string{"program.o", "c.tbd"}, flags(v.cxx, "cxx.tbd"), []string{"-o", v.twin()}),
		},
	}
}
