package builtin

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

// linked opens a file of testdata/links, whose sources say what is true of it.
func linked(t *testing.T, name string) subject {
	return open(t, filepath.Join("testdata", "links", name))
}

// holders names the functions that hold some addresses, once each and without Mach-O's underscore.
func (s subject) holders(addresses []string) (found []string) {
	for _, address := range addresses {
		if f := ask[result.Containment](s, ops.ResolveContainingProcedure, args{"address": address}).Procedure; f != nil {
			found = append(found, strings.TrimPrefix(f.Name, "_"))
		} else {
			found = append(found, "(data)")
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (s subject) related(operation, procedure string) ([]string, result.Coverage) {
	s.Helper()
	answer := s.answer(operation, args{"procedure": procedure})
	return decode[[]string](s, answer.Result), decode[result.Coverage](s, answer.Coverage)
}

// standIns lists the addresses of the stub and the slot that the provider names after an import.
func (s subject) standIns(name string) (addresses []string) {
	for _, row := range ask[[]result.NameRow](s, ops.ListNames, nil) {
		if bare := strings.TrimLeft(strings.TrimPrefix(row.Value, "PTR_"), "_"); bare == name || strings.HasPrefix(bare, name+"_") {
			addresses = append(addresses, row.Address)
		}
	}
	return addresses
}

func TestAnImportIsOneThing(t *testing.T) {
	for _, file := range []string{"calls", "calls.so", "calls.dll", "calls-stripped.dylib"} {
		t.Run(file, func(t *testing.T) {
			s := linked(t, file)
			for name, want := range map[string][]string{"system": {"forward", "launch", "relaunch"}, "puts": {"relaunch"}} {
				standIns := s.standIns(name)
				if len(standIns) == 0 {
					t.Errorf("%s has no stub or slot", name)
				}
				for _, asked := range append(standIns, name, name+"@plt") {
					callers, coverage := s.related(ops.ProcedureCallers, asked)
					equal(t, "callers of "+asked, s.holders(callers), want...)
					equal(t, "xrefs of "+asked, s.holders(ask[[]string](s, ops.Xrefs, args{"address": asked})), want...)
					if coverage.Status != result.CoverageComplete {
						t.Errorf("%s: %+v", asked, coverage)
					}
				}
			}
			if _, coverage := s.related(ops.ProcedureCallers, "atoi"); coverage.Status != result.CoveragePartial {
				t.Errorf("the address of atoi is taken, but its callers are %+v", coverage)
			}
		})
	}
}

func TestAFunctionThatOnlyJumpsToAnImportIsNoStub(t *testing.T) {
	s := linked(t, "calls-got-stripped")
	callers, _ := s.related(ops.ProcedureCallers, "system")
	if found := s.holders(callers); len(found) != 3 || !slices.Contains(found, "thunk_system") {
		t.Errorf("callers: %v", found)
	}
}

func TestALibraryCallsItsOwnFunctionsThroughStubs(t *testing.T) {
	s := linked(t, "calls.so")
	for asked, want := range map[string]string{"launch": "main", "launch@plt": "main", "thunk_launch": "main", "worker": "wrapper"} {
		callers, coverage := s.related(ops.ProcedureCallers, asked)
		equal(t, "callers of "+asked, s.holders(callers), want)
		equal(t, "limits of "+asked, coverage.Limitations)
	}
	callees, _ := s.related(ops.ProcedureCallees, "thunk_launch")
	equal(t, "the stub's edge", s.holders(callees), "launch")
}

func TestCodeInNoFunctionMakesCallersPartial(t *testing.T) {
	s := linked(t, "lost.so")
	if _, coverage := s.related(ops.ProcedureCallers, "system"); coverage.Status != result.CoveragePartial || !strings.Contains(coverage.Limitations[0], "0x") {
		t.Errorf("%+v", coverage)
	}
	text := ask[[]result.Row](s, ops.SearchStrings, args{"pattern": "unreached"})[0]
	if limitations := s.answer(ops.Xrefs, args{"address": text.Address}).Limitations; !strings.HasPrefix(limitations[len(limitations)-1], result.NotePrefix) {
		t.Errorf("%q", limitations)
	}
}

func TestImportsAndExports(t *testing.T) {
	for _, tt := range []struct {
		file, operation string
		want            []string
	}{
		{"calls", ops.ListImports, []string{"system function libc.so.6 3", "__gmon_start__ function - 1"}},
		{"texts-fixed", ops.ListImports, []string{"stderr data libc.so.6 1"}},
		{"texts.so", ops.ListImports, []string{"show function - 14", "stderr unknown - 1"}},
		{"calls.dll", ops.ListImports, []string{"system function MSVCRT.DLL 3", "puts function MSVCRT.DLL 1"}},
		{"calls.so", ops.ListExports, []string{"launch function - 1", "launches data - 1"}},
		{"calls.dll", ops.ListExports, []string{"launch function - 1", "launches data - 1", "nap unknown KERNEL32.DLL 0"}},
		{"calls-stripped.dylib", ops.ListExports, []string{"_launch function - 1", "_launches data - 1"}},
	} {
		rows := testenv.Column(ask[[]result.LinkageRow](linked(t, tt.file), tt.operation, nil), func(row result.LinkageRow) string {
			if row.Library == nil {
				row.Library = new("-")
			}
			return fmt.Sprint(row.Value, " ", row.Kind, " ", *row.Library, " ", *row.CallerCount)
		})
		for _, want := range tt.want {
			if !slices.Contains(rows, want) {
				t.Errorf("%s of %s lacks %q: %q", tt.operation, tt.file, want, rows)
			}
		}
	}
	equal(t, "a copied variable as an export", ask[[]result.LinkageRow](linked(t, "texts-fixed"), ops.ListExports, nil))
	if rows := ask[[]result.LinkageRow](open(t, "testdata/baseline/elf-x86_64.o"), ops.ListImports, nil); len(rows) != 3 || rows[0].CallerCount != nil {
		t.Errorf("an object's code is not read, but its imports are %+v", rows)
	}
}

func TestAColdPartIsACalleeOfItsFunction(t *testing.T) {
	for _, file := range []string{"handlers.so", "handlers-stripped.so"} {
		s := linked(t, file)
		parts, _ := s.related(ops.ProcedureCallers, "undo")
		d, coverage := s.dossier("save")
		if len(parts) != 1 || !slices.ContainsFunc(d.Callees, func(id result.Identity) bool { return id.Address == parts[0] }) {
			t.Fatalf("%s: undo is called by %v, and save calls %v", file, parts, names(d.Callees))
		}
		equal(t, file+": callers of save", names(d.Callers))
		equal(t, file+": limits of save", coverage.Limitations)
		if last := d.Limitations[len(d.Limitations)-1]; !strings.Contains(last, parts[0]) {
			t.Errorf("%s: the dossier does not mention its part: %s", file, last)
		}
	}
}

// 32-bit position-independent code reaches its data from a register that is set once, on entry.
func TestAHandlerKnowsTheRegistersOfItsFunction(t *testing.T) {
	d, _ := linked(t, "handlers-x86.so").dossier("save")
	equal(t, "strings", values(d.ReferencedStrings), "could not save")
}

func TestMainOfAStrippedProgram(t *testing.T) {
	for _, file := range []string{"calls-got-stripped", "calls-arm64-stripped", "calls-x86-stripped"} {
		s := linked(t, file)
		callers, _ := s.related(ops.ProcedureCallers, "puts")
		callers, _ = s.related(ops.ProcedureCallers, callers[0])
		equal(t, file, s.holders(callers), "main")
	}
}

func TestOutline(t *testing.T) {
	opened, err := target.Open("testdata/links/texts-fixed", target.Options{})
	testenv.Must(t, err)
	o, err := ReadOutline(t.Context(), opened)
	testenv.Must(t, err)
	user := o.Functions[slices.IndexFunc(o.Functions, func(f Function) bool { return f.Name == "utf32" })]
	text := o.Strings[slices.IndexFunc(o.Strings, func(s String) bool { return s.Encoding == "UTF-32" })]
	uses := slices.ContainsFunc(o.StringRefs, func(ref StringRef) bool {
		return ref.To == text.Address && ref.From >= user.Code[0].Start && ref.From < user.Code[0].End
	})
	if !uses || user.Stub || text.Length != 4*22 || !slices.Contains(o.Imports, Import{"stderr", "libc.so.6", result.DataSymbol}) {
		t.Errorf("%+v, %+v, %+v, %+v", user, text, o.StringRefs, o.Imports)
	}
}
