package livetest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/session"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/testenv"
)

// promises shows, for each parameter of the profile, the behaviour that it commits the adapter to.
var promises = map[string]func(*testing.T, *program){
	"target_kind":                      copiesDetection("target_kind", `"executable"`),
	"target_format":                    copiesDetection("target_format", `"elf"`),
	"architecture":                     copiesDetection("architecture", `"x86_64"`),
	"available_architectures":          copiesDetection("available_architectures", `["x86_64"]`),
	"loader":                           ghidraChooses("executable_format", "Executable and Linking Format (ELF)"),
	"language_id":                      ghidraChooses("language_id", "x86:LE:64:default"),
	"compiler_spec_id":                 ghidraChooses("compiler_spec_id", "gcc"),
	"analyzer_preset":                  defaultAnalyzersRun,
	"import_mode":                      importsACheckedCopy,
	"process_launch":                   startsJavaDirectly,
	"outline":                          addsTheOutline,
	"lost_work":                        isWatched,
	"annotation_policy":                editsAreAtomic,
	"load_image_observations":          reportsTheLoadImage,
	"function_body_evidence":           givesEveryRange,
	"function_references":              coversTheWholeBody,
	"call_relationship_coverage":       auditsCalls,
	"function_dossier_coverage":        dossierSaysWhatItLacks,
	"string_inventory_evidence":        listsDefinedStrings,
	"location_resolution":              resolvesLocations,
	"procedure_file_offset_resolution": resolvesFileOffsets,
	"instruction_flow_evidence":        classifiesFlow,
	"instruction_references":           dropsSyntheticReferences,
	"function_boundary_observations":   notesTerminalCalls,
	"no_return_repair":                 repairsNoReturn,
	"jump_table_evidence":              labelsJumpTables,
	"decompiler_jump_loads":            citesTheLoadTable,
}

func TestProfileKeepsItsPromises(t *testing.T) {
	t.Parallel()
	p := shared(t, quirks)
	count := 0
	for name := range contracts(p.analysis.Terms().Profile).Members() {
		count++
		t.Run(name, func(t *testing.T) {
			if promises[name] == nil {
				t.Fatal("no test shows this parameter's behaviour")
			}
			promises[name](t, p)
		})
	}
	equal(t, count, len(promises))
}

func copiesDetection(parameter, want string) func(*testing.T, *program) {
	return func(t *testing.T, p *program) {
		equal(t, p.analysis.Terms().Profile.Parameters.Get(parameter).String(), want)
	}
}

func ghidraChooses(observation, want string) func(*testing.T, *program) {
	return func(t *testing.T, p *program) {
		equal(t, p.answer(t, ops.InspectLoadImage, nil).Raw.Get(observation).Text(), want)
	}
}

func defaultAnalyzersRun(t *testing.T, p *program) {
	// Switch labels, import prototypes and unwind tables each come from a different analyzer.
	contains(t, p.answer(t, ops.ListNames, nil).Result.String(), "::caseD_", `"fde_`)
	puts := find(t, p.dossier(t, "give_up").Callees, func(f result.Identity) bool { return strings.HasSuffix(f.Name, "puts") })
	contains(t, ask[result.ProcedureInfo](t, p, ops.ProcedureInfo, named(puts.Address)).Signature, "int puts(char *")
}

// addsTheOutline asks for something that Ghidra does not keep. TestDepot shows the rest.
func addsTheOutline(t *testing.T, p *program) {
	puts := find(t, ask[[]result.LinkageRow](t, p, ops.ListImports, nil), func(row result.LinkageRow) bool { return row.Value == "puts" })
	equal(t, puts.Library, new("libc.so.6"))
}

