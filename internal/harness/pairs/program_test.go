package pairs

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// The kinds of edit.
const (
	constantEdit = iota
	comparisonEdit
	calleeEdit
	stringEdit
	offsetEdit
	editKinds
)

var editNames = [editKinds]string{"constant", "comparison", "callee", "string", "offset"}

// statement is a line of C with a place for one choice. An edit takes the other choice.
type statement struct {
	kind    int
	format  string
	choices [2]string
}

// program is a list of functions, each in a file of its own so that an edit recompiles little.
type program [][]statement

const (
	fields  = 8
	globals = 6
)

// generate makes functions from few patterns, so that many look alike, as in real code.
func generate(random *rand.Rand, functions int) program {
	p := make(program, functions)
	number := func() int { return []int{2 + random.IntN(30), 300 + random.IntN(3000)}[random.IntN(2)] }
	two := func(format string, n int) [2]string {
		first := random.IntN(n)
		return [2]string{fmt.Sprintf(format, first), fmt.Sprintf(format, (first+1+random.IntN(n-1))%n)}
	}
	for f := range p {
		for range 1 + random.IntN(5) {
			n, field := number(), random.IntN(fields)
			numbers := [2]string{fmt.Sprint(n), fmt.Sprint(n + 2)}
			text := fmt.Sprintf("message %d", number())
			patterns := []statement{
				{constantEdit, "x = mix(x ^ %s);", numbers},
				{constantEdit, "r->weight *= %s.25;", numbers},
				{constantEdit, "{ static const short table[] = {7, 1, 900, 3, 14, %s, 2, 11}; x = mix(table[x & 7]); }", numbers},
				{constantEdit, "switch (x) { case 0: x = mix(5); break; case 1: x = say(0); break; case 2: r->f1 = x; break; case 3: x = mix(r->f2); break; " +
					"case 4: r->f3 = 9; break; case 8: x = mix(x + 40); break; case %s: x = mix(mix(1)); } x = mix(x);", [2]string{"5", "6"}},
				{comparisonEdit, fmt.Sprintf("if (x %%s r->f%d) x = mix(x);", field), [2]string{"<", "<="}},
				{comparisonEdit, fmt.Sprintf("if (r->f%d %%s %d) x = mix(x + 1);", field, n), [2]string{"==", "!="}},
				{calleeEdit, "x = f%s(r, x);", two("%d", functions)},
				{calleeEdit, "x = f%s(r, x + 1);", two("%d", functions)},
				{stringEdit, `x += say("%s");`, [2]string{text, text[:len(text)-1] + "!"}},
				{stringEdit, `{ static const char *const names[] = {"north", "east", "%s", "west"}; x += say(names[x & 3]); }`, [2]string{text, text + " again"}},
				{offsetEdit, "x = mix(x + r->%s);", two("f%d", fields)},
				{offsetEdit, fmt.Sprintf("x = mix(x + g%d.%%s);", random.IntN(globals)), two("f%d", fields)},
			}
			p[f] = append(p[f], patterns[random.IntN(len(patterns))])
		}
	}
	return p
}

const header = `struct record { int f0, f1, f2, f3, f4, f5, f6, f7; double weight; };
#define OWN __attribute__((visibility("hidden")))
OWN int mix(int), say(const char *);
OWN extern struct record g0, g1, g2, g3, g4, g5;
`

// source writes one function, with the statement of an index edited, or none for -1.
func (p program) source(f, edited int) string {
	text := header
	for other := range p {
		text += fmt.Sprintf("OWN int f%d(struct record *, int);\n", other)
	}
	text += fmt.Sprintf("int f%d(struct record *r, int x) {\n", f)
	for i, s := range p[f] {
		choice := s.choices[0]
		if i == edited {
			choice = s.choices[1]
		}
		text += "  " + fmt.Sprintf(s.format, choice) + "\n"
	}
	return text + "  return x;\n}\n"
}

// support returns the other files: the helpers, each global with a function that sets it up, and a start that reaches everything.
func (p program) support() []string {
	var names []string
	for f := range p {
		names = append(names, fmt.Sprint("f", f))
	}
	files := []string{header + "int mix(int x) { return x * 31 + 7; }\n", header + "int say(const char *s) { return s ? *s : 0; }\n"}
	start := header + "OWN int " + strings.Join(names, "(struct record *, int), ") + "(struct record *, int);\n" +
		"int (*volatile all[])(struct record *, int) = {" + strings.Join(names, ", ") + "};\nint _fltused;\nint start(int x) {\n"
	for g := range globals {
		file := header + fmt.Sprintf("struct record g%d;\nOWN void reset%[1]d(void) {\n", g)
		for field := range fields {
			file += fmt.Sprintf("  g%d.f%d = mix(%d);\n", g, field, 10*g+field)
		}
		files, start = append(files, file+"}\n"), start+fmt.Sprintf("  OWN void reset%d(void); reset%[1]d();\n", g)
	}
	return slices.Concat(files, []string{start + "  return all[x](&g0, x);\n}\n"})
}
