package render

import (
	"bytes"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/goccy/go-yaml"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/internal/interfaces/view"
	"github.com/rea-conform/rea/internal/plumbing/display"
)

const hostile = "\x1b[2J\u009b\r\x00\x7f\u202e\u2028\U000e0041 <b>&amp; \"q\" \\n # - : größe"

func expectInert(t *testing.T, what string, output []byte) {
	t.Helper()
	if i := bytes.IndexFunc(output, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }); i >= 0 {
		t.Errorf("%s holds %q", what, output[i:min(i+8, len(output))])
	}
}

func TestDataFormatsAreInertAndKeepTheValue(t *testing.T) {
	want := map[string]any{
		hostile: []any{hostile, "0x10", "no", "", "\n a\n", nil, true, []any{}, []any{[]any{"a", "b"}, map[string]any{"k": map[string]any{"x": "y", "z": map[string]any{}}}}},
		"on":    "1e3",
	}
	value := canon.MustMarshal(want)
	for name, output := range map[string][]byte{"json": JSON(value), "jsonl": JSONLine(value)} {
		expectInert(t, name, output)
		if back, err := canon.Parse(output); err != nil || !back.Equal(value) {
			t.Errorf("%s reads back as %s, %v", name, back, err)
		}
	}
	expectInert(t, "yaml", YAML(value))
	var back any
	if err := yaml.Unmarshal(YAML(value), &back); err != nil || !reflect.DeepEqual(back, any(want)) {
		t.Errorf("%s\nreads back as %q, %v", YAML(value), back, err)
	}
}

func TestEscapeKeepsOrdinaryText(t *testing.T) {
	if got := display.Escape("größe \\ \"a\"\n\xff\ufffd"); got != `größe \ "a"\n\xff`+"\ufffd" {
		t.Error(got)
	}
}

func TestColourAddsNothingButColour(t *testing.T) {
	code := "\n/* a\n b */\nint f(void)\n{\n  return g(\"" + hostile + "\", 0x1fU, '\\'');\n}\n\n"
	record := &evidence.Record{Operation: ops.ProcedurePseudoCode, Answer: evidence.Answer{Result: canon.Quote(code)}}
	var coloured, bare bytes.Buffer
	NewPage(&coloured, true).Answer(view.Shape{}.Page(record))
	NewPage(&bare, false).Answer(view.Shape{}.Page(record))
	expectInert(t, "the page", bare.Bytes())
	if stripped := regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(coloured.String(), ""); stripped != bare.String() || !strings.Contains(coloured.String(), "\x1b[35mreturn\x1b[0m") {
		t.Errorf("%q\n%q", coloured.String(), bare.String())
	}
}

func TestGraphsKeepNamesAsTextAndEndOnCycles(t *testing.T) {
	record := &evidence.Record{Operation: ops.GetCallGraph, Parameters: canon.Value(`{"direction":"backward"}`), Answer: evidence.Answer{
		Result: canon.Value(`{"graph":{"0":[{"address":"0x1","calls":["0x2"]}],"1":[{"address":"0x2","calls":["0x1","0x2"]}]}}`),
	}}
	page := view.Shape{}.Page(record)
	page.Names = view.Names{"0x1": `a"];\&` + hostile}
	var dot, tree bytes.Buffer
	if err := DOT(&dot, page); err != nil || !strings.Contains(dot.String(), `[label="a\"];\\&amp;\\x1b`) || strings.Count(dot.String(), `"0x2" -> `) != 2 {
		t.Errorf("%s, %v", &dot, err)
	}
	NewPage(&tree, false).Answer(page)
	if expectInert(t, "the graphs", append(dot.Bytes(), tree.Bytes()...)); strings.Count(tree.String(), "drawn elsewhere") != 2 {
		t.Error(tree.String())
	}
}
