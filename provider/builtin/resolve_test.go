package builtin

import (
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

func TestResolution(t *testing.T) {
	quirks, shapes := fixture(t, "quirks-x86_64"), fixture(t, "shapes-x86_64")
	for _, tt := range []struct {
		subject
		query, want string
	}{
		{quirks, "add", "add"},
		{quirks, "101168", "add"},
		{quirks, "ram:0X101168", "add"},
		{quirks, "<EXTERNAL>::puts", "<EXTERNAL>::puts"},
		{quirks, "puts", "<EXTERNAL>::puts"},
		{quirks, "puts@plt", "<EXTERNAL>::puts"},
		{quirks, "0x101030", "puts"},
		{quirks, "0x104000", "<EXTERNAL>::puts"},
		{fixture(t, "ledger-arm64-O1"), "grade", "_grade"},
		{fixture(t, "ledger-arm64-O1"), "puts", "/usr/lib/libSystem.B.dylib::_puts"},
		{shapes, "A::init(int)", "A::init"},
		{shapes, "area", "shapes::Shape::area"},
		{shapes, "B::init", "B::init"},
		{shapes, "_ZN1A4initEi", "A::init"},
	} {
		if d, _ := tt.dossier(tt.query); d.Procedure.Name != tt.want {
			t.Errorf("%s resolves to %s", tt.query, d.Procedure.Name)
		}
	}
	for _, tt := range []struct {
		subject
		query, want string
	}{
		{quirks, "helper", `"helper" at 0x101159, "helper" at 0x1012c8`},
		{shapes, "init", `"A::init" at 0x10113a, "B::init" at 0x10113e`},
		{quirks, "dispach", `Nearest: "dispatch"`},
		{quirks, "0x1167", "the image starts at 0x100000"},
		{quirks, "rom:0x1", `no address space "rom"`},
		{fixture(t, "seh-x86.exe"), "0x100401000", "too wide"},
	} {
		if got := tt.refusal(ops.ProcedureAddress, args{"procedure": tt.query}, fault.InvalidRequest); !strings.Contains(got, tt.want) {
			t.Errorf("%s: %s", tt.query, got)
		}
	}
}

func TestEveryListedNameHasXrefs(t *testing.T) {
	for _, file := range []string{"ledger-x86_64-stripped", "shapes-x86_64", "ledger-x86_64.exe", "quirks-x86_64"} {
		s := fixture(t, file)
		for _, row := range ask[[]result.NameRow](s, ops.ListNames, nil) {
			want := s.answer(ops.Xrefs, args{"address": row.Address}).Result
			got, err := s.call(ops.Xrefs, args{"address": row.Value})
			if err != nil && !strings.Contains(err.Error(), " at "+row.Address) || err == nil && !got.Result.Equal(want) {
				t.Errorf("%s: xrefs of %q are %s, %v; want %s", file, row.Value, got.Result, err, want)
			}
		}
	}
}

func TestNamesAreFilteredByNameAndByAddress(t *testing.T) {
	s := fixture(t, "shapes-x86_64")
	all := ask[[]result.NameRow](s, ops.ListNames, nil)
	only := func(keep func(result.NameRow) bool) []result.NameRow {
		return slices.DeleteFunc(slices.Clone(all), func(row result.NameRow) bool { return !keep(row) })
	}
	for _, row := range all {
		equal(t, row.Value, ask[[]result.NameRow](s, ops.ListNames, args{"name": row.Value}), only(func(r result.NameRow) bool { return r.Value == row.Value })...)
		equal(t, row.Address, ask[[]result.NameRow](s, ops.ListNames, args{"address": row.Address}), only(func(r result.NameRow) bool { return r.Address == row.Address })...)
	}
	equal(t, "a short name", ask[[]result.NameRow](s, ops.ListNames, args{"name": "area"}))
	if len(all) == 0 {
		t.Error("there are no names")
	}
}
