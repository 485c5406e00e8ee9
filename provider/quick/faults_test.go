package quick_test

import (
	"debug/elf"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/testenv"
)

// fullFault is a way in which the full analysis's text of a function contradicts the file, or lacks what it states, where the quick provider's does not.
type fullFault string

const (
	runsOn         fullFault = "runs on past a call that never returns"
	numberAsHeader fullFault = "shows a number as the Mach-O header"
	untypedPointer fullFault = "misses a relocated pointer"
	noObject       fullFault = "leaves out a method's this"
	noConvention   fullFault = "leaves out only __rustcall"
)

// witness holds what llvm-objdump says of a binary, at the providers' addresses.
type witness struct {
	listing
	rebased map[uint64]bool
}

func newWitness(t *testing.T, path string, entries []uint64) *witness {
	objdump := func(arguments ...string) string {
		out, err := exec.CommandContext(t.Context(), "llvm-objdump", append(arguments, path)...).Output()
		testenv.Must(t, err)
		return string(out)
	}
	w := &witness{rebased: map[uint64]bool{}}
	var slide uint64
	if file, err := elf.Open(path); err == nil {
		defer file.Close()
		if file.Type == elf.ET_DYN {
			slide = map[elf.Class]uint64{elf.ELFCLASS32: 0x10000, elf.ELFCLASS64: 0x100000}[file.Class]
		}
	}
	code := objdump("--disassemble", "--no-show-raw-insn")
	w.listing = parseListing(code, slide, entries)
	if strings.Contains(code, "file format mach-o") {
		for _, match := range rebasedPointer.FindAllStringSubmatch(objdump("--macho", "--rebase"), -1) {
			w.rebased[hex(match[1])] = true
		}
	}
	return w
}

var (
	rebasedPointer = regexp.MustCompile(`(?m) 0x([0-9A-F]+) +pointer$`)
	headerField    = regexp.MustCompile(`\bMACH_HEADER\b|\b(?:\w+_command|section)_0000[0-9a-f]{4}\b`)
	unnamedData    = regexp.MustCompile(`\b_?DAT_([0-9a-f]{8,})\b`)
	rustName       = regexp.MustCompile(`^_?_(?:R[CIMNXY]|ZN.*17h[0-9a-f]{16}E)`)
	// Only a member function can be qualified, or be operator(), operator[], operator-> or operator=.
	memberName = regexp.MustCompile(`^_?_ZN(?:[VKRO]|.*?[^0-9](?:cl|ix|pt|aS)[EI])`)
)

// faultOf returns "" if it can show no fault. Texts that differ by a fault may differ in other ways too.
func (w *witness) faultOf(entry uint64, full, brief string) fullFault {
	missedPointer := func(match []string) bool {
		return w.rebased[hex(match[1])] && !strings.Contains(brief, "DAT_"+match[1]) && strings.Contains(brief, "_"+match[1])
	}
	switch {
	case brief == "":
		return ""
	case w.runsOn(entry, full, brief):
		return runsOn
	case headerField.MatchString(full) && !headerField.MatchString(brief):
		return numberAsHeader
	case slices.ContainsFunc(unnamedData.FindAllStringSubmatch(full, -1), missedPointer):
		return untypedPointer
	case memberName.MatchString(w.symbols[entry]) && strings.Contains(brief, "__thiscall") && !strings.Contains(full, "__thiscall"):
		return noObject
	case rustName.MatchString(w.symbols[entry]) && slices.Equal(normalise(full), normalise(strings.Replace(brief, "__rustcall", "", 1))):
		return noConvention
	}
	return ""
}

var lastCall = regexp.MustCompile(`Subroutinedoesnotreturn\*/([^(;]+\()`)

// runsOn holds if the full text goes on after a call at which the brief one stops, and the listing bears out as many callees as that stops at.
func (w *witness) runsOn(entry uint64, full, brief string) bool {
	full, brief = strings.Join(strings.Fields(full), ""), strings.Join(strings.Fields(brief), "")
	stops := func(text string) map[string]int {
		counts := map[string]int{}
		for _, match := range lastCall.FindAllStringSubmatch(text, -1) {
			counts[match[1]]++
		}
		return counts
	}
	fullStops, briefStops := stops(full), stops(brief)
	_, body, _ := strings.Cut(full, "{")
	return len(briefStops) <= len(w.finalCallees(entry)) &&
		slices.ContainsFunc(slices.Collect(maps.Keys(briefStops)), func(call string) bool { return fullStops[call] == 0 && strings.Contains(body, call) })
}

func hex(digits string) uint64 {
	value, _ := strconv.ParseUint(strings.TrimPrefix(digits, "0x"), 16, 64)
	return value
}

func TestWitnessBlamesTheFullAnalysisOnlyForACallThatNeverReturns(t *testing.T) {
	const code = `
  10:	callq	0x30 <fails>
  15:	retq
  20:	callq	0x40 <works>
  25:	retq
  30:	callq	*0x2ca(%rip)  # 0x300
  36:	nop
  40:	retq
  50:	callq	*0x2aa(%rip)  # 0x300
  56:	retq
`
	w := witness{listing: parseListing(code, 0, []uint64{0x10, 0x20, 0x30, 0x40, 0x50})}
	const goesOn, stops = "void f(void) { g(); return; }", "void f(void) { /* WARNING: Subroutine does not return */ g(); }"
	for entry, want := range map[uint64]fullFault{0x10: runsOn, 0x20: "", 0x50: runsOn} {
		if got := w.faultOf(entry, goesOn, stops); got != want {
			t.Errorf("at %#x, got %q, want %q", entry, got, want)
		}
	}
	if got := w.faultOf(0x10, stops, goesOn); got != "" {
		t.Errorf("where the quick text goes on, got %q", got)
	}
}
