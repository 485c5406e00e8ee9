package builtin

import (
	"bytes"
	"slices"
	"testing"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestAtlasListsCallsOnlyInASmallPEFile(t *testing.T) {
	atlasOf := func(fixture string) *Atlas {
		opened, err := target.Open(testenv.Fixture(t, fixture), target.Options{})
		testenv.Must(t, err)
		atlas, err := Read(opened).Atlas(t.Context(), ops.ProcedurePseudoCode)
		testenv.Must(t, err)
		return atlas
	}
	if calls := atlasOf("ledger-x86_64").Calls; calls != nil {
		t.Errorf("an ELF file has %d calls", len(calls))
	}
	atlas := atlasOf("ledger-x86_64.exe")
	isEntry := func(addr uint64) bool {
		return slices.ContainsFunc(atlas.Routines, func(r Routine) bool { return r.Entry == addr })
	}
	if len(atlas.Calls) == 0 || slices.ContainsFunc(atlas.Calls, func(c Call) bool { return !isEntry(c.Caller) || !isEntry(c.Callee) }) {
		t.Errorf("got %x", atlas.Calls)
	}
}

func TestAtlasSaysHowFunctionsEnd(t *testing.T) {
	const base = 0x1000
	code := bytes.Repeat([]byte{0xcc}, 0x80)
	for at, instructions := range map[int]string{
		0x00: "\xe8\x1b\x00\x00\x00\xe8\x26\x00\x00\x00\xe8\x31\x00\x00\x00\xe8\x3c\x00\x00\x00\xe8\x47\x00\x00\x00\xe8\x52\x00\x00\x00\xc3", // calls the rest
		0x20: "\xc2\x08\x00",                                                                                                                 // ret 8
		0x30: "\x40\xeb\xfd",                                                                                                                 // loops for ever
		0x40: "\x40\xe9\xda\xff\xff\xff",                                                                                                     // goes on in the first
		0x50: "\x40\xe9\xda\xff\xff\xff",                                                                                                     // goes on in the second
		0x60: "\x40\xff\xe0",                                                                                                                 // jmp eax
		0x70: "\xe9\xab\xff\xff\xff",                                                                                                         // only jumps to the first
	} {
		copy(code[at:], instructions)
	}
	opened, err := target.Open(writeTemp(t, code), target.Options{Format: target.Raw, Architecture: target.X86, EntryPoint: "0x1000"})
	testenv.Must(t, err)
	atlas, err := Read(opened).Atlas(t.Context(), ops.ProcedurePseudoCode)
	testenv.Must(t, err)
	want := []Routine{
		{Entry: base},
		{Entry: base + 0x20, Purge: 8},
		{Entry: base + 0x30, NoReturn: true},
		{Entry: base + 0x40, Purge: 8},
		{Entry: base + 0x50, NoReturn: true},
		{Entry: base + 0x60},
		{Entry: base + 0x70, Purge: 8, Onward: Place{Addr: base + 0x20}},
	}
	if !slices.Equal(atlas.Routines, want) {
		t.Errorf("got %+v\nwant %+v", atlas.Routines, want)
	}
}
