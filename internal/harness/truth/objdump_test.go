package truth_test

import (
	"bytes"
	"cmp"
	"debug/elf"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// listing is what objdump shows of an x86-64 ELF file.
type listing struct {
	base      uint64
	functions []span            // from the unwind table, in order
	jumps     map[[2]span]bool  // pairs of functions, of which one jumps into the other
	calls     map[string][]site // by import
	texts     map[string][]site // by the text from the addressed byte on
	outside   int               // calls and uses in no function
}

type span struct{ start, end uint64 }

type site struct {
	address uint64
	in      span
}

// minText is the default of strings(1). In a real program, nothing tells a shorter text from a number.
const minText = 4

var (
	frameLine       = regexp.MustCompile(`(?m) FDE .* pc=([0-9a-f]+)\.\.([0-9a-f]+)$`)
	instructionLine = regexp.MustCompile(`^ *([0-9a-f]+):\t(?:(?:bnd|notrack|addr32|data16|rex\.W) +)*(\w+) +(.*)$`)
	importOperand   = regexp.MustCompile(`^(?:[0-9a-f]+ <(\w+)@plt>|\*\S+\(%rip\) +# [0-9a-f]+ <(\w+)(?:@[\w.]+)?>)$`)
	branchOperand   = regexp.MustCompile(`^(?:0x)?([0-9a-f]+)\b`)
	relativeOperand = regexp.MustCompile(`\(%rip\),\S+ +# (?:0x)?([0-9a-f]+)`)
	constantOperand = regexp.MustCompile(`^\$0x([0-9a-f]+),`)
)

func hex(digits string) uint64 {
	n, _ := strconv.ParseUint(digits, 16, 64) // the patterns admit only digits
	return n
}

func objdump(t *testing.T, args ...string) string {
	cmd := exec.CommandContext(t.Context(), "objdump", args...)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("objdump %v: %v", args, err)
	}
	return string(output)
}

func readListing(t *testing.T, path string) *listing {
	file, err := elf.Open(path)
	if err != nil {
		t.Skipf("it is not an ELF file: %v", err)
	}
	defer file.Close()
	first := slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD })
	constants := file.Section(".rodata")
	if file.Machine != elf.EM_X86_64 || first < 0 || constants == nil {
		t.Skip("it is not a program or library for x86-64 with a .rodata section")
	}
	data, err := constants.Data()
	if err != nil {
		t.Fatal(err)
	}
	imported := map[string]bool{}
	symbols, _ := file.DynamicSymbols() // a static program has none
	for _, s := range symbols {
		imported[s.Name] = s.Section == elf.SHN_UNDEF
	}

	l := &listing{base: file.Progs[first].Vaddr, jumps: map[[2]span]bool{}, calls: map[string][]site{}, texts: map[string][]site{}}
	for _, frame := range frameLine.FindAllStringSubmatch(objdump(t, "--dwarf=frames", "--dwarf=no-follow-links", path), -1) {
		l.functions = append(l.functions, span{hex(frame[1]), hex(frame[2])})
	}
	slices.SortFunc(l.functions, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	inStubs := false
	for line := range strings.SplitSeq(objdump(t, "-d", "--no-show-raw-insn", path), "\n") {
		if section, starts := strings.CutPrefix(line, "Disassembly of section "); starts {
			inStubs = strings.HasPrefix(section, ".plt")
		}
		parts := instructionLine.FindStringSubmatch(line)
		if parts == nil || inStubs {
			continue
		}
		at, mnemonic, operands := hex(parts[1]), parts[2], parts[3]
		var addressed []string
		switch {
		case mnemonic == "call" || mnemonic[0] == 'j':
			if name := importOperand.FindStringSubmatch(operands); name != nil && imported[name[1]+name[2]] {
				l.add(l.calls, name[1]+name[2], at)
			} else if to := branchOperand.FindStringSubmatch(operands); to != nil && mnemonic != "call" {
				from, into := l.function(at), l.function(hex(to[1]))
				l.jumps[[2]span{from, into}], l.jumps[[2]span{into, from}] = true, true
			}
		case mnemonic == "lea":
			addressed = relativeOperand.FindStringSubmatch(operands)
		case strings.HasPrefix(mnemonic, "mov") && file.Type == elf.ET_EXEC:
			addressed = constantOperand.FindStringSubmatch(operands)
		}
		if addressed != nil && hex(addressed[1])-constants.Addr < uint64(len(data)) {
			if text, _, ends := bytes.Cut(data[hex(addressed[1])-constants.Addr:], []byte{0}); ends && printable(string(text)) {
				l.add(l.texts, string(text), at)
			}
		}
	}
	return l
}

func printable(text string) bool {
	return utf8.ValidString(text) && utf8.RuneCountInString(text) >= minText &&
		!strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && !strings.ContainsRune("\t\n\r", r) })
}

// function returns the function around an address, or the zero span.
func (l *listing) function(address uint64) span {
	i, _ := slices.BinarySearchFunc(l.functions, address+1, func(f span, a uint64) int { return cmp.Compare(f.start, a) })
	if i == 0 || address >= l.functions[i-1].end {
		return span{}
	}
	return l.functions[i-1]
}

func (l *listing) add(sites map[string][]site, key string, at uint64) {
	if in := l.function(at); in != (span{}) {
		sites[key] = append(sites[key], site{at, in})
	} else {
		l.outside++
	}
}

// holds reports whether a function with this entry may be the one that has the site.
// A cold part has an unwind entry of its own, and is known by a jump from or to its parent.
func (l *listing) holds(entry uint64, s site) bool {
	f := l.function(entry)
	return f == s.in || f != span{} && l.jumps[[2]span{f, s.in}]
}
