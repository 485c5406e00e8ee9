package generate

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/harness/truth"
)

func TestASeedGivesOneProgram(t *testing.T) {
	source := func(seed int) string { return newProgram(start(seed)).source() }
	if first, again, other := source(1), source(1), source(1+Toolchains); first != again || first == other {
		t.Error("the source must depend on the seed, and on nothing else")
	}
}

func TestSeedsCoverTheMatrix(t *testing.T) {
	seen := map[toolchain]string{}
	for seed := 1; seed <= 200; seed++ {
		p := newProgram(start(seed))
		if n := len(p.functions); n < 20 || n > 40 {
			t.Errorf("%s has %d functions", p.name(), n)
		}
		seen[p.toolchain] += p.name() + "-"
	}
	for _, chain := range toolchains {
		for _, word := range slices.Concat([]string{"O0", "O2", "cxx", "lib", "stripped"}, flags(chain.format != macho, "noplt"), flags(chain.format == elf, "nopie", "hardened")) {
			if !strings.Contains(seen[chain], "-"+word+"-") {
				t.Errorf("200 seeds never give %v with %s", chain, word)
			}
		}
	}
}

// The facts are only as good as the claim that no optimiser adds or removes a call.
func TestCompilersKeepTheCalls(t *testing.T) {
	count, err := strconv.Atoi(cmp.Or(os.Getenv("REA_TRUTH_COUNT"), strconv.Itoa(Toolchains)))
	if err != nil {
		t.Fatal(err)
	}
	for seed := 1; seed <= count; seed++ {
		t.Run(Name(seed), func(t *testing.T) {
			t.Parallel()
			p := newProgram(start(seed))
			mentioned := p.mentions(assembly(t, p))
			for _, f := range p.functions {
				want := slices.Clone(f.Takes)
				for _, call := range f.Calls {
					if call.Way != truth.ByPointer {
						want = append(want, call.To)
					}
				}
				slices.Sort(want)
				if got := slices.Sorted(maps.Keys(mentioned[f.Name])); !slices.Equal(got, want) {
					t.Errorf("the code of %s mentions %v, want %v", f.Name, got, want)
				}
			}
		})
	}
}

func assembly(t *testing.T, p *program) string {
	commands := p.recipe().commands
	compile := commands[slices.IndexFunc(commands, func(words []string) bool { return slices.Contains(words, p.sourceName()) })]
	if _, err := exec.LookPath(compile[0]); err != nil {
		t.Skip(err)
	}
	cmd := exec.CommandContext(t.Context(), compile[0], slices.Concat(compile[1:len(compile)-1], []string{"-", "-S"})...)
	cmd.Dir = t.TempDir()
	if err := os.WriteFile(cmd.Dir+"/"+p.sourceName(), []byte(p.source()), 0o600); err != nil {
		t.Fatal(err)
	}
	text, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// mentions returns, by function, the functions and imports that its instructions name.
func (p *program) mentions(assembly string) map[string]map[string]bool {
	label := regexp.MustCompile(`^([\w.]+):`)
	instruction := regexp.MustCompile(`^\t[a-z]\S*\s+(.*?)(\s(#|//|;)+ .*)?$`)
	operand := regexp.MustCompile(`[a-z]+_\d\d(i?\.cold)?|` + strings.Join(libcImports(), "|"))
	mentioned, current := map[string]map[string]bool{}, ""
	for line := range strings.SplitSeq(strings.ReplaceAll(assembly, "\r", ""), "\n") {
		if found := label.FindStringSubmatch(line); found != nil {
			if parts := symbolParts.FindStringSubmatch(found[1]); parts != nil {
				current = parts[1]
			}
		} else if found := instruction.FindStringSubmatch(line); found != nil {
			if name := operand.FindString(found[1]); name != "" && !strings.HasSuffix(name, ".cold") {
				if mentioned[current] == nil {
					mentioned[current] = map[string]bool{}
				}
				mentioned[current][name] = true
			}
		}
	}
	return mentioned
}
