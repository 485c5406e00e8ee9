package evidence

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

func sample(operation string) *Record {
	p := profile.New(profile.Provider{ID: "example", Name: "Example", Version: "1"}, struct{}{})
	t := target.Target{Path: "/v1/app", Identity: target.Identity{SHA256: strings.Repeat("ab", 32), Format: target.ELF, Architecture: target.ARM}}
	return Seal(Record{
		Subject: SubjectOf(t), Provider: p.Provider, Profile: &p, Operation: operation, Parameters: canon.Value("{}"), Confidence: Observed,
		Answer: Answer{Result: canon.Value("[1]"), Limitations: []string{"fixed"}},
	})
}

func capturedRecords(t *testing.T) []*Record {
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "capture"), "*.json"))
	var records []*Record
	for _, path := range paths {
		file := testenv.ReadJSON(t, path)
		for _, text := range []canon.Value{file, file.Get("response", "result", "structuredContent")} {
			if text.Get("evidence_id") == nil {
				continue
			}
			r, err := Parse(text)
			if err != nil || !canon.Join(r).Equal(text) || Seal(*r).ID != r.ID {
				t.Fatalf("%s does not recompute: %v", path, err)
			}
			records = append(records, r)
		}
	}
	return records
}

func TestCapturedIDsRecomputeAndSummarizeAsCaptured(t *testing.T) {
	records := capturedRecords(t)
	if len(records) != 10 {
		t.Fatalf("found %d captured records, want 10", len(records))
	}
	bundle, _ := Union(Bundle{Records: records})
	compared := 0
	for _, want := range testenv.ReadJSON(t, testenv.Shared(t, "capture", "11-inspect-evidence-bundle-O1.json")).Get("records").Elements() {
		if r := bundle.Find(ID(want.Get("evidence_id").Text())); r != nil {
			if compared++; !canon.MustMarshal(r.Summarize()).Equal(want) {
				t.Errorf("got  %s\nwant %s", canon.MustMarshal(r.Summarize()), want)
			}
		}
	}
	if compared != 6 {
		t.Errorf("compared %d summaries, want 6", compared)
	}
}

func TestReplaySentenceAndPathAreOutsideTheHash(t *testing.T) {
	original := sample("a")
	shown := original.Rebound(target.Target{Path: "/v2/other"})
	shown.Replayed = true
	text := canon.Join(shown)
	if !strings.Contains(text.String(), ReplaySentence) {
		t.Fatalf("no sentence in %s", text)
	}
	back, err := Parse(text)
	if err != nil || back.ID != original.ID || len(back.Limitations) != 1 || back.Subject.Name != "other" {
		t.Errorf("handed back as %+v, %v", back, err)
	}
	var ledger Ledger
	if ledger.Add(shown); strings.Contains(canon.Join(ledger.Bundle()).String(), ReplaySentence) {
		t.Error("the sentence entered a bundle")
	}

	hashed := *original
	hashed.Limitations = []string{ReplaySentence}
	if back, err := Parse(canon.Join(Seal(hashed))); err != nil || len(back.Limitations) != 1 {
		t.Errorf("a record that hashed the sentence: %+v, %v", back, err)
	}
}

func TestOlderHashIsNotCalledTampering(t *testing.T) {
	r := sample("a")
	members := r.hashed()
	delete(members, "relationship_coverage")
	r.ID = idOf(members)
	if _, err := Parse(canon.Join(r)); err == nil || !strings.Contains(err.Error(), "rea 6.5.0") {
		t.Error(err)
	}
}

func TestForeignRecordsAndUnknownsSurvive(t *testing.T) {
	scenario, capture := *sample("run"), *sample("capture")
	scenario.Authority, scenario.Subject, scenario.Profile = controlledReplay, nil, nil
	scenario.Environment = canon.Value(`{"architecture":"arm64","id":"e","isolation":"none","platform":"linux"}`)
	capture.PredicateType, capture.Subject = processCapture, &Subject{Name: "a.zip", LocalPath: "/a.zip", Artifact: Artifact{capture.Subject.Digest, "zip", nil}}
	unknowns := []canon.Value{canon.Value(`{"revision":10,"unknown_id":"u","x":[1]}`), canon.Value(`{"revision":9,"unknown_id":"u"}`)}
	bundle, err := Union(Bundle{[]*Record{Seal(scenario), Seal(capture)}, unknowns})
	if err != nil {
		t.Fatal(err)
	}
	text := canon.Join(bundle)
	for _, list := range derivedLists {
		if len(text.Get(list).Elements()) != 1 {
			t.Errorf("%s is %s", list, text.Get(list))
		}
		if _, err := ParseBundle(text.With(list, canon.Value("[]"))); err == nil || !strings.HasPrefix(err.Error(), list) {
			t.Errorf("with %s emptied: %v", list, err)
		}
	}
	if back, err := ParseBundle(text); err != nil || !canon.Join(back).Equal(text) || !back.Unknowns[0].Equal(unknowns[1]) {
		t.Errorf("round trip: %v", err)
	}
}

func TestImportIsAllOrNone(t *testing.T) {
	var ledger Ledger
	if _, err := ledger.Import(Bundle{[]*Record{sample("a")}, []canon.Value{canon.Value(`{"revision":1,"unknown_id":"u"}`)}}); err != nil {
		t.Fatal(err)
	}
	if _, err := ledger.Import(Bundle{[]*Record{sample("b")}, []canon.Value{canon.Value(`{"revision":1,"unknown_id":"u","x":1}`)}}); err == nil || ledger.Len() != 1 {
		t.Errorf("a conflicting bundle left %d records: %v", ledger.Len(), err)
	}
	if got, err := ledger.Import(Bundle{Records: []*Record{sample("a"), sample("b")}}); err != nil || got != (Imported{1, 0, 2}) {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestLedgerIsBounded(t *testing.T) {
	var ledger Ledger
	large := *sample("a")
	large.Result = make(canon.Value, MaxLedgerBytes/128) // shared by all, and never read
	for i := 0; ledger.Room() == nil; i++ {
		next := large
		next.ID = ID(rune(i))
		if ledger.Add(&next); i > 128 {
			t.Fatal("the ledger never filled")
		}
	}
	if _, err := ledger.Import(Bundle{Records: []*Record{sample("b")}}); err == nil {
		t.Error("a full ledger took an import")
	}
}
