package carry

import (
	"testing"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestADeclarationConflictsByItsMeaningAndNotItsLayout(t *testing.T) {
	declaring := func(text string) *annotations.Set {
		declarations, err := annotations.ParseDeclarations(text)
		testenv.Must(t, err)
		return new(annotations.Set).Declare(declarations...)
	}
	var receipt Receipt
	lacking := receipt.declarations(
		declaring("struct same { int a; }; struct other { int a; }; struct absent { int a; };"),
		declaring("struct same {\n  int a; // a remark\n};\nstruct other { long a; };"))
	if receipt.Carried != 2 || len(receipt.Unplaced) != 1 || receipt.Unplaced[0].Key != "struct other" || len(lacking) != 1 || lacking[0].Name != "struct absent" {
		t.Errorf("got %+v, and %d declarations to add", receipt, len(lacking))
	}
}
