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
`
	for seed, tools := range toolchains {
		t.Run(tools.name, func(t *testing.T) {
			if testing.Short() && seed > 0 {
				t.Skip("one toolchain is enough for a short run")
			}
			t.Parallel()
			w := newWorkshop(t, tools, seed)
			build := func(name string, limit int, greeting string) string {
				return w.build(name, append(slices.Clone(w.objects), w.object("data", fmt.Sprintf(source, limit, greeting))))
			}
			found, diffs := w.differences(build("old", 4096, "hello"), build("new", 64, "howdy"))
			if slices.Sort(found); !slices.Equal(found, []string{"fits changed", "greet changed"}) || !strings.Contains(diffs, "40 00 00 00") || !strings.Contains(diffs, `"howdy"`) {
				t.Errorf("%q\n%s", found, diffs)
			}
		})
	}
}
