package generate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/rea-conform/rea/internal/harness/truth"
)

// program is a source text in the making, with its facts. Every call and use hangs
// on a volatile variable, and no function can be inlined, so no optimiser changes a fact.
type program struct {
	*rand.Rand
	variant
	functions []*function
	ordinary  []*function // those that take any statement
	callable  []*function // those that any statement may call
	cold      *function
	fatal     *function
	texts     []*truth.Text
	data      []string // definitions
	tables    []string // the names of those that other files can see
	serial    int
}

type function struct {
	truth.Function
	attribute string
	public    bool
	body      []string
	end       string // the last statement
}

// The imports are ones that no start-up code calls, so that all their callers are known.
var (
	numberImports = []string{"putchar", "toupper", "tolower", "isalpha", throwingImport}
	textImports   = []string{"puts", "system", "atoi", "remove"}
	// handlerRuntime is what a compiler calls around a handler.
	handlerRuntime = []string{"__cxa_begin_catch", "__cxa_end_catch", "_Unwind_Resume", "__clang_call_terminate"}
	words          = strings.Fields("audit batch check drain fetch grant index merge parse queue renew scale spool store tally verify")
)

const (
	fatalImport = "_exit"
	// A compiler drops the handler of a call that cannot throw, and gcc knows that of most of the C library.
	throwingImport = "raise"
)

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func newProgram(r *rand.Rand, v variant) *program {
	p := &program{Rand: r, variant: v}
	root := p.declare()
	if root.public = true; !v.library {
		root.Name, root.Entry, root.MayCall = "main", true, []string{"__main"}
	}
	p.ordinary = []*function{root}
	p.cold, p.fatal = p.declare(), p.declare()
	p.cold.attribute = "__attribute__((cold)) "
	p.fatal.attribute, p.fatal.end = "__attribute__((noreturn)) ", p.call(p.fatal, fatalImport, truth.NeverReturn)+";"

	// Each function is first reached from an earlier one, so none is dead code.
	var reach []func()
	for range 16 + p.IntN(12) {
		f, from := p.declare(), pick(r, p.ordinary)
		p.ordinary, p.callable = append(p.ordinary, f), append(p.callable, f)
		reach = append(reach, func() { p.addCall(from, f.Name) })
	}
	for i := range 3 {
		f, to := p.declare(), pick(r, p.callable).Name
		// In a PE file, nothing tells a function that only jumps through an import's slot from a stub.
		if i == 0 && (v.format != pe || !v.noStubs) {
			to = pick(r, numberImports)
		}
		f.body, f.end = nil, "return "+p.callee(f, to, truth.OnlyJump)+"(x);"
		p.callable = append(p.callable, f)
		reach = append(reach, func() { p.addCall(p.any(), f.Name) })
	}
	for _, add := range reach {
		add()
	}
	for range 12 {
		p.addCall(p.any(), pick(r, numberImports))
	}
	p.addRareCalls()
	p.addTexts()
	p.addTables()
	return p
}

func (p *program) declare() *function {
	f := &function{public: p.IntN(2) == 0, body: []string{fmt.Sprintf("sink = %d;", p.next())}, end: "return sink;"}
	f.Name = fmt.Sprintf("%s_%02d", pick(p.Rand, words), len(p.functions))
	p.functions = append(p.functions, f)
	return f
}

func (p *program) any() *function { return pick(p.Rand, p.ordinary) }

// next returns a new number, which keeps statements from being merged.
func (p *program) next() int {
	p.serial++
	return 10 + p.serial
}

// callee notes a call, and returns the callee's name.
func (p *program) callee(f *function, to string, way truth.Way) string {
	if !slices.ContainsFunc(f.Calls, func(c truth.Call) bool { return c.To == to }) {
		f.Calls = append(f.Calls, truth.Call{To: to, Way: way})
	}
	return to
}

func (p *program) call(f *function, to string, way truth.Way) string {
	return fmt.Sprintf("%s(x + %d)", p.callee(f, to, way), p.next())
}

func (p *program) when(f *function, statements string) {
	f.body = append(f.body, fmt.Sprintf("if (gate == %d) { %s }", p.next(), statements))
}

// place puts a statement that does not leave the function on a path of some kind.
func (p *program) place(f *function, statement func(truth.Way) string) {
	switch n := p.IntN(10); {
	case n == 0:
		f.body = append(f.body, fmt.Sprintf("while (gate > %d) { %s }", p.next(), statement(truth.InLoop)))
	case n == 1:
		p.addSwitch(f, statement(truth.InSwitch))
	case n == 2:
		p.when(f, p.call(f, p.cold.Name, truth.OnColdPath)+"; "+statement(truth.OnColdPath))
	case n <= 4 && p.cxx:
		f.body = append(f.body, fmt.Sprintf("try { sink = %s; } catch (...) { %s }", p.call(f, throwingImport, truth.Plain), statement(truth.InHandler)))
		f.MayCall = slices.Compact(slices.Sorted(slices.Values(append(f.MayCall, handlerRuntime...))))
	default:
		p.when(f, statement(truth.Plain))
	}
}

func (p *program) addCall(f *function, to string) {
	switch p.IntN(8) {
	case 0:
		f.end = "return " + p.replaceEnd(f, to) + ";"
	case 1:
		p.when(f, "return "+p.call(f, to, truth.TailCall)+";")
	default:
		p.place(f, func(way truth.Way) string { return "sink = " + p.call(f, to, way) + ";" })
	}
}

// replaceEnd makes a function's last statement conditional, and returns the call to take its place.
func (p *program) replaceEnd(f *function, to string) string {
	p.when(f, f.end)
	return p.call(f, to, truth.TailCall)
}

// addSwitch gives each case a callee of its own, or the cases could become a table of values.
func (p *program) addSwitch(f *function, last string) {
	f.body = append(f.body, "switch (gate) {")
	cases := 4 + p.IntN(3)
	for i, n := range p.Perm(len(p.callable))[:cases] {
		f.body = append(f.body, fmt.Sprintf("case %d: sink = %s; break;", i, p.call(f, p.callable[n].Name, truth.InSwitch)))
	}
	f.body = append(f.body, fmt.Sprintf("case %d: %s break;", cases+p.IntN(2), last), "}")
}

// addRareCalls adds the calls that every program should have once.
func (p *program) addRareCalls() {
	f := p.any()
	p.when(f, p.call(f, p.cold.Name, truth.OnColdPath)+"; sink = "+p.call(f, pick(p.Rand, numberImports), truth.OnColdPath)+";")
	for _, to := range []string{p.fatal.Name, p.fatal.Name, fatalImport} {
		f = p.any()
		p.when(f, p.call(f, to, truth.NeverReturn)+";")
	}
	f = pick(p.Rand, p.ordinary[1:])
	p.when(f, "sink = "+p.call(f, f.Name, truth.Plain)+";")

	setter, caller, hooked := p.any(), p.any(), p.pointedAt()
	p.data = append(p.data, "static int (*volatile hook)(int) KEEP;")
	setter.Takes = append(setter.Takes, hooked.Name)
	p.when(setter, "hook = "+hooked.Name+";")
	p.callee(caller, hooked.Name, truth.ByPointer)
	p.when(caller, pick(p.Rand, []string{"sink = hook(x);", "return hook(x);"}))
}

// pointedAt returns a new function that only a pointer leads to.
func (p *program) pointedAt() *function {
	f := p.declare()
	p.when(f, "sink = "+p.call(f, pick(p.Rand, p.callable).Name, truth.Plain)+";")
	return f
}
