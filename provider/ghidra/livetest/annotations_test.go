package livetest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/quick"
)

const licenceTypes = `
#include <stdint.h>
#define OWNER 16
typedef struct licence licence;
enum plan { FREE, PAID = 1 << 4, SITE = PAID + 2, PLANS };
typedef int (*checker)(licence *, int strict);
struct licence { char owner[OWNER]; uint32_t serial; short seats; licence *next; };
typedef struct __attribute__((packed)) { char tag; long value; } wire;
struct everything {
  char first; wire wires[PLANS]; unsigned low : 3, high : 14; enum plan plan;
  union { double real; char bytes[sizeof(licence) + 1]; };
  struct { checker check; void (*done)(void); } hooks; long double wide; struct opaque *hidden; short tail[];
};
`

const licenceProgram = licenceTypes + `
licence current = {"nobody", 1, 1, 0};
const int sizes[] = {sizeof(licence), sizeof(wire), sizeof(struct everything), __builtin_offsetof(struct everything, hooks)};
__attribute__((noinline)) unsigned hash(const char *s) { unsigned h = 5381; while (*s) h = h * 33 + *s++; return h; }
__attribute__((noinline)) int check(licence *l, int strict) { unsigned h = hash(l->owner); return strict && l->seats > 4 ? 0 : h == l->serial; }
__attribute__((noinline)) int run(int serial) { licence l; l.owner[0] = 0; l.serial = serial; l.seats = 2; l.next = &current; current.serial++; return check(&l, 1) + sizes[serial]; }
int start(void) { return run(current.serial) + 1; }
`

// notebook is a session with an annotations file.
type notebook struct {
	*testing.T
	session *session.Session
	path    string
}

func newNotebook(t *testing.T, live session.Provider, binary, text string) notebook {
	n := notebook{t, session.New(session.Config{Providers: []session.Registration{{ID: "live", Provider: live}}}), filepath.Join(t.TempDir(), "notes.rea")}
	testenv.Must(t, os.WriteFile(n.path, []byte(text), 0o600))
	_, err := n.session.Open(t.Context(), session.OpenRequest{Path: binary, ProviderID: "live", AnnotationsPath: n.path})
	testenv.Must(t, err)
	return n
}

func (n notebook) try(operation string, parameters args) (*evidence.Record, error) {
	return n.session.Execute(n.Context(), session.Request{Operation: operation, Parameters: canon.MustMarshal(parameters)})
}

func (n notebook) do(operation string, parameters args) *evidence.Record {
	n.Helper()
	record, err := n.try(operation, parameters)
	if err != nil {
		n.Fatalf("%s %v: %v", operation, parameters, err)
	}
	return record
}

func (n notebook) code(procedure string) string {
	n.Helper()
	return n.do(ops.ProcedurePseudoCode, named(procedure)).Result.Text()
}

// ids stand for all that the annotations show.
func (n notebook) ids() (ids []evidence.ID) {
	for _, function := range []string{"run", "check", "hash"} {
		ids = append(ids, n.do(ops.AnalyzeFunction, named(function)).ID)
	}
	return append(ids, n.do(ops.ListNames, nil).ID, n.do(ops.ListDataTypes, nil).ID)
}

type step struct {
	operation  string
	parameters args
}

func TestAnnotations(t *testing.T) {
	full := provider(t, nil, programs)
	binary := build(t, "licence.c", licenceProgram, "-target", "x86_64-linux-gnu", "-ffreestanding", "-static", "-O1", "-Wl,-e,start")
	for name, live := range map[string]session.Provider{"ghidra": full, "quick": quick.New(full)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			annotationsLast(t, live, binary)
		})
	}
}

