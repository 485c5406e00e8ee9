package pseudocode

import (
	"strings"
	"testing"
)

const older = `int FUN_00101100(int param_1)
{
  int iVar1;
  long lVar2;
  char local_28 [16];

  iVar1 = FUN_00101000(local_28,"DAT_00104000");
  lVar2 = DAT_00104010;
  if (iVar1 == 0) goto LAB_00101150;
  uStack_30 = 0x101140;
  FUN_00101040(lVar2,0x12345678);
LAB_00101150:
  return iVar1;
}`

var moved = strings.NewReplacer(
	"  int iVar1;\n  long lVar2;", "  long lVar1;\n  int iVar2;", "iVar1", "iVar2", "lVar2", "lVar1", "local_28", "local_38", "uStack_30", "uStack_40",
	"FUN_00101100", "FUN_00101200", "FUN_00101000", "FUN_00101040", "FUN_00101040", "FUN_00101080", "DAT_00104010", "DAT_00105010",
	"LAB_00101150", "LAB_00101250", "0x101140", "0x101240").Replace(older)

var spans = Places{Old: Span{0x101100, 0x101160}, New: Span{0x101200, 0x101260}}

func TestOnlyTheRealChangeIsLeft(t *testing.T) {
	for _, edit := range []struct{ from, to, alignedFrom, alignedTo string }{
		{},
		{"0x12345678", "0x12345679", "0x12345678", "0x12345679"},
		{`"DAT_00104000"`, `"DAT_00105010"`, `"DAT_00104000"`, `"DAT_00105010"`},
		{"iVar2 == 0", "iVar2 < 0", "iVar1 == 0", "iVar1 < 0"},
		{"return iVar2", "return lVar1", "return iVar1", "return lVar2"},
		{"FUN_00101080(", "FUN_00101040(", "FUN_00101040(", "FUN_00101000("},
	} {
		after, want := strings.Replace(moved, edit.from, edit.to, 1), strings.Replace(older, edit.alignedFrom, edit.alignedTo, 1)
		if got := Align(older, after, spans).Code(after); got != want {
			t.Errorf("with %s for %s:\n%s", edit.to, edit.from, got)
		}
	}
}

func TestWhatIsKnownOfAddressesOutweighsTheirPlace(t *testing.T) {
	places := spans
	places.Differ = func(older, _ uint64) bool { return older == 0x101040 || older == 0x104010 }
	places.Counterpart = func(address uint64) (uint64, bool) { return 0x100ff0, address == 0x101080 }
	after := strings.Replace(moved, "DAT_00105010", "DAT_00104010", 1)
	want := strings.NewReplacer("FUN_00101040", "FUN_00100ff0", "DAT_00104010", "DAT_00104010_new").Replace(older)
	if got := Align(older, after, places).Code(after); got != want {
		t.Error(got)
	}
}
