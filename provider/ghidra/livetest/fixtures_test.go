package livetest

import (
	"encoding/hex"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

// fixture is one way of opening a file in fixtures/, and what Ghidra should make of it.
type fixture struct {
	file     string
	options  target.Options
	language string // a prefix of the language id
	// own are the fixture's own functions, the one that calls the rest first. Nil is all that it has.
	own   []string
	check func(*testing.T, *program)
	// more and edits add to its recording.
	more  func(recording)
	edits []func(recording)
}

var (
	bareFunctions  = []string{"start", "percent_change", "grade", "total", "grade_label"}
	machOFunctions = []string{"_main", "_percent_change", "_grade", "_total", "_grade_label"}
)

var fixtures = []fixture{
	{file: ledger, language: "AARCH64:LE:64:AppleSilicon", own: machOFunctions, check: isLedger(machOFunctions), more: recordEveryOperation, edits: ledgerEdits},
	{file: "ledger-arm64-O2", language: "AARCH64:LE:64:AppleSilicon", own: machOFunctions, check: isLedger(machOFunctions)},
	{file: "ledger-universal", options: target.Options{Architecture: target.ARM64}, language: "AARCH64:LE:64", own: machOFunctions, check: isLedger(machOFunctions)},
	{file: "ledger-universal", options: target.Options{Architecture: target.AMD64}, language: "x86:LE:64", own: machOFunctions, check: isLedger(machOFunctions)},
	{file: "ledger-x86_64", language: "x86:LE:64", own: calledFrom("main"), check: isLedger(calledFrom("main"))},
	{file: "ledger-x86_64-stripped", language: "x86:LE:64", own: []string{"main", "FUN_00101159", "FUN_00101168", "FUN_001011b7", "FUN_001011df"}, check: leadsFromAStringToItsFunction},
	{file: "ledger-x86_64.exe", language: "x86:LE:64", own: calledFrom("entry"), check: isLedger(calledFrom("entry"))},
	{file: "ledger-mips", language: "MIPS:BE:32", own: bareFunctions, check: isLedger(bareFunctions)},
	{file: "ledger-powerpc", language: "PowerPC:BE:32", own: bareFunctions, check: isLedger(bareFunctions)},
	{file: "ledger-riscv64", language: "RISCV:LE:64", own: bareFunctions, check: isLedger(bareFunctions)},
	{file: "ledger-arm.raw", options: target.Options{Format: target.Raw, Architecture: target.ARM, EntryPoint: "0x8000"}, language: "ARM:LE:32:v7", check: isVerifiedRawImage},
	{file: "seh-x86.exe", language: "x86:LE:32", check: notesTheSEHHandler},
	{file: shapes, language: "x86:LE:64", own: []string{"main", "A::init", "B::init", "shapes::Shape::area"}, check: labelsCasesOfAnEnum, more: recordAmbiguity("init")},
	{file: quirks, language: "x86:LE:64", own: []string{"main", "add", "dispatch", "two_ranges", "measure", "give_up", "apply", "calls_nowhere", "hostile_strings", "hostile_names"}, more: recordAmbiguity("helper")},
}

func calledFrom(main string) []string { return slices.Concat([]string{main}, bareFunctions[1:]) }

func (f fixture) name() string {
	if f.options.Format == "" && f.options.Architecture != "" {
		return f.file + "-" + f.options.Architecture
	}
	return f.file
}

func (f fixture) open(t *testing.T) *program {
	if f.file == ledger || f.file == quirks || f.file == shapes {
		return shared(t, f.file)
	}
	return private(t, testenv.Fixture(t, f.file), f.options, nil)
}

func TestFixtures(t *testing.T) {
	t.Parallel()
	for _, f := range fixtures {
		t.Run(f.name(), func(t *testing.T) {
			t.Parallel()
			p := f.open(t)
			t.Run("analysis", func(t *testing.T) {
				contains(t, ask[result.LoadImage](t, p, ops.InspectLoadImage, nil).Observations.LanguageID, f.language)
				if f.check != nil {
					f.check(t, p)
				}
			})
			t.Run("recording", func(t *testing.T) { matchesItsRecording(t, f, p) })
		})
	}
}

func isLedger(functions []string) func(*testing.T, *program) {
	return func(t *testing.T, p *program) {
		main, change := p.dossier(t, functions[0]), p.dossier(t, functions[1])
		contains(t, strings.Join(names(main.Callees), " "), functions[1], functions[3], functions[4])
		equal(t, names(change.Callers), []string{main.Procedure.Name})
		contains(t, change.Pseudocode, "* 100)", " / ")

		// File offsets are the whole file's, also for a slice of a universal Mach-O.
		entry := change.Procedure.Address
		file, err := os.ReadFile(p.target.Path)
		testenv.Must(t, err)
		position := ask[result.FileOffset](t, p, ops.AddressToFileOffset, at(entry)).FileOffset
		equal(t, hex.EncodeToString(file[position:][:16]), ask[result.Bytes](t, p, ops.ReadBytes, args{"address": entry, "length": 16}).BytesHex)
		equal(t, ask[string](t, p, ops.ProcedurePseudoCode, named("file-offset:"+result.FormatAddress(uint64(position)))), change.Pseudocode)
	}
}

func leadsFromAStringToItsFunction(t *testing.T, p *program) {
	usage := ask[[]result.Row](t, p, ops.SearchStrings, args{"pattern": "usage:"})[0]
	from := ask[[]string](t, p, ops.Xrefs, at(usage.Address))[0]
	name := ask[result.Containment](t, p, ops.ResolveContainingProcedure, at(from)).Procedure.Name
	contains(t, ask[string](t, p, ops.ProcedurePseudoCode, named(name)), "FUN_", usage.Value)
}

func isVerifiedRawImage(t *testing.T, p *program) {
	image := ask[result.LoadImage](t, p, ops.InspectLoadImage, nil)
	if image.Status != "verified" {
		t.Errorf("the image is %s: %+v", image.Status, image.Checks)
	}
	equal(t, len(p.dossier(t, "0x8000").Callees), 3)
	p.refuses(t, ops.ReadBytes, at("0xffffffffffff8000"), "too wide")
}

func notesTheSEHHandler(t *testing.T, p *program) {
	entry := p.entry(t, "entry")
	contains(t, notes(p.answer(t, ops.ProcedureInfo, named(entry)).Limitations), entry, "SEH handler at "+offset(t, entry, 35))
}

func labelsCasesOfAnEnum(t *testing.T, p *program) {
	cases := p.dossier(t, "area").NativeAPI.JumpTables[0].Mappings
	equal(t, testenv.Column(cases, func(c result.JumpCase) *int64 { return c.CaseValue }), []*int64{new(int64(0)), new(int64(1)), new(int64(2)), new(int64(3)), new(int64(4)), new(int64(5))})
}

func TestLanguageOverride(t *testing.T) {
	t.Parallel()
	const language = "AARCH64:LE:64:v8A" // Ghidra would choose AppleSilicon
	p := private(t, testenv.Fixture(t, ledger), target.Options{}, map[string]string{"REA_GHIDRA_LANGUAGE_ID": language})
	equal(t, p.analysis.Terms().Profile.Parameters.Get("language_id").Text(), language)
	equal(t, ask[result.Instruction](t, p, ops.InspectInstruction, at(p.entry(t, "_grade"))).Architecture, language)
	isLedger(machOFunctions)(t, p)
}