func reportsTheLoadImage(t *testing.T, p *program) {
	image := ask[result.LoadImage](t, p, ops.InspectLoadImage, nil)
	equal(t, image.Status, "unsupported")
	seen := image.Observations
	file, err := os.ReadFile(p.target.Path)
	testenv.Must(t, err)
	text := find(t, seen.Mappings, func(m result.Mapping) bool { return m.Block == ".text" })
	sum := sha256.Sum256(file[*text.FileOffset:][:text.Length])
	equal(t, *text.SHA256, hex.EncodeToString(sum[:]))
	equal(t, text.End, offset(t, text.Start, int(text.Length)-1))
	equal(t, find(t, seen.Mappings, func(m result.Mapping) bool { return m.Block == ".bss" }).FileOffset, nil)

	find(t, seen.Relocations, func(r result.Relocation) bool {
		return r.Status == "applied" && *r.OriginalBytesHex != *r.MemoryBytesHex
	})
	start := p.entry(t, "_start")
	find(t, seen.EntryPoints, func(entry string) bool { return entry == start })
	registers := find(t, seen.EntryContext, func(c result.EntryContext) bool { return c.Address == start }).Registers
	find(t, registers, func(r result.RegisterValue) bool { return r == result.RegisterValue{Name: "longMode", ValueHex: "1"} })
}

func givesEveryRange(t *testing.T, p *program) {
	entry := p.entry(t, "two_ranges")
	body := ask[result.ProcedureInfo](t, p, ops.ProcedureInfo, named(entry)).Body
	equal(t, body.Ranges, []result.Range{{Start: entry, End: offset(t, entry, 7)}, {Start: offset(t, entry, 14), End: offset(t, entry, 19)}})
	equal(t, []any{body.TotalBytes, *body.SpanBytes, body.NonContiguous, body.ContainsEntry}, []any{int64(14), int64(20), true, true})
	for by, want := range map[int]string{8: "between", 14: "two_ranges"} {
		equal(t, ask[result.Containment](t, p, ops.ResolveContainingProcedure, at(offset(t, entry, by))).Procedure.Name, want)
	}
}

func coversTheWholeBody(t *testing.T, p *program) {
	entry := p.entry(t, "two_ranges")
	jumps := func(edges []result.Edge) (found []string) {
		for _, e := range edges {
			if e.Kind.Jump {
				found = append(found, e.SourceAddress+" "+e.TargetAddress)
			}
		}
		return found
	}
	both := []string{offset(t, entry, 2) + " " + offset(t, entry, 14), offset(t, entry, 18) + " " + offset(t, entry, 7)}
	for _, direction := range []string{"outgoing", "incoming"} {
		equal(t, jumps(ask[result.ProcedureReferences](t, p, ops.ProcedureReferences, args{"procedure": entry, "direction": direction}).References), both)
	}
	dossier := p.dossier(t, entry)
	equal(t, jumps(dossier.OutgoingReferences), both)
	equal(t, jumps(dossier.IncomingReferences), nil)
	find(t, dossier.IncomingReferences, func(e result.Edge) bool { return e.SourceProcedure != nil && e.SourceProcedure.Name == "main" })
}

func auditsCalls(t *testing.T, p *program) {
	coverage := func(operation, procedure string) result.Coverage {
		return decode[result.Coverage](t, p.answer(t, operation, named(procedure)).Coverage)
	}
	equal(t, coverage(ops.ProcedureCallees, "twin").Status, result.CoverageComplete)
	equal(t, coverage(ops.ProcedureCallers, "twin").Status, result.CoverageComplete)
	equal(t, coverage(ops.ProcedureCallers, "calls_nowhere").Status, result.CoverageComplete)
	for procedure, want := range map[string]string{"calls_nowhere": "no function", "apply": "no known destination"} {
		for _, operation := range []string{ops.ProcedureCallees, ops.AnalyzeFunction} {
			partial := coverage(operation, procedure)
			equal(t, partial.Status, result.CoveragePartial)
			equal(t, partial.LimitedDirections, []string{result.DirectionCallees})
			contains(t, notes(partial.Limitations), p.instruction(t, procedure, "CALL"), want)
		}
		equal(t, p.dossier(t, procedure).UnresolvedCalls[0].Address, p.instruction(t, procedure, "CALL"))
	}
}

