package builtin

import (
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestLedgerInEveryFormat(t *testing.T) {
	for _, tt := range []struct{ file, architecture, main, underscore string }{
		{"ledger-arm64-O1", "", "_main", "_"},
		{"ledger-universal", target.AMD64, "_main", "_"},
		{"ledger-universal", target.ARM64, "entry", "_"},
		{"ledger-x86_64", "", "main", ""},
		{"ledger-x86_64.exe", "", "entry", ""},
	} {
		t.Run(tt.file+tt.architecture, func(t *testing.T) {
			s := openWith(t, New(), testenv.Fixture(t, tt.file), target.Options{Architecture: tt.architecture})
			d, _ := s.dossier(tt.main)
			callees := testenv.Column(names(d.Callees), func(name string) string { return strings.TrimPrefix(name, tt.underscore) })
			slices.Sort(callees)
			equal(t, "callees", callees, "atoi", "grade", "grade_label", "percent_change", "printf", "puts", "total")
			texts := values(d.ReferencedStrings)
			slices.Sort(texts)
			equal(t, "strings", slices.Compact(texts), "change: %d%%\n", "score %d: grade %d, %s\n", "total: %d\n", "usage: ledger BEFORE AFTER [SCORE...]")

			// Only a table refers to this one. For x86-64, clang fills it with offsets, not pointers.
			label := ask[[]result.Row](s, ops.SearchStrings, args{"pattern": "VERY GOOD"})[0]
			if sources := ask[[]string](s, ops.Xrefs, args{"address": label.Address}); len(sources) != 1 && tt.file != "ledger-x86_64.exe" && tt.architecture != target.AMD64 {
				t.Errorf("references to %+v: %v", label, sources)
			}
			at := ask[result.FileOffset](s, ops.AddressToFileOffset, args{"address": label.Address}).FileOffset
			if stored := fixtureBytes(t, tt.file)[at:][:9]; string(stored) != label.Value {
				t.Errorf("the file has %q at %d", stored, at)
			}
			if _, coverage := s.dossier(tt.underscore + "total"); coverage.Status != result.CoverageComplete {
				t.Errorf("coverage of a leaf: %+v", coverage)
			}
		})
	}
}

func TestStrippingKeepsEveryFunction(t *testing.T) {
	entries := func(s subject) []string {
		return testenv.Column(s.ownFunctions(), func(row result.ProcedureRow) string { return row.Address })
	}
	whole, stripped := fixture(t, "ledger-x86_64"), fixture(t, "ledger-x86_64-stripped")
	equal(t, "entries", entries(stripped), entries(whole)...)

	file := fixtureBytes(t, "ledger-x86_64-stripped")
	clear(file[0x28:0x30]) // e_shoff
	clear(file[0x3c:0x40]) // e_shnum, e_shstrndx
	sectionless := open(t, writeTemp(t, file))
	want, _ := stripped.dossier("main")
	got, _ := sectionless.dossier("main")
	equal(t, "assembly without sections", got.Assembly, want.Assembly...)
	equal(t, "callees without sections", names(got.Callees), names(want.Callees)...)
	equal(t, "strings without sections", got.ReferencedStrings, want.ReferencedStrings...)
	if main := ask[string](whole, ops.ProcedureAddress, args{"procedure": "main"}); got.Procedure.Address != main {
		t.Errorf("main is at %s, not %s", main, got.Procedure.Address)
	}
}

func TestCoverage(t *testing.T) {
	s := fixture(t, "quirks-x86_64")
	for _, tt := range []struct {
		function   string
		callees    []string
		unresolved int
		limited    []string
	}{
		{"measure", []string{"strlen", "helper"}, 0, nil},
		{"dispatch", nil, 0, nil},
		{"apply", nil, 1, []string{"callees"}},
		{"calls_nowhere", nil, 1, []string{"callees"}},
		{"calls_known", []string{"between"}, 0, []string{"callees"}},
		{"two_ranges", nil, 0, []string{"callers"}},
		{"frame_dummy", []string{"register_tm_clones"}, 0, []string{"callers"}},
	} {
		d, coverage := s.dossier(tt.function)
		equal(t, tt.function+" callees", names(d.Callees), tt.callees...)
		equal(t, tt.function+" limited", coverage.LimitedDirections, tt.limited...)
		if len(d.UnresolvedCalls) != tt.unresolved || (coverage.Status == result.CoveragePartial) != (tt.limited != nil) {
			t.Errorf("%s: %v, %+v", tt.function, d.UnresolvedCalls, coverage)
		}
	}
}

func TestBodies(t *testing.T) {
	s := fixture(t, "quirks-x86_64")
	if d, _ := s.dossier("two_ranges"); len(d.Procedure.Body.Ranges) != 2 || len(d.Assembly) != 7 {
		t.Errorf("two_ranges: %+v", d.Procedure.Body)
	}
	d, _ := s.dossier("dispatch")
	// Five distinct cases, and the default for the hole.
	if !slices.ContainsFunc(d.BasicBlocks, func(b result.BasicBlock) bool { return len(b.Successors) == 6 }) {
		t.Errorf("dispatch: %+v", d.BasicBlocks)
	}
}

func TestInstructions(t *testing.T) {
	s := fixture(t, "quirks-x86_64")
	for address, want := range map[string]string{
		"0x101167": result.Decoded, "0x101168": result.NotInstructionBoundary, "0x102000": result.Data, "0x1": result.OutsideMemory,
	} {
		if got := ask[result.Instruction](s, ops.InspectInstruction, args{"address": address}); got.Status != want {
			t.Errorf("%s is %s, want %s", address, got.Status, want)
		}
	}
	lea := ask[result.Instruction](s, ops.InspectInstruction, args{"address": "0x101167"})
	equal(t, *lea.RawDisassembly, testenv.Column(lea.Operands[1].Components, func(c result.Component) string { return c.Kind + " " + *c.Value }),
		"register rdi", "register rsi")
	for function, want := range map[string]string{"apply": "unresolved", "calls_known": "resolved-indirect", "measure": "direct", "add": "not-call"} {
		d, _ := s.dossier(function)
		line := d.Assembly[max(0, slices.IndexFunc(d.Assembly, func(line string) bool { return strings.Contains(line, "call") }))]
		address, _, _ := strings.Cut(line, ":")
		if got := ask[result.CallTargets](s, ops.ResolveCallTargets, args{"address": address}); got.Status != want {
			t.Errorf("%s is %s, want %s", line, got.Status, want)
		}
	}
}

func TestSwitchTables(t *testing.T) {
	for _, tt := range []struct {
		name, architecture, code string
		cases                    []string
	}{
		{
			// cmp eax, 1; ja; jmp [eax*4+table]; ret; ret; ret; and the table among the code
			"absolute", target.X86, "83f801 7709 ff24850f000100 c3 c3 c3 0c000100 0d000100", []string{"0x1000c", "0x1000d"},
		}, {
			// cmp [rbp-4], 1; ja; mov eax, [rbp-4]; lea rdx, [rax*4]; lea rax, table; mov eax, [rdx+rax]; cdqe; lea rdx, table; add; jmp rax
			"unoptimised", target.AMD64,
			"837dfc01 7725 8b45fc 488d148500000000 488d0514000000 8b0402 4898 488d1508000000 4801d0 ffe0 c3 c3 c3 fdffffff feffffff", []string{"0x10029", "0x1002a"},
		}, {
			// cmp w0, #1; b.hi; adr x1, table; ldrb w1, [x1, w0, uxtw]; adr x2, cases; add x1, x2, w1, sxtb #2; br x1
			"bytes", target.ARM64,
			"1f040071 08010054 01010010 21486038 62000010 4188218b 20001fd6 c0035fd6 c0035fd6 c0035fd6 0001", []string{"0x1001c", "0x10020"},
		},
	} {
		d, coverage := rawImage(t, tt.architecture, fromHex(t, tt.code)).dossier("entry")
		equal(t, tt.name, d.BasicBlocks[1].Successors, tt.cases...)
		if len(d.BasicBlocks) != 5 || coverage.Status != result.CoverageComplete {
			t.Errorf("%s: %q, %+v", tt.name, d.Assembly, coverage)
		}
	}
}

func TestDataInCodeIsNotDisassembled(t *testing.T) {
	// A linear sweep would read the skipped e8 as a call that swallows what follows.
	d, _ := rawImage(t, target.AMD64, fromHex(t, "eb01 e8 31c0 c5f877 c3")).dossier("entry")
	equal(t, "assembly", d.Assembly, "0x10000: jmp 0x10003", "0x10003: xor eax, eax", "0x10005: vzeroupper", "0x10008: ret")

	d, coverage := rawImage(t, target.AMD64, fromHex(t, "90 06")).dossier("entry")
	if last := d.Limitations[len(d.Limitations)-1]; !strings.HasPrefix(last, result.NotePrefix) || !strings.Contains(last, "0x10001") || coverage.Status != result.CoveragePartial {
		t.Errorf("an invalid instruction gives %q and %+v", last, coverage)
	}
}

func fromHex(t *testing.T, spaced string) []byte {
	t.Helper()
	code, err := hex.DecodeString(strings.ReplaceAll(spaced, " ", ""))
	testenv.Must(t, err)
	return code
}

// The assembly spells this constant as a negative number, so its text does not show the operand.
func TestReferenceFromAConstantAbove2GiB(t *testing.T) {
	path := writeTemp(t, fromHex(t, "bf06000080 c3 00")) // mov edi, 0x80000006; ret
	d, _ := openWith(t, New(), path, target.Options{Format: target.Raw, Architecture: target.AMD64, EntryPoint: "0x80000000"}).dossier("entry")
	if refs := d.OutgoingReferences; len(refs) != 1 || refs[0].TargetAddress != "0x80000006" || refs[0].Kind.OperandIndex != 1 {
		t.Errorf("%q refers to %+v", d.Assembly, refs)
	}
}
