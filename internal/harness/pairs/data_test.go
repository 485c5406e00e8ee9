package pairs

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestInitialValueOfAVariableShowsInItsReaders(t *testing.T) {
	const source = `#define OWN __attribute__((visibility("hidden")))
OWN int limit = %d, other = 7;
OWN const char *greeting = "%s";
OWN int fits(int x) { return x < limit; }
OWN int greet(int x) { return greeting[x]; }
OWN int calm(int x) { return x * other; }
OWN void set(int x) { limit = x; greeting = 0; other = x; }
int (*volatile more[])() = {fits, greet, calm, (int (*)())set};
int start(int x) { return more[x](x); }
`
	forEachToolchain(t, func(w *workshop) {
		build := func(name string, limit int, greeting string) string {
			return w.build(name, []string{w.object("data", fmt.Sprintf(source, limit, greeting))})
		}
		found, diffs := w.differences(build("old", 4096, "hello"), build("new", 64, "howdy"))
		if slices.Sort(found); !slices.Equal(found, []string{"fits changed", "greet changed"}) || !strings.Contains(diffs, "40 00 00 00") || !strings.Contains(diffs, `"howdy"`) {
			w.Errorf("%q\n%s", found, diffs)
		}
	})
}

// forEachToolchain runs a test in a workshop of each.
func forEachToolchain(t *testing.T, test func(w *workshop)) {
	for seed, tools := range toolchains {
		t.Run(tools.name, func(t *testing.T) {
			if testing.Short() && seed > 0 {
				t.Skip("one toolchain is enough for a short run")
			}
			t.Parallel()
			test(newBareWorkshop(t, tools, seed))
		})
	}
}

func TestAStringInAWritableTableIsShownAsText(t *testing.T) {
	const source = `__attribute__((visibility("hidden"))) const char *names[] = {"north", "%s"};
int start(int x) { return *names[x & 1]; }`
	forEachToolchain(t, func(w *workshop) {
		build := func(name, text string) string {
			return w.build(name, []string{w.object("names", fmt.Sprintf(source, text))})
		}
		_, diffs := w.differences(build("old", "south"), build("new", "west"))
		if !strings.Contains(diffs, `initially "south"`) || !strings.Contains(diffs, `initially "west"`) || strings.Contains(diffs, "bytes(") {
			w.Errorf("the diff is\n%s", diffs)
		}
	})
}

func TestAnElementOfAWritableTableShowsWhereTheTableIsIndexed(t *testing.T) {
	const rates = `OWN int rates[4] = {%s};
OWN int rate(int x) { return rates[x & 3]; }
OWN void adjust(int x) { rates[1] = x; }`
	const steps = `OWN int limit = %d; OWN short steps[8] = {1, 2, 3, 4, 5, 6, 7, 8}; OWN int most = %[1]d;
OWN int step(int x) { return steps[x & 7]; }
OWN int fits(int x) { return x < limit && x > -most; }`
	forEachToolchain(t, func(w *workshop) {
		const own = "#define OWN __attribute__((visibility(\"hidden\")))\n"
		others := []string{
			w.object("letters", own+`OWN char letters[5] = "wxyz"; OWN int letter(long x) { return letters[x - 3]; }`),
			w.object("unused1", own+"OWN int unused1[4] = {11, 12, 13, 14};"),
			w.object("unused2", own+"OWN int unused2[4] = {21, 22, 23, 24};"),
		}
		start := w.object("start", own+"OWN int first = 1, rate(int), step(int), fits(int), letter(long); OWN void adjust(int);\n"+
			"int start(int x) { adjust(x); return letter(fits(step(rate(x)))) + first; }")
		build := func(name string, objects []string) string { return w.build(name, append([]string{start}, objects...)) }
		objects := func(elements string, limit int) []string {
			return append([]string{w.object("rates", own+fmt.Sprintf(rates, elements)), w.object("steps", own+fmt.Sprintf(steps, limit))}, others...)
		}
		same := objects("0, 5, 10, 20", 100)
		older := build("old", same)
		for range setting(w.T, "REA_DIFF_EDITS", 4) {
			if found, diffs := w.differences(older, build("new", w.shuffled(same))); found != nil {
				w.Errorf("a relink gives %q\n%s", found, diffs)
			}
		}
		for _, edit := range []struct {
			elements    string
			limit       int
			want, shows string
		}{{"0, 5, 10, 90", 100, "rate changed", "5a 00 00 00"}, {"0, 5, 10, 20", 99, "fits changed", "63 00 00 00"}} {
			found, diffs := w.differences(older, build("new", objects(edit.elements, edit.limit)))
			if !slices.Equal(found, []string{edit.want}) || !strings.Contains(diffs, edit.shows) {
				w.Errorf("%+v gives %q\n%s", edit, found, diffs)
			}
		}
	})
}