func dossierSaysWhatItLacks(t *testing.T, p *program) {
	for facet, availability := range p.answer(t, ops.AnalyzeFunction, named("add")).Result.Get("facet_availability").Members() {
		equal(t, facet+" "+availability.String(), facet+` {"available":true}`)
	}
	external := ask[[]result.ProcedureRow](t, p, ops.ListProcedures, nil)[0]
	dossier := p.dossier(t, external.Address)
	equal(t, external.Procedure.External, true)
	equal(t, []bool{dossier.FacetAvailability.Pseudocode.Available, dossier.NativeAPI.Available, dossier.NativeValueFlow.Available}, []bool{false, false, false})
	equal(t, dossier.Procedure.Body.Ranges, []result.Range{})
	equal(t, ask[*string](t, p, ops.ProcedurePseudoCode, named(external.Address)), nil)
}

func listsDefinedStrings(t *testing.T, p *program) {
	found := ask[[]result.Row](t, p, ops.SearchStrings, args{"pattern": "FATAL: giving"})
	equal(t, ask[[]result.StringRow](t, p, ops.ListStrings, at(found[0].Address)), []result.StringRow{{
		Address: found[0].Address, Value: "fatal: giving up",
		String: result.StringInfo{Encoding: "US-ASCII", Termination: result.TerminationPresent, ByteLength: 17},
	}})
	// "ATUS" is in memory, as the four pushes that begin main, but is no string.
	equal(t, len(ask[result.ByteSearch](t, p, ops.SearchBytes, args{"pattern": hex.EncodeToString([]byte("ATUS"))}).Matches), 1)
	none := p.answer(t, ops.SearchStrings, args{"pattern": "ATUS", "case_sensitive": true})
	equal(t, none.Result.String(), "[]")
	contains(t, strings.Join(none.Limitations, " "), "search_bytes scans all memory")
}

func resolvesLocations(t *testing.T, p *program) {
	entry := p.entry(t, "dispatch")
	for _, spelling := range []string{entry, strings.ToUpper(entry), entry[2:], "ram:" + entry, offset(t, entry, 9)} {
		equal(t, p.entry(t, spelling), entry)
	}
	p.refuses(t, ops.ProcedureAddress, named("Dispatch"), `Nearest: "dispatch"`)
	p.refuses(t, ops.ProcedureAddress, named("0xadd"), "No function")
	p.refuses(t, ops.ProcedureAddress, named("nowhere:0x1"), "no address space")
	p.refuses(t, ops.ProcedureAddress, named("0x1"+strings.Repeat("0", 16)), "too wide")
	machO := shared(t, ledger)
	equal(t, machO.entry(t, "_main"), machO.entry(t, "entry"))
}

func resolvesFileOffsets(t *testing.T, p *program) {
	entry := p.entry(t, "dispatch")
	inside := ask[result.FileOffset](t, p, ops.AddressToFileOffset, at(offset(t, entry, 3)))
	want := ask[string](t, p, ops.ProcedurePseudoCode, named(entry))
	a := p.answer(t, ops.ProcedurePseudoCode, named(fmt.Sprintf("file-offset:%#x", inside.FileOffset)))
	equal(t, a.Result.Text(), want)
	equal(t, decode[result.Selection](t, a.Raw.Get("selection")), result.Selection{FileOffset: inside.FileOffset, MappedAddress: inside.Address, ProcedureAddress: entry})
	contains(t, a.Locations.String(), inside.Address, entry, fmt.Sprint(inside.FileOffset))
	equal(t, p.answer(t, ops.ProcedurePseudoCode, named(entry)).Raw.Get("selection"), nil)
	p.refuses(t, ops.ProcedurePseudoCode, named("file-offset:0x0"), "in no function")
	p.refuses(t, ops.ProcedurePseudoCode, named("file-offset:"+entry), "not loaded")
	p.refuses(t, ops.ProcedureAssembly, named(fmt.Sprintf("%#x", inside.FileOffset)), "No function")
}

