package canon

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gowebpki/jcs"
)

func randomText(r *rand.Rand) string {
	alphabet := []rune("ab !\"\\/<&\x00\x08\x0b\n\x1f\x7f\u0080é\u2028\ufb33\uffff😀")
	text := make([]rune, r.IntN(4))
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func randomJSON(r *rand.Rand, depth int) any {
	switch kind := r.IntN(7); {
	case kind < 2 && depth > 0:
		object := map[string]any{}
		for range r.IntN(6) {
			object[randomText(r)] = randomJSON(r, depth-1)
		}
		return object
	case kind == 2 && depth > 0:
		array := []any{}
		for range r.IntN(4) {
			array = append(array, randomJSON(r, depth-1))
		}
		return array
	case kind == 3:
		return r.Int64() >> r.IntN(64)
	case kind == 4:
		return r.NormFloat64() * math.Pow(10, float64(r.IntN(60)-30))
	case kind == 5:
		return []any{nil, true, false, json.Number("-0"), json.Number("1.0"), json.Number("1E2")}[r.IntN(6)]
	}
	return randomText(r)
}

// rebuild takes a value apart and puts it together again.
func rebuild(v Value) Node {
	switch {
	case v.IsObject():
		object := Object{}
		for name, member := range v.Members() {
			object[name] = rebuild(member)
		}
		return object
	case v.IsArray():
		var array Array[Node]
		for _, element := range v.Elements() {
			array = append(array, rebuild(element))
		}
		return array
	case v.IsString():
		return Quote(v.Text())
	}
	return v
}

func TestAgreesWithJCS(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		text, err := json.Marshal([]any{randomJSON(r, 3)})
		if err != nil {
			t.Fatal(err)
		}
		want, err := jcs.Transform(text)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Parse(text)
		if err != nil || !got.Equal(want) || !Join(rebuild(got)).Equal(want) {
			t.Fatalf("%s\nparsed  %s, %v\nrebuilt %s\nwant    %s", text, got, err, Join(rebuild(got)), want)
		}
		var indented bytes.Buffer
		if err := json.Indent(&indented, want, "", "  "); err != nil || !bytes.Equal(got.Indent(), indented.Bytes()) {
			t.Fatalf("indented as %s", got.Indent())
		}
	}
}

func FuzzCanonicalCheck(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5,"\u001f\n"],"b":null}`, `{"b":1,"a":2}`, `{"a":1,"a":1}`, `"\u000a"`, `"\/"`, `01`, `1e21`, `[1,]`, `{"😀":1,"דּ":2}`, `"\ud800"`, "\"\xff\""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		reference := jsontext.Value(bytes.Clone(text))
		want := reference.Canonicalize() == nil && bytes.Equal(reference, text)
		if got := isCanonical(text); got != want && len(text) < 2*MaxDepth {
			t.Fatalf("isCanonical(%q) = %v", text, got)
		}
		if v, err := Parse(text); err == nil && !Join(rebuild(v)).Equal(v) {
			t.Fatalf("%q does not survive being taken apart", v)
		}
	})
}

func TestParseNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		``:                     "empty",
		`{"a":[1`:              "cut short",
		"{\"a\":1,\n \"a\":2}": "line 2, column 2: duplicate",
		"[\"\xff\"]":           "invalid UTF-8",
		`["\ud800x12345"]`:     "surrogate",
		`{"a":[-1e400]}`:       "-1e400 is too large",
		`{} {}`:                "line 1, column 4",
		strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1): "nested more than",
		strings.Repeat("[", 1<<20):                                        "depth",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.20q): %v, want %q", text, err, want)
		}
	}
}

func TestSplitIsExact(t *testing.T) {
	type inner struct {
		N int `json:"n"`
	}
	for text, want := range map[string]string{
		`{"a":"x","b":{"n":1}}`:       "",
		`{"a":"x"}`:                   `lacks the member "b"`,
		`{"a":"x","b":{"n":1},"c":0}`: `unknown member "c"`,
		`{"a":null,"b":{"n":1}}`:      "a: must be a string",
		`{"a":"x","b":{}}`:            "b: has a missing",
		`{"a":"x","b":{"m":1,"n":1}}`: "b: has a missing",
		`[]`:                          "must be an object",
	} {
		err := Value(text).Split(Member("a", new(string)), Member("b", new(inner)))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}
