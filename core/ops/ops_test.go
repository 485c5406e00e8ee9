package ops

import (
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
)

func TestEveryRowIsComplete(t *testing.T) {
	taken := map[string]bool{}
	for _, op := range All() {
		example, err := canon.Parse([]byte(op.Example))
		if err == nil {
			_, err = op.Normalize(example)
		}
		if err != nil || op.Summary == "" || op.Use == "" || op.Composed() != (op.Revision > 0) {
			t.Errorf("%s is incomplete: %v", op.Name, err)
		}
		if op.Group != MainGroup && op.Mutates != (op.Group == EditGroup) {
			t.Errorf("%s must be an edit in both its traits and its group, or in neither", op.Name)
		}
		if !op.Composed() && !op.Mutates && (op.Expect == "" || op.Sweep == nil && op.Name != ListProcedures) { // every sweep starts from that list
			t.Errorf("%s is a provider's read, so it needs Expect and Sweep", op.Name)
		}
		for _, question := range op.Sweep {
			if _, err := op.Normalize(op.Ask(question, exampleEntry)); err != nil {
				t.Errorf("%s has the invalid question %+v: %v", op.Name, question, err)
			}
		}
		for _, param := range op.Params {
			if param.Help == "" || param.Default != "" && param.refuse(canon.Value(param.Default)) != "" {
				t.Errorf("%s of %s lacks help, or refuses its own default", param.Name, op.Name)
			}
		}
		for _, command := range op.CommandNames() {
			if taken[command] {
				t.Errorf("two rows have the command %s", command)
			}
			taken[command] = true
		}
	}
}

func TestNormalizeFillsDefaultsAndNothingElse(t *testing.T) {
	for _, c := range [][3]string{
		{ListProcedures, `null`, `{}`},
		{ReadBytes, `{"address":"0X10"}`, `{"address":"0X10","length":256}`},
		{SearchStrings, `{"pattern":"(?<=a)++("}`, `{"case_sensitive":false,"mode":"literal","pattern":"(?<=a)++("}`},
		{SearchStrings, `{"mode":"regex","pattern":"(?<=a)b++"}`, `{"case_sensitive":false,"mode":"regex","pattern":"(?<=a)b++"}`},
		{AnnotateFunction, `{"comment":"","procedure":"f"}`, `{"comment":"","procedure":"f"}`},
	} {
		op, _ := Find(c[0])
		if got, err := op.Normalize(canon.Value(c[1])); err != nil || got.String() != c[2] {
			t.Errorf("%s %s gives %s, %v", c[0], c[1], got, err)
		}
	}
}

func TestLooseArgumentsNormalizeAsCleanOnes(t *testing.T) {
	for _, op := range All() {
		clean := canon.MustMarshal(canon.Value(op.Example))
		want, _ := op.Normalize(clean)
		for _, param := range op.Params {
			loose := canon.Null
			switch given := want.Get(param.Name); {
			case given.IsString() && clean.Get(param.Name) != nil:
				continue
			case given != nil && !given.IsString():
				loose = canon.Quote(" " + given.String())
			}
			if got, err := op.Normalize(clean.With(param.Name, loose)); !got.Equal(want) {
				t.Errorf("%s with %s=%s gives %s, %v; want %s", op.Name, param.Name, loose, got, err, want)
			}
		}
	}
}

func TestTextThatLooksLikeJSONStaysText(t *testing.T) {
	op, _ := Find(AnnotateFunction)
	for _, text := range []string{`8`, `false`, `null`, `["a"]`, `{"a":1}`, `"a"`} {
		given := canon.Join(canon.Object{"procedure": canon.Quote(text), "comment": canon.Quote(text)})
		if got, err := op.Normalize(given); !got.Equal(given) {
			t.Errorf("%s gives %s, %v", given, got, err)
		}
	}
}

func TestWrongArgumentIsNamedWithWhatItTakes(t *testing.T) {
	for _, c := range [][4]string{
		{ReadBytes, `[]`, "invalid_type", "must be a JSON object"},
		{ReadBytes, `{}`, "missing_argument", "address is missing"},
		{ReadBytes, `{"address":"0x1","size":1}`, "unknown_argument", "it takes address, length, document"},
		{ReadBytes, `{"address":"main"}`, "invalid_format", "address takes a hex address"},
		{ReadBytes, `{"address":"ram:1000"}`, "invalid_format", "address takes a hex address"},
		{ReadBytes, `{"address":"0x1","length":0}`, "out_of_range", "length takes a whole number from 1"},
		{ReadBytes, `{"address":"0x1","length":1.5}`, "invalid_type", "length takes a whole number"},
		{ReadBytes, `{"address":"0x1","length":"0"}`, "out_of_range", "length takes a whole number from 1"},
		{ReadBytes, `{"address":"0x1","length":"true"}`, "invalid_type", "length takes a whole number"},
		{ReadBytes, `{"address":null}`, "missing_argument", "address is missing"},
		{ReadBytes, `{"address":"0x1","size":null}`, "unknown_argument", "it takes address, length, document"},
		{BatchDecompile, `{"addresses":"main"}`, "invalid_type", "takes a list of texts"},
		{SearchStrings, `{"mode":"glob","pattern":"a"}`, "invalid_value", "mode takes literal or regex"},
		{SearchStrings, `{"mode":"regex","pattern":"(a"}`, "invalid_format", "missing closing )"},
		{SearchStrings, `{"pattern":"` + strings.Repeat("a", MaxTextBytes+1) + `"}`, "out_of_range", "65536 bytes"},
		{SearchBytes, `{"pattern":"?? ??"}`, "invalid_format", "no bit is constrained"},
		{SearchBytes, `{"pattern":"c0 3"}`, "invalid_format", "not a pair"},
		{ListNames, `{"address":"0x1","name":"a"}`, "invalid_value", "at most one"},
		{InspectDataType, `{}`, "invalid_value", "exactly one"},
		{AnnotateFunction, `{"procedure":"f"}`, "missing_argument", "at least one"},
		{SetAddressName, `{"address":"0x1","name":"a\u0000"}`, "invalid_value", "without NUL"},
		{SetAddressesNames, `{"names":{}}`, "invalid_type", "not empty"},
	} {
		op, _ := Find(c[0])
		_, err := op.Normalize(canon.Value(c[1]))
		if !fault.Is(err, fault.InvalidRequest) || !strings.Contains(err.Error(), c[3]) || len(err.Error()) > 300 ||
			fault.From(err).Details.Get("issues").Elements()[0].Get("reason").Text() != c[2] {
			t.Errorf("%s %.60s: %v; want %s and %q", c[0], c[1], err, c[2], c[3])
		}
	}
}