func classifiesFlow(t *testing.T, p *program) {
	inspect := func(address string) result.Instruction {
		return ask[result.Instruction](t, p, ops.InspectInstruction, at(address))
	}
	for _, c := range [][3]string{{"twin", "CALL", "call"}, {"dispatch", "JA", "jump"}, {"add", "RET", "return"}, {"add", "LEA", "fallthrough"}} {
		flow := inspect(p.instruction(t, c[0], c[1])).Flow
		equal(t, flow.Kind, c[2])
		want := []string{"ghidra-listing-flow-type"}
		if c[2] == "return" {
			want = append(want, "ghidra-instruction-pcode")
		}
		equal(t, testenv.Column(flow.ClassificationEvidence, func(g result.FlowGround) string { return g.Source }), want)
	}
	computed := inspect(p.instruction(t, "dispatch", "JMP RAX"))
	equal(t, []any{computed.Flow.Computed, len(computed.Flow.DirectDestinations), len(computed.References)}, []any{true, 0, 6})
	for address, want := range map[string]string{
		"0x1":                           result.OutsideMemory,
		offset(t, p.entry(t, "add"), 1): result.NotInstructionBoundary,
		p.symbol(t, "magic"):            result.Data,
		offset(t, p.instruction(t, "_start", "HLT"), 1): result.Undecodable,
	} {
		got := inspect(address)
		equal(t, []any{got.Status, got.Flow.Kind, got.Mnemonic == nil}, []any{want, "unavailable", true})
	}
}

func dropsSyntheticReferences(t *testing.T, p *program) {
	// Both are entry points, so Ghidra holds a reference to each that comes from no address.
	entries := ask[result.LoadImage](t, p, ops.InspectLoadImage, nil).Observations.EntryPoints
	for procedure, calls := range map[string]int{"calls_nowhere": 0, "twin": 1} {
		entry := p.entry(t, procedure)
		equal(t, slices.Contains(entries, entry), true)
		incoming := ask[result.Instruction](t, p, ops.InspectInstruction, at(entry)).IncomingReferences
		equal(t, len(ask[[]string](t, p, ops.Xrefs, at(entry))), calls) // without the unwind tables' references
		for _, r := range incoming {
			equal(t, []any{r.TargetAddress, r.SourceAddress[:2]}, []any{entry, "0x"})
			if r.Call {
				calls--
			}
		}
		equal(t, calls, 0)
	}
}

func notesTerminalCalls(t *testing.T, p *program) {
	for _, operation := range []string{
		ops.ProcedureAssembly, ops.ReadFunctionInstructions, ops.ProcedurePseudoCode, ops.ProcedureInfo,
		ops.ProcedureCallers, ops.ProcedureCallees, ops.ProcedureReferences, ops.AnalyzeFunction,
	} {
		a := p.answer(t, operation, named("give_up"))
		contains(t, notes(a.Limitations), offset(t, p.entry(t, "give_up"), 21), "exit", "external=false", "thunk=true", "no_return=true")
		contains(t, a.Raw.Get("limitations").String(), "terminal call")
		equal(t, a.Raw.Get("value"), a.Result)
		equal(t, notes(p.answer(t, operation, named("twin")).Limitations), "")
	}
	// TestFixtures shows the note about an SEH handler.
}

func repairsNoReturn(t *testing.T, p *program) {
	// Calls that run into the next function are left terminal, which shows that Ghidra did guess wrongly.
	contains(t, notes(p.answer(t, ops.ProcedureInfo, named("runs_off_2")).Limitations), "strlen", "no_return=false")
	for procedure, want := range map[string]string{"measure": " + 5;", "survive": " * 9;"} {
		dossier := p.dossier(t, procedure)
		contains(t, dossier.Assembly[len(dossier.Assembly)-1], "RET")
		contains(t, dossier.Pseudocode, want)
		equal(t, notes(dossier.Limitations), "")
	}
	contains(t, strings.Join(names(p.dossier(t, "measure").Callees), " "), "strlen", "helper")
	contains(t, strings.Join(names(p.dossier(t, "main").Callees), " "), "measure", "survive")
	contains(t, ask[string](t, p, ops.ProcedurePseudoCode, named("give_up")), "does not return")
}

