package generate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rea-conform/rea/internal/harness/truth"
)

// The encodings, as truth.Text spells them.
const (
	ascii   = "ASCII"
	utf8    = "UTF-8"
	wide16  = "UTF-16"
	wide32  = "UTF-32"
	preface = "error: "
)

var (
	foreign = []string{"Lizenz ungültig", "ошибка лицензии", "clé non valide", "ライセンスが無効"}
	// Each ends as no other text does, so that no linker makes it a tail.
	shortTexts = [][]string{{"~", "^", "|"}, {"r+", "w#", "a&"}, {"%d;", "ok!", "-v="}}
)

// text makes a text that is in no other, thanks to its number.
func (p *program) text(encoding, start string) *truth.Text {
	return p.keep(&truth.Text{Encoding: encoding, Value: fmt.Sprintf("%s %d of the %s", start, 1000+p.next(), pick(p.Rand, words))})
}

func (p *program) keep(t *truth.Text) *truth.Text {
	p.texts = append(p.texts, t)
	return t
}

func (p *program) phrase() string { return "cannot " + pick(p.Rand, words) + " item" }

func literal(t *truth.Text) string {
	return map[string]string{wide16: "u", wide32: "U"}[t.Encoding] + `"` + t.Value + `"`
}

func used(t *truth.Text, by *function, way truth.Way) {
	if !slices.ContainsFunc(t.Uses, func(use truth.Use) bool { return use.By == by.Name }) {
		t.Uses = append(t.Uses, truth.Use{By: by.Name, Way: way})
	}
}

// consume returns a statement that stores a text, or passes it to an import.
func (p *program) consume(f *function, t *truth.Text, expression string, way truth.Way) string {
	if t.Encoding == wide16 || t.Encoding == wide32 || p.IntN(3) == 0 {
		return "shown = " + expression + ";"
	}
	return fmt.Sprintf("sink = %s(%s);", p.callee(f, pick(p.Rand, textImports), way), expression)
}

func (p *program) use(f *function, t *truth.Text) {
	p.place(f, func(way truth.Way) string {
		used(t, f, way)
		return p.consume(f, t, literal(t), way)
	})
}

func (p *program) addTexts() {
	for range 8 {
		t := p.text(ascii, p.phrase())
		for range 1 + p.IntN(2) {
			p.use(p.any(), t)
		}
	}
	for _, encoding := range []string{utf8, utf8, wide16, wide32} {
		p.use(p.any(), p.text(encoding, pick(p.Rand, foreign)))
	}
	p.use(p.any(), p.text(wide16, p.phrase()))
	p.use(p.any(), p.text(wide32, p.phrase()))
	for _, choices := range shortTexts {
		p.use(p.any(), p.keep(&truth.Text{Encoding: ascii, Value: pick(p.Rand, choices)}))
	}
	// A linker may merge a tail that is a literal into its whole. One that is an offset is always merged.
	for _, byOffset := range []bool{false, false, true} {
		whole, users := p.text(ascii, preface+p.phrase()), p.Perm(len(p.ordinary))
		tail := p.keep(&truth.Text{Encoding: ascii, Value: strings.TrimPrefix(whole.Value, preface), Whole: whole.Value})
		p.use(p.ordinary[users[0]], whole)
		if f := p.ordinary[users[1]]; byOffset {
			used(tail, f, truth.ByOffset)
			p.when(f, p.consume(f, tail, fmt.Sprintf("&%s[%d]", literal(whole), len(preface)), truth.Plain))
		} else {
			p.use(f, tail)
		}
	}
}

// addTables adds two tables of texts, and one of names with functions.
func (p *program) addTables() {
	for _, storage := range []string{"static", "PUBLIC_DATA"} {
		f, name := p.any(), fmt.Sprint("messages", len(p.data))
		var rows []string
		var t *truth.Text
		for range 4 {
			t = p.text(ascii, p.phrase())
			used(t, f, truth.ByTable)
			rows = append(rows, literal(t))
		}
		if storage != "static" {
			p.tables = append(p.tables, name)
		}
		p.data = append(p.data, fmt.Sprintf("%s const char *const %s[] KEEP = {\n\t%s\n};", storage, name, strings.Join(rows, ",\n\t")))
		p.when(f, p.consume(f, t, name+"[gate & 3]", truth.Plain))
	}
	f := p.any()
	var rows []string
	for range 2 {
		t := p.text(ascii, "command")
		used(t, f, truth.ByTable)
		rows = append(rows, fmt.Sprintf("{%s, %s}", literal(t), p.callee(f, p.pointedAt().Name, truth.ByPointer)))
	}
	p.data = append(p.data, fmt.Sprintf("static const struct { const char *name; int (*run)(int); } commands[] KEEP = {\n\t%s\n};", strings.Join(rows, ",\n\t")))
	p.when(f, "shown = commands[gate & 1].name; sink = commands[gate & 1].run(x);")
}