func annotationsLast(t *testing.T, live session.Provider, binary string) {
	first := bind(t, live, binary, target.Options{})
	defer first.analysis.Close()
	borrowed := lent{live, first.analysis}
	n := newNotebook(t, borrowed, binary, "")
	plain := n.ids()

	// The compiler is the judge of each layout.
	define := step{ops.DefineDataTypes, args{"declarations": licenceTypes}}
	defined := decode[result.Definition](t, n.do(define.operation, define.parameters).Result)
	size := func(name string) int64 {
		return *find(t, defined.Types, func(row result.DataTypeRow) bool { return row.Name == name }).SizeBytes
	}
	fields := decode[result.DataType](t, n.do(ops.InspectDataType, args{"type": "struct everything"}).Result).Fields
	hooks := find(t, fields, func(f result.Field) bool { return f.Name != nil && *f.Name == "hooks" })
	var laidOut string
	for _, number := range []int64{size("licence"), size("wire"), size("everything"), hooks.OffsetBytes} {
		laidOut += fmt.Sprintf("%02x%02x0000", number&0xff, number>>8)
	}
	contains(t, n.do(ops.ReadBytes, args{"address": "sizes+0x0", "length": 16}).Result.String(), laidOut)

	const remark = "It says \"no\",\n\tor 是 \\ נכון"
	call, _, _ := strings.Cut(find(t, ask[result.FunctionInstructions](t, first, ops.ReadFunctionInstructions, named("run")).Instructions,
		func(line string) bool { return strings.Contains(strings.ToUpper(line), "CALL") }), ": ")
	// The decompiler's name for a variable changes with its type, so each order looks it up.
	nameDigest := func(n notebook) {
		variables := decode[result.Variables](t, n.do(ops.ListVariables, named("check")).Result).Variables
		digest := find(t, variables, func(v result.Variable) bool { return strings.Contains(n.code("check"), v.Name+" = hash(") })
		n.do(ops.AnnotateVariable, args{"procedure": "check", "variable": digest.Name, "name": "digest"})
	}
	nameDigest(n)
	steps := []step{
		{ops.AnnotateVariable, args{"procedure": "run", "variable": "param_1", "name": "serial"}},
		{ops.AnnotateVariable, args{"procedure": "run", "variable": strings.TrimSpace(strings.Split(strings.Split(n.code("run"), "check(")[1], ",")[0]), "name": "own", "type": "licence"}},
		{ops.AnnotateFunction, args{"procedure": "check", "signature": "int check(struct licence *l, int strict)", "comment": remark}},
		{ops.AnnotateAddress, args{"address": ask[result.Uses](t, first, ops.FindUses, at("current")).Address, "name": "现在", "type": "licence"}},
		{ops.AnnotateAddress, args{"address": call, "comment": "the call"}},
	}
	for _, s := range steps {
		n.do(s.operation, s.parameters)
	}
	contains(t, n.code("check"), "check(licence *l,int strict)", "digest = hash(", "l->serial")
	contains(t, strings.Join(strings.Fields(n.code("run")), " "), " serial)", "own.seats = 2;", "现在.serial", "/* the call */ iVar1 = check(&own,1)")
	equal(t, decode[result.Dossier](t, n.do(ops.AnalyzeFunction, named("check")).Result).Comments[0].Text, remark)
	edited, text := n.ids(), testenv.Content(t, n.path)

	for want, s := range map[string]step{
		"No type is named struct licnce": {ops.AnnotateAddress, args{"address": "sizes", "type": "struct licnce *"}},
		"has no known size":              {ops.AnnotateAddress, args{"address": "sizes", "type": "struct opaque"}},
		"is code":                        {ops.AnnotateAddress, args{"address": "check", "type": "int"}},
		"inside the instruction":         {ops.AnnotateAddress, args{"address": call + "+0x1", "comment": "lost"}},
		"contains itself":                {ops.DefineDataTypes, args{"declarations": "struct a { struct b b; }; struct b { struct a a; };"}},
		"LENGTH is not declared":         {ops.DefineDataTypes, args{"declarations": "struct a { char b[LENGTH]; };"}},
		"would not apply with it":        {ops.DefineDataTypes, args{"remove": "struct licence"}},
		"Another variable":               {ops.AnnotateVariable, args{"procedure": "check", "variable": "digest", "name": "strict"}},
		`Nearest: "digest"`:              {ops.AnnotateVariable, args{"procedure": "check", "variable": "digets", "name": "lost"}},
		"has no parameter 1":             {ops.AnnotateFunction, args{"procedure": "run", "signature": "int run(void)"}},
	} {
		if _, err := n.try(s.operation, s.parameters); !fault.Is(err, fault.InvalidRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gave %v, want %q", s, err, want)
		}
	}
	equal(t, testenv.Content(t, n.path), text)
	equal(t, n.ids(), edited)

	// Another order of edits leaves the same file, and a new Ghidra that loads it gives the same records.
	reversed := newNotebook(t, borrowed, binary, "")
	reversed.do(define.operation, define.parameters)
	for _, s := range slices.Backward(steps) {
		reversed.do(s.operation, s.parameters)
	}
	nameDigest(reversed)
	equal(t, testenv.Content(t, reversed.path), text)
	colleague := newNotebook(t, live, binary, text)
	defer colleague.session.Close(t.Context())
	equal(t, colleague.ids(), edited)

	for _, s := range []step{
		{ops.AnnotateVariable, args{"procedure": "check", "variable": "digest", "name": ""}},
		{ops.AnnotateVariable, args{"procedure": "run", "variable": "serial", "name": ""}},
		{ops.AnnotateVariable, args{"procedure": "run", "variable": "own", "name": "", "type": ""}},
		{ops.AnnotateFunction, args{"procedure": "check", "signature": "", "comment": ""}},
		{ops.AnnotateAddress, args{"address": "现在", "name": "", "type": ""}},
		{ops.AnnotateAddress, args{"address": call, "comment": ""}},
		{ops.DefineDataTypes, args{"remove": "everything, wire, checker, struct licence, licence, plan"}},
	} {
		n.do(s.operation, s.parameters)
	}
	equal(t, n.ids(), plain)
}
