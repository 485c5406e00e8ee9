package result

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rea-conform/rea/internal/testenv"
)

func roundTrip[T any](t *testing.T, text jsontext.Value) {
	t.Helper()
	var value T
	if err := json.Unmarshal(text, &value, json.RejectUnknownMembers(true)); err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	got, want := jsontext.Value(encoded), text.Clone()
	if got.Canonicalize() != nil || want.Canonicalize() != nil || !bytes.Equal(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestUnavailableFacetsHaveOnlyTheirOwnMembers(t *testing.T) {
	roundTrip[NativeAPI](t, []byte(`{"available":false,"reason":"r","residual_unknowns":[]}`))
	roundTrip[ValueFlow](t, []byte(`{"available":false,"reason":"r","limitations":[]}`))
}

func TestBulkShapesMarshalInCanonicalOrder(t *testing.T) {
	edge := Edge{SourceProcedure: &Identity{Body: Body{Ranges: []Range{{}}}}}
	encoded, err := json.Marshal([]any{edge, Row{}, ProcedureRow{}, StringRow{}, NameRow{}})
	canonical := jsontext.Value(bytes.Clone(encoded))
	if err != nil || canonical.Canonicalize() != nil || !bytes.Equal(encoded, canonical) {
		t.Errorf("%s, %v", encoded, err)
	}
}

func TestCapturedResultsRoundTrip(t *testing.T) {
	dir := testenv.Shared(t, "capture")
	for name, check := range map[string]func(*testing.T, jsontext.Value){
		"06-function-percent-change":                   roundTrip[Wrapped[Dossier]],
		"07-decompile-total":                           roundTrip[Wrapped[*string]],
		"08-address-to-file-offset":                    roundTrip[FileOffset],
		"10-mcp-05-list-procedures":                    roundTrip[[]ProcedureRow],
		"10-mcp-06-procedure-assembly-grade":           roundTrip[Wrapped[string]],
		"10-mcp-07-xrefs-grade":                        roundTrip[[]string],
		"10-mcp-08-list-strings":                       roundTrip[[]StringRow],
		"10-mcp-09-analyze-function-percent-change-O1": roundTrip[Wrapped[Dossier]],
		"10-mcp-10-analyze-function-grade-O1":          roundTrip[Wrapped[Dossier]],
	} {
		t.Run(name, func(t *testing.T) {
			file := testenv.ReadJSON(t, filepath.Join(dir, name+".json"))
			if overMCP := file.Get("response", "result", "structuredContent"); overMCP != nil {
				file = overMCP
			}
			check(t, jsontext.Value(file.Get("raw_result")))
		})
	}
}
