package pairs

import (
	"debug/elf"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/internal/testenv"
)

// hosted links with the C library and its start-up code, as most programs are.
var hosted = toolchain{"hosted", "gcc -fPIE", "gcc -pie"}

const shop = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define OWN __attribute__((noipa)) static
struct item { char name[16]; int qty, cents; };
static int rates[4] = {0, 5, 10, 20};
static int count;
OWN int discount(int qty) { int t = qty / 10; if (t > 4) t = 4; return rates[t]; }
OWN void usage(void) { fputs("usage: shop NAME QTY\n", stderr); exit(2); }
OWN void check(const char *n) { if (strlen(n) > 15) { puts("name too long"); exit(1); } }
OWN void fill(struct item *it, const char *n, int q) { strcpy(it->name, n); it->qty = q; it->cents = 250; count++; }
OWN void receipt(struct item *it) { printf("total for %s: %d\n", it->name, it->cents - discount(it->qty)); }
OWN int total(void) { int sum = 0; for (volatile int *r = rates; r != rates + 4; r++) sum += *r; return sum; }
int main(int c, char **v) { struct item it; if (c < 3) usage(); fill(&it, v[1], atoi(v[2])); receipt(&it); return count != total(); }
`

// shopBuild builds the shop with some replacements in its source.
func (w *workshop) shopBuild(name string, replacements ...string) string {
	source := "#pragma GCC optimize(\"O1\")\n" + strings.NewReplacer(replacements...).Replace(shop)
	return w.build(name, []string{w.object(name, source)})
}

// The end of the initialised data, which the start-up code takes the address of, falls on whatever comes next.
func TestTheEndOfTheDataIsNotTheVariableAfterIt(t *testing.T) {
	for _, tools := range []toolchain{hosted, {"fixed", "gcc -fno-pic", "gcc -no-pie"}} {
		w := newBareWorkshop(t, tools, 0)
		older := w.shopBuild("old")
		for _, size := range []string{"16", "32", "48"} {
			padding := w.object("padding", "char padding["+size+"] = {1};")
			if found, diffs := w.differences(older, w.build("new", []string{padding, "old.o"})); found != nil {
				t.Errorf("%s, with %s more bytes of data: %q\n%s", tools.name, size, found, diffs)
			}
		}
	}
}

func TestAnotherVariableOfALibraryIsNoOtherCallee(t *testing.T) {
	w := newBareWorkshop(t, hosted, 0)
	c := compare(t, w.shopBuild("old"), w.shopBuild("new", "stderr", "stdout"), false)
	if c.Summary.Changed != 1 || !slices.Equal(c.Functions[0].Changes, []match.Change{match.DataChange}) {
		t.Errorf("%d changed, the first in %v", c.Summary.Changed, c.Functions[0].Changes)
	}
}

func TestChangedFunctionsAndTheirDataAreLocated(t *testing.T) {
	for name, c := range map[string]struct {
		replacements []string
		lost         string
	}{
		"a fix": {replacements: []string{"{ strcpy(", "{ check(n); strcpy(", "4) t = 4", "3) t = 3", "sum = 0", "sum = 1", "10, 20", "10, 90"}},
		"another table at the same instruction": {lost: "rates", replacements: []string{
			"4) t = 4", "3) t = 3", "sum = 0", "sum = 1", "static int rates[4] = {0, 5, 10, 20};",
			"static int others[16] = {1, 2, 3}; int rates[4] = {0, 5, 10, 20};\n#define rates others",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newBareWorkshop(t, hosted, 0)
			older, newer := w.shopBuild("old"), w.shopBuild("new", c.replacements...)
			s, handles := open(t, older, newer)
			comparison, err := s.Match(t.Context(), handles[0], handles[1])
			testenv.Must(t, err)
			olds, news := places(t, older+".sym", elf.STT_FUNC, elf.STT_OBJECT), places(t, newer+".sym", elf.STT_FUNC, elf.STT_OBJECT)
			for _, name := range []string{"fill", "discount", "rates", "count"} {
				if at := comparison.Locator().Locate(olds[name].Offset); at.Known != (name != c.lost) || at.Known && at.New != news[name].Offset {
					t.Errorf("%s is at %s, and was located at %#x", name, news[name], at.New)
				}
			}
		})
	}
}

func TestSymbolsShowThatATableWasReordered(t *testing.T) {
	w := newBareWorkshop(t, hosted, 0)
	c := compare(t, w.shopBuild("old")+".sym", w.shopBuild("new", "10, 20", "20, 10")+".sym", true)
	if f := c.Functions[0]; c.Summary.Changed != 2 || f.Old.Name != "discount" || !strings.Contains(f.Diff, "+ 0x8 is initially bytes(14 00 00 00)") {
		t.Errorf("%d changed, first %s:\n%s", c.Summary.Changed, f.Old.Name, f.Diff)
	}
}

func TestAnEditedTableLeavesTheInstructionsThatIndexItInPlace(t *testing.T) {
	w := newBareWorkshop(t, hosted, 0)
	older, newer := w.shopBuild("old"), w.shopBuild("new", "10, 20", "10, 90")
	s, handles := open(t, older, newer)
	comparison, err := s.Match(t.Context(), handles[0], handles[1])
	testenv.Must(t, err)
	inside := places(t, older+".sym", elf.STT_FUNC)["discount"].Offset + 5
	if at := comparison.Locator().Locate(inside); at.Function.Status != match.Changed || at.Rewritten || at.New != inside {
		t.Errorf("%#x in a function that is %s was located at %+v", inside, at.Function.Status, at)
	}
}
