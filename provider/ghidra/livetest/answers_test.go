package livetest

import (
	"encoding/hex"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestAmbiguousNamesListCandidatesWithAddresses(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ title, fixture, name string }{
		{"two statics of one name", quirks, "helper"},
		{"one name in two namespaces", shapes, "init"},
	} {
		t.Run(c.title, func(t *testing.T) {
			p := shared(t, c.fixture)
			rows := ask[[]result.Row](t, p, ops.SearchProcedures, args{"pattern": "(^|::)" + c.name + "$", "mode": "regex"})
			equal(t, len(rows), 2)
			for _, row := range rows {
				p.refuses(t, ops.AnalyzeFunction, named(c.name), `"`+row.Value+`" at `+row.Address)
			}
		})
	}
}

func TestPrintedAddressesAndNamesResolveToTheSameThing(t *testing.T) {
	t.Parallel()
	for _, fixture := range []string{quirks, shapes, ledger} {
		p := shared(t, fixture)
		for _, row := range ask[[]result.ProcedureRow](t, p, ops.ListProcedures, nil) {
			equal(t, p.entry(t, row.Address), row.Address)
			equal(t, ask[string](t, p, ops.AddressName, at(row.Address)), row.Value)
			meant := row.Address // a stub's name means the function that it leads to
			for next := row.Procedure.ThunkTarget; next != nil && strings.HasSuffix(ask[string](t, p, ops.AddressName, at(*next)), row.Value); {
				meant, next = *next, ask[result.ProcedureInfo](t, p, ops.ProcedureInfo, named(*next)).Classification.ThunkTarget
			}
			if a, err := p.call(t.Context(), ops.ProcedureAddress, named(row.Value)); err != nil {
				contains(t, err.Error(), "ambiguous", meant)
			} else {
				equal(t, a.Result.Text(), meant)
			}
		}
		for _, row := range ask[[]result.NameRow](t, p, ops.ListNames, nil) {
			find(t, ask[[]result.NameRow](t, p, ops.ListNames, at(row.Address)), func(other result.NameRow) bool { return other == row })
			if a, err := p.call(t.Context(), ops.Xrefs, at(row.Value)); err != nil {
				contains(t, err.Error(), "ambiguous", row.Address)
			} else {
				equal(t, a.Result, p.answer(t, ops.Xrefs, at(row.Address)).Result)
			}
		}
		for _, segment := range ask[[]result.Segment](t, p, ops.ListSegments, nil) {
			read := ask[result.Bytes](t, p, ops.ReadBytes, args{"address": segment.Start, "length": 1})
			equal(t, []any{read.Address, read.Complete}, []any{segment.Start, segment.Initialized})
		}
	}
}

func TestFunctionNamedAddIsNotTakenForAnAddress(t *testing.T) {
	t.Parallel()
	p := shared(t, quirks)
	equal(t, p.dossier(t, "add").Procedure.Name, "add")
	find(t, ask[[]string](t, p, ops.Xrefs, at("add")), func(from string) bool { return from == p.instruction(t, "main", "00101167") })
}

func TestPseudocodeShowsStringLiterals(t *testing.T) {
	t.Parallel()
	contains(t, ask[string](t, shared(t, quirks), ops.ProcedurePseudoCode, named("give_up")), `puts("fatal: giving up")`)
	main := shared(t, ledger).dossier(t, "_main")
	contains(t, main.Pseudocode, `"total: %d\n"`)
	find(t, main.ReferencedStrings, func(s result.Referenced) bool { return s.Value == "total: %d\n" })
}

