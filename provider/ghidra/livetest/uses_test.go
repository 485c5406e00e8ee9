package livetest

import (
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/testenv"
)

// depot is built as a shared library, so that its functions call each other through stubs.
const depot = `
#define API extern "C" __attribute__((noinline))
API int puts(const char *);
API int system(const char *);
API void show(const void *);

API int weigh(int crates) { return system("weigh") + crates; }
API int forward(int crates) { return weigh(crates); }
API int ship(int crates) { return forward(crates) * 3; }

API void unload() { puts("unloading"); }
API int load(int crates) {
  try { return weigh(crates) + 1; } catch (...) { unload(); }
  return -1;
}

API void complain() { puts("warning: the crate is too heavy"); }
API void refuse() { puts(&"warning: the crate is too heavy"[9]); }

API void in_utf8() { show("Kiste beschädigt"); }
API void in_utf16() { show(u"ящик повреждён"); }
API void in_utf32() { show(U"caisse abîmée"); }

__attribute__((used)) static const char *const docks[] = {"north dock", "south dock", "east dock", "west dock"};
__attribute__((used)) static const char *const faults[] = {"no label", "wet crate", "broken seal", "wrong depot"};
API const char *name_dock(int i) { return docks[i & 3]; }
API const char *name_fault(int i) { return faults[i & 3]; }

struct Pallet { int crates; long grams; };
namespace yard {
int stack(int crates) { return puts("by count") + crates; }
int stack(Pallet *pallet) { return puts("by pallet") + pallet->crates; }
}
`

func TestDepot(t *testing.T) {
	t.Parallel()
	p := private(t, build(t, "depot.cc", depot, "-target", "x86_64-linux-gnu", "-shared", "-fPIC", "-fsemantic-interposition", "-O2", "-g"), target.Options{}, nil)
	for name, test := range map[string]func(*testing.T, *program){
		"calls through stubs and jumps":     callsGoThroughStubsAndJumps,
		"handler":                           handlerIsFoundAndNoted,
		"text":                              textLeadsToItsUsers,
		"names as other tools print them":   namesResolveAsOtherToolsPrintThem,
		"overloads":                         overloadsStayAmbiguous,
		"bare name of a type":               typeHasItsBareName,
		"an address is never a file offset": addressIsNeverAFileOffset,
	} {
		t.Run(name, func(t *testing.T) { test(t, p) })
	}
}

// callers returns the sorted names of a function's callers.
func (p *program) callers(t testing.TB, procedure string) []string {
	t.Helper()
	return slices.Sorted(slices.Values(names(p.dossier(t, procedure).Callers)))
}

// body returns the address of the function of a name that is no thunk.
func (p *program) body(t testing.TB, name string) string {
	t.Helper()
	return find(t, ask[[]result.ProcedureRow](t, p, ops.ListProcedures, nil), func(row result.ProcedureRow) bool {
		return row.Value == name && !row.Procedure.Thunk
	}).Address
}

func callsGoThroughStubsAndJumps(t *testing.T, p *program) {
	equal(t, p.callers(t, p.body(t, "weigh")), []string{"forward", "load"})
	equal(t, p.callers(t, p.body(t, "<EXTERNAL>::system")), []string{"weigh"})
	path := decode[workflow.CallPath](t, p.answer(t, ops.TraceCallPath, args{"start": "ship", "goal": "system"}).Result)
	equal(t, path.GoalStatus, "reached")
}

func handlerIsFoundAndNoted(t *testing.T, p *program) {
	equal(t, p.callers(t, p.body(t, "unload")), []string{"load"})
	for _, operation := range []string{ops.ProcedurePseudoCode, ops.AnalyzeFunction} {
		contains(t, notes(p.answer(t, operation, named(p.body(t, "load"))).Limitations), "The pseudocode lacks the code that starts at 0x", "exception handler")
		if note := notes(p.answer(t, operation, named(p.body(t, "ship"))).Limitations); strings.Contains(note, "pseudocode lacks") {
			t.Errorf("a function with no handler has the note %q", note)
		}
	}
}

func textLeadsToItsUsers(t *testing.T, p *program) {
	for text, want := range map[string][]string{
		"the crate is too heavy": {"complain", "refuse"},
		"beschädigt":             {"in_utf8"},
		"повреждён":              {"in_utf16"},
		"abîmée":                 {"in_utf32"},
		"east dock":              {"name_dock"},
		"broken seal":            {"name_fault"},
	} {
		var users []string
		for _, reference := range decode[workflow.Trace](t, p.answer(t, ops.TraceFeature, args{"query": text}).Result).References {
			if reference.Containing.Found {
				users = append(users, reference.Containing.Procedure.Name)
			}
		}
		slices.Sort(users)
		equal(t, map[string][]string{text: slices.Compact(users)}, map[string][]string{text: want})
	}
	shown := p.dossier(t, p.body(t, "refuse")).ReferencedStrings
	equal(t, testenv.Column(shown, func(s result.Referenced) string { return s.Value }), []string{"the crate is too heavy"})
}

func namesResolveAsOtherToolsPrintThem(t *testing.T, p *program) {
	equal(t, p.entry(t, "weigh"), p.body(t, "weigh"))
	for _, name := range []string{"puts", "puts@plt", "puts@GLIBC_2.2.5"} {
		equal(t, p.entry(t, name), p.body(t, "<EXTERNAL>::puts"))
	}
	found := ask[workflow.NameXrefs](t, p, ops.FindXrefsToName, args{"name": "system"})
	equal(t, found.Xrefs, []string{p.instruction(t, "weigh", "CALL")})
	for name, text := range map[string]string{"yard::stack(int)": "by count", "yard::stack(Pallet*)": "by pallet"} {
		contains(t, ask[string](t, p, ops.ProcedurePseudoCode, named(name)), text)
	}
}

func overloadsStayAmbiguous(t *testing.T, p *program) {
	p.refuses(t, ops.ProcedureAddress, named("yard::stack"), "ambiguous", p.entry(t, "_ZN4yard5stackEi"), p.entry(t, "_ZN4yard5stackEP6Pallet"))
}

func typeHasItsBareName(t *testing.T, p *program) {
	for _, name := range []string{"Pallet", "struct Pallet"} {
		pallet := ask[result.DataType](t, p, ops.InspectDataType, args{"type": name})
		equal(t, []any{pallet.Kind, pallet.TotalFields}, []any{"struct", 2})
	}
}

func addressIsNeverAFileOffset(t *testing.T, p *program) {
	position := result.FormatAddress(uint64(ask[result.FileOffset](t, p, ops.AddressToFileOffset, at(p.body(t, "unload"))).FileOffset))
	contains(t, ask[string](t, p, ops.ProcedurePseudoCode, named("file-offset:"+position)), "unloading")
	p.refuses(t, ops.ProcedurePseudoCode, named(position), position)
}
