package builtin

import (
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

func load(t testing.TB, path string) *program.Program {
	t.Helper()
	a := open(t, path).Analysis.(*analysis)
	image, err := a.openImage()
	testenv.Must(t, err)
	p, err := a.openProgram(image)
	testenv.Must(t, err)
	return p
}

// twin is what the standard library reads from an unstripped binary, at the file's own addresses.
type twin struct {
	slide uint64 // from those addresses to the provider's
	// symbols holds each named address in code; true marks a function.
	symbols map[uint64]bool
}

func readTwin(t testing.TB, path string, image *objfile.Image) twin {
	t.Helper()
	w := twin{symbols: map[uint64]bool{}}
	add := func(addr uint64, function bool) {
		if image.SectionAt(addr + w.slide).HoldsCode() {
			w.symbols[addr] = w.symbols[addr] || function
		}
	}
	switch image.Format {
	case target.ELF:
		file, err := elf.Open(path)
		testenv.Must(t, err)
		defer file.Close()
		w.slide = image.SectionAt(image.Base).Addr - firstLoad(file).Vaddr
		symbols, err := file.Symbols()
		testenv.Must(t, err)
		for _, s := range symbols {
			if kind := elf.ST_TYPE(s.Info); s.Section != elf.SHN_UNDEF && kind != elf.STT_SECTION && !strings.HasPrefix(s.Name, "$") {
				add(s.Value, kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC)
			}
		}
	case target.MachO:
		file, err := macho.Open(path)
		testenv.Must(t, err)
		defer file.Close()
		for _, s := range file.Symtab.Syms {
			if s.Type&0xee == 0x0e {
				add(s.Value, true)
			}
		}
	case target.PE:
		file, err := pe.Open(path)
		testenv.Must(t, err)
		defer file.Close()
		for _, s := range file.Symbols {
			if s.SectionNumber > 0 && !strings.HasPrefix(s.Name, ".") {
				add(image.Base+uint64(file.Sections[s.SectionNumber-1].VirtualAddress+s.Value), s.Type == 0x20)
			}
		}
	}
	return w
}

func firstLoad(file *elf.File) *elf.Prog {
	for _, p := range file.Progs {
		if p.Type == elf.PT_LOAD {
			return p
		}
	}
	return nil
}

// compareStarts leaves out import stubs, which have no symbols.
func compareStarts(p *program.Program, w twin) (right, found share) {
	for _, f := range p.Functions() {
		if f.Import == 0 && p.SectionAt(f.Entry).Role != objfile.Stubs {
			_, named := w.symbols[f.Entry-w.slide]
			right.count(named, f.Entry)
		}
	}
	for addr, function := range w.symbols {
		if function {
			found.count(p.FunctionAt(addr+w.slide) != nil, addr+w.slide)
		}
	}
	return right, found
}

func TestCorpusFunctionStarts(t *testing.T) {
	var allRight, allFound share
	for _, path := range corpus(t) {
		p := load(t, path)
		right, found := compareStarts(p, readTwin(t, path+twinSuffix, p.Image))
		t.Logf("%s: right %v, found %v", filepath.Base(path), right, found)
		allRight.add(right)
		allFound.add(found)
	}
	allRight.require(t, "right", 99)
	allFound.require(t, "found", 97)
}

var (
	objdumpLine    = regexp.MustCompile(`^ *([0-9a-f]+):\s+(.*)`)
	objdumpPadding = regexp.MustCompile(`^(cs |data16 )*(nop|int3|xchg +%ax,%ax|udf|\.inst\s+0x00000000|\.word|mov +%esi,%esi|lea +0x0\(%e[sd]i(,%eiz,1)?\),%e[sd]i)`)
)

// objdump maps the address of each instruction to its text. GNU objdump does not read Mach-O on every host.
func objdump(t *testing.T, path string, image *objfile.Image) map[uint64]string {
	tool := "objdump"
	if image.Format == target.MachO {
		tool = "llvm-objdump"
	}
	if _, err := exec.LookPath(tool); err != nil {
		t.Skip(err)
	}
	output, err := exec.Command(tool, "-d", "--no-show-raw-insn", path).Output()
	testenv.Must(t, err)
	listing := map[uint64]string{}
	for line := range strings.Lines(string(output)) {
		if match := objdumpLine.FindStringSubmatch(line); match != nil {
			listing[offset(t, match[1])] = match[2]
		}
	}
	return listing
}

func TestCorpusInstructionBoundaries(t *testing.T) {
	var allAgreed, allCovered, allNamed share
	for _, path := range corpus(t) {
		p := load(t, path)
		w := readTwin(t, path+twinSuffix, p.Image)
		listing := objdump(t, path+twinSuffix, p.Image)
		var agreed, covered, named share
		ours := map[uint64]bool{}
		for _, f := range p.Functions() {
			for _, in := range p.Body(f).Insts {
				_, listed := listing[in.Addr-w.slide]
				agreed.count(listed, in.Addr)
				named.count(p.Text(&in).Mnemonic[0] != '.', in.Addr)
				ours[in.Addr] = true
			}
		}
		for addr, text := range listing {
			if !objdumpPadding.MatchString(text) {
				covered.count(ours[addr+w.slide], addr+w.slide)
			}
		}
		t.Logf("%s: agreed %v, covered %v, named %v", filepath.Base(path), agreed, covered, named)
		allAgreed.add(agreed)
		allCovered.add(covered)
		allNamed.add(named)
	}
	allAgreed.require(t, "our instructions that objdump also starts there", 99.9)
	allCovered.require(t, "objdump's instructions, less padding, that we list", 97)
	allNamed.require(t, "our instructions that have a mnemonic", 99.9)
}