func TestReadsFromConstantsBssAndUnmappedMemory(t *testing.T) {
	t.Parallel()
	p := shared(t, quirks)
	read := func(address string, length int) []any {
		got := ask[result.Bytes](t, p, ops.ReadBytes, args{"address": address, "length": length})
		equal(t, got.RequestedBytes, length)
		return []any{got.BytesHex, got.ReturnedBytes, got.Complete}
	}
	segment := func(name string) result.Segment {
		return find(t, ask[[]result.Segment](t, p, ops.ListSegments, nil), func(s result.Segment) bool { return s.Name == name })
	}
	bss := segment(".bss")
	equal(t, read(p.symbol(t, "magic"), 4), []any{"deadbeef", 4, true})
	equal(t, read(p.symbol(t, "counters"), 4), []any{"", 0, false})
	equal(t, read(offset(t, segment(".fini").End, -1), 8), []any{"c3", 1, false})
	equal(t, read(offset(t, segment(".data").Start, -1), 8)[1:], []any{8, true})
	equal(t, read("0xffffffffffffffff", 4), []any{"", 0, false})
	p.refuses(t, ops.AddressToFileOffset, at(bss.Start), ".bss")
	p.refuses(t, ops.AddressToFileOffset, at("0x1"), "no segment")
	equal(t, ask[result.Containment](t, p, ops.ResolveContainingProcedure, at(bss.Start)).Reason, result.NotInProcedure)
	equal(t, ask[result.Containment](t, p, ops.ResolveContainingProcedure, at("0x1")).Reason, result.OutsideSegments)
}

func TestHostileStringsAndSymbolsStayText(t *testing.T) {
	t.Parallel()
	p := shared(t, quirks)
	strs := testenv.Column(p.dossier(t, "hostile_strings").ReferencedStrings, func(s result.Referenced) string { return s.Value })
	contains(t, strings.Join(strs, "\n"), `<script>alert("html")</script> & more`, "| [markdown](x) `code` **bold** |\r\n# heading")
	callees := p.dossier(t, "hostile_names").Callees
	equal(t, names(callees)[1:], []string{"markup_<b>[x](y)`z`|*w*</b>", "invalid_\ufffd\ufffd"})
	// Ghidra respells a symbol's escapes, but not those of the string in the symbol table.
	equal(t, ask[[]result.Row](t, p, ops.SearchStrings, args{"pattern": "escape_"})[0].Value, "escape_\x1b[31mred\x1b[0m")
	for _, callee := range callees {
		equal(t, p.entry(t, callee.Name), callee.Address)
	}
}

func TestByteSearchPagesJoinToTheWhole(t *testing.T) {
	t.Parallel()
	p := shared(t, quirks)
	file, err := os.ReadFile(p.target.Path)
	testenv.Must(t, err)
	whole := ask[result.ByteSearch](t, p, ops.SearchBytes, args{"pattern": "48 83 ?? 08"})
	equal(t, []any{whole.Complete, whole.NextCursor == nil, len(whole.Matches) > 10}, []any{true, true, true})
	for _, match := range whole.Matches {
		equal(t, hex.EncodeToString(file[*match.FileOffset:][:2]), "4883")
	}
	find(t, whole.Searched.SkippedUninitialized, func(r result.SearchedRange) bool { return r.Segment == ".bss" })
	find(t, whole.Searched.SkippedNotLoaded, func(r result.SearchedRange) bool { return r.Segment == ".comment" })
	for _, limit := range []int{1, 5, len(whole.Matches)} {
		var joined []result.ByteMatch
		for query := (args{"pattern": "48 83 ?? 08", "limit": limit}); ; {
			page := ask[result.ByteSearch](t, p, ops.SearchBytes, query)
			equal(t, len(page.Matches), min(limit, len(whole.Matches)-len(joined)))
			if joined = append(joined, page.Matches...); page.Complete {
				break
			}
			query["cursor"] = *page.NextCursor
			p.refuses(t, ops.SearchBytes, args{"pattern": "c3", "cursor": *page.NextCursor}, "another search")
		}
		equal(t, joined, whole.Matches)
	}

	magic := p.symbol(t, "magic")
	overlapping := ask[result.ByteSearch](t, p, ops.SearchBytes, args{"pattern": "a0aa", "mask": "f0ff", "start": magic, "end": offset(t, magic, 6)})
	equal(t, testenv.Column(overlapping.Matches, func(m result.ByteMatch) string { return m.Address }), []string{offset(t, magic, 4), offset(t, magic, 5)})
	unloaded := ask[result.ByteSearch](t, p, ops.SearchBytes, args{"pattern": hex.EncodeToString([]byte("GCC")), "start": ".comment:0x0"})
	equal(t, unloaded.Matches[0].Address, ".comment:0x0")
	p.refuses(t, ops.SearchBytes, args{"pattern": "c3", "start": magic, "end": "0x0"}, "start")
}