func labelsJumpTables(t *testing.T, p *program) {
	table := p.dossier(t, "dispatch").NativeAPI.JumpTables[0]
	equal(t, table.DispatchAddress, p.instruction(t, "dispatch", "JMP RAX"))
	entry := p.entry(t, "dispatch")
	var want []string
	for _, c := range [][2]int{{10, 0x1a}, {11, 0x1e}, {12, 0x24}, {14, 0x1e}, {15, 0x2a}, {16, 0x30}} {
		want = append(want, fmt.Sprint(c[0], " high ", offset(t, entry, c[1])))
	}
	equal(t, testenv.Column(table.Mappings, func(c result.JumpCase) string {
		if c.CaseValue == nil {
			return "unlabelled " + c.TargetAddress
		}
		return fmt.Sprint(*c.CaseValue, " ", c.Confidence, " ", c.TargetAddress)
	}), want)
	equal(t, testenv.Column(table.DefaultTargets, func(d result.JumpDefault) string { return d.TargetAddress }), []string{p.instruction(t, "dispatch", "0xffffffff")})
}

func citesTheLoadTable(t *testing.T, p *program) {
	source := p.dossier(t, "dispatch").NativeAPI.JumpTables[0].DataSources[0]
	equal(t, []any{source.Provenance, *source.EntrySizeBytes, *source.EntryCount}, []any{"ghidra-decompiler-load-table", 4, 7})
	find(t, ask[[]string](t, p, ops.Xrefs, at(source.Address)), func(from string) bool { return from == p.instruction(t, "dispatch", "LEA RDX") })
}

func editsAreAtomic(t *testing.T, _ *program) {
	p := restored(t, shapes)
	defer p.analysis.Close()
	entry := p.entry(t, "A::init")
	contains(t, ask[string](t, p, ops.ProcedurePseudoCode, named("main")), "A::init(")
	edited := ask[result.Annotation](t, p, ops.AnnotateFunction, args{"procedure": entry, "name": "A::setup", "comment": "above", "inline_comment": "beside"})
	equal(t, edited.Annotations, result.Annotations{Address: entry, Name: "A::setup", Comment: new("above"), InlineComment: new("beside")})
	contains(t, edited.Dossier.Pseudocode, "A::setup(", "above")
	find(t, edited.Dossier.Comments, func(c result.Comment) bool {
		return c == result.Comment{Address: entry, Kind: "inline", Text: "beside"}
	})
	contains(t, ask[string](t, p, ops.ProcedurePseudoCode, named("main")), "A::setup(")
	equal(t, p.entry(t, "init"), p.entry(t, "B::init"))

	// A bad comment takes the name with it. Validation would not let it reach the provider.
	halfDone := canon.MustMarshal(args{"procedure": entry, "name": "lost", "comment": "a\x00b"})
	_, err := p.analysis.Call(t.Context(), session.Request{Operation: ops.AnnotateFunction, Parameters: halfDone})
	contains(t, fmt.Sprint(err), "cannot hold NUL")
	p.refuses(t, ops.AnnotateFunction, args{"procedure": entry, "name": "two words", "comment": "lost"}, "two words")
	p.refuses(t, ops.AnnotateFunction, args{"procedure": "EXTERNAL:0x1", "name": "lost"}, "import")
	cleared := ask[result.Annotation](t, p, ops.AnnotateFunction, args{"procedure": "setup", "inline_comment": ""})
	equal(t, cleared.Annotations, result.Annotations{Address: entry, Name: "A::setup", Comment: new("above")})

	global, unnamed := p.symbol(t, "current"), offset(t, p.entry(t, "main"), 1)
	equal(t, ask[bool](t, p, ops.SetAddressName, args{"address": global, "name": "shape"}), true)
	p.refuses(t, ops.SetAddressName, args{"address": "0x1", "name": "lost"}, "no segment")
	batch := map[string]string{unnamed: "label", entry: "_ZN1A4initEi", global: "two words", "0x1": "lost"}
	equal(t, ask[map[string]bool](t, p, ops.SetAddressesNames, args{"names": batch}), map[string]bool{unnamed: true, entry: true, global: false, "0x1": false})
	for address, want := range map[string]string{unnamed: "label", entry: "A::_ZN1A4initEi", global: "shape"} {
		equal(t, ask[string](t, p, ops.AddressName, at(address)), want)
		equal(t, p.symbol(t, want), address)
	}
}