func TestTextSearchModes(t *testing.T) {
	t.Parallel()
	p := shared(t, ledger)
	search := func(query args) []string {
		return testenv.Column(ask[[]result.Row](t, p, ops.SearchProcedures, query), func(row result.Row) string { return row.Value })
	}
	equal(t, search(args{"pattern": "GRADE"}), []string{"_grade", "_grade_label"})
	equal(t, search(args{"pattern": "GRADE", "case_sensitive": true}), []string{})
	equal(t, search(args{"pattern": "grade$"}), []string{})
	equal(t, search(args{"pattern": "grade(?!_)", "mode": "regex"}), []string{"_grade"})
	p.refuses(t, ops.SearchStrings, args{"pattern": `\p{Nothing}`, "mode": "regex"}, "regular expression")
}

func TestCallTargets(t *testing.T) {
	t.Parallel()
	p := shared(t, quirks)
	for _, c := range []struct{ procedure, text, status, mechanism string }{
		{"twin", "CALL", "direct", "direct"},
		{"calls_known", "CALL", "resolved-indirect", "computed"},
		{"apply", "CALL", "unresolved", "computed"},
		{"twin", "RET", "not-call", "unavailable"},
	} {
		got := ask[result.CallTargets](t, p, ops.ResolveCallTargets, at(p.instruction(t, c.procedure, c.text)))
		equal(t, []string{got.Status, got.Mechanism, *got.Procedure}, []string{c.status, c.mechanism, p.entry(t, c.procedure)})
		if c.procedure == "calls_known" {
			equal(t, *got.Targets[0].Procedure, p.entry(t, "between"))
		}
	}
	equal(t, ask[result.CallTargets](t, p, ops.ResolveCallTargets, at(p.symbol(t, "magic"))).Status, "unavailable")
}

func TestDataTypes(t *testing.T) {
	t.Parallel()
	p := shared(t, shapes)
	inspect := func(query args) result.DataType { return ask[result.DataType](t, p, ops.InspectDataType, query) }
	shape := inspect(at(p.symbol(t, "current")))
	equal(t, []any{shape.Kind, *shape.SizeBytes, shape.TotalFields}, []any{"struct", int64(32), 7})
	field := func(name string) result.Field {
		return find(t, shape.Fields, func(f result.Field) bool { return *f.Name == name })
	}
	layer := field("layer")
	equal(t, []int{int(layer.OffsetBytes), *layer.BitSize, *layer.BitOffset}, []int{12, 3, 1})
	equal(t, *inspect(args{"type": field("next").TypeID}).ReferencedType, *shape.ID)
	equal(t, inspect(args{"type": field("width").TypeID}).Kind, "scalar")
	members := inspect(args{"type": field("kind").TypeID}).Members
	equal(t, members[:3], []result.EnumMember{{Name: "Circle", Value: "4"}, {Name: "Cube", Value: "5"}, {Name: "Invalid", Value: "-1"}})
	tag := inspect(args{"type": field("tag").TypeID})
	equal(t, []any{tag.Kind, *inspect(args{"type": tag.Fields[1].TypeID}).ArrayCount}, []any{"union", int64(4)})
	for _, miss := range []args{{"type": "/nothing"}, {"type": "//"}, at(p.entry(t, "main"))} {
		equal(t, inspect(miss).Status, "unavailable")
	}

	seed := p.dossier(t, "B::init").NativeAPI.Parameters[0]
	equal(t, []string{*seed.Name, seed.DataType, seed.Confidence}, []string{"seed", "int", "high"})
}

func TestAnswersDoNotDependOnEarlierOrConcurrentQuestions(t *testing.T) {
	t.Parallel()
	p := shared(t, quirks)
	rows := ask[[]result.ProcedureRow](t, p, ops.ListProcedures, nil)
	first := testenv.Column(rows, func(row result.ProcedureRow) string {
		p.dossier(t, row.Address)
		return p.answer(t, ops.AnalyzeFunction, named(row.Address)).Raw.String()
	})
	var wait sync.WaitGroup
	for i, row := range slices.Backward(rows) {
		wait.Go(func() {
			if a, err := p.call(t.Context(), ops.AnalyzeFunction, named(row.Address)); err != nil || a.Raw.String() != first[i] {
				t.Errorf("%s was answered differently the second time (error: %v)", row.Value, err)
			}
		})
	}
	wait.Wait()
}
