package snapshot

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
)

var (
	exampleProfile = profile.New(profile.Provider{ID: "example", Name: "Example", Version: "1"}, canon.Value(`{"loader":"flat"}`))
	exampleTarget  = target.Target{Path: "/srv/app", Identity: target.Identity{SHA256: strings.Repeat("ab", 32), Kind: target.Executable, Format: target.ELF, Architecture: target.ARM}}
)

// builder makes a snapshot the way a session does.
type builder struct {
	table  Table
	ledger evidence.Ledger
}

func (b *builder) answer(n int, confidence string, answer evidence.Answer) *evidence.Record {
	p := exampleProfile
	if confidence == evidence.Derived {
		p = profile.New(profile.Provider{ID: "workflow", Name: "Workflow", Version: "1"}, canon.Value(`{"revision":1}`))
	}
	r := evidence.Seal(evidence.Record{
		Subject: evidence.SubjectOf(exampleTarget), Provider: p.Provider, Profile: &p, Confidence: confidence,
		Operation: "analyze_function", Parameters: canon.Value(fmt.Sprintf(`{"procedure":"f%d"}`, n)), Answer: answer,
	})
	b.ledger.Add(r)
	b.table.Store(Query{exampleTarget.Identity, exampleProfile.Binding(), r.Operation, r.Parameters}.ID(), r)
	return r
}

func (b *builder) snapshot(t testing.TB) *Snapshot {
	t.Helper()
	s, err := b.table.Export(exampleTarget.Identity, exampleProfile, b.ledger.Bundle())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Repeating returns a snapshot that gives one answer to many questions.
func Repeating(t testing.TB, answer evidence.Answer, entries int) *Snapshot {
	var b builder
	for n := range entries {
		b.answer(n, evidence.Observed, answer)
	}
	return b.snapshot(t)
}

func small(t testing.TB) canon.Value {
	var b builder
	answer := evidence.Answer{Result: canon.Value(`{"a":[1,"x",true]}`), Raw: canon.Value(`[null]`), Limitations: []string{"note"}, Coverage: canon.Value(`{"status":"complete"}`)}
	for n, confidence := range []string{evidence.Observed, evidence.Observed, evidence.Derived} {
		b.answer(n, confidence, answer)
	}
	return canon.Join(b.snapshot(t))
}

// alterations calls visit with every value that differs from v in one place.
func alterations(v canon.Value, path string, visit func(path string, altered canon.Value)) {
	switch {
	case v.IsObject():
		visit(path+"+member", v.With("extra", canon.Null))
		members := maps.Collect(v.Members())
		for _, name := range slices.Sorted(maps.Keys(members)) {
			visit(path+"."+name+" removed", v.With(name, nil))
			alterations(members[name], path+"."+name, func(path string, altered canon.Value) { visit(path, v.With(name, altered)) })
		}
	case v.IsArray():
		elements := canon.Array[canon.Value](v.Elements())
		visit(path+"+element", canon.Join(append(slices.Clone(elements), canon.Null)))
		for i, element := range elements {
			visit(path+" repeated", canon.Join(slices.Insert(slices.Clone(elements), i, element)))
			alterations(element, path+"[]", func(path string, altered canon.Value) {
				visit(path, canon.Join(slices.Replace(slices.Clone(elements), i, i+1, altered)))
			})
		}
	case v.IsString():
		visit(path, canon.Quote("b"+v.Text()[1:]+"0"))
	default:
		visit(path, canon.Value("7"))
	}
}

func TestAnyOneChangeIsRefused(t *testing.T) {
	text, tried := small(t), 0
	if _, err := Parse(text); err != nil {
		t.Fatal(err)
	}
	alterations(text, "", func(path string, altered canon.Value) {
		tried++
		// The name is the one value that is neither hashed nor repeated in an entry.
		if _, err := Parse(altered); (err == nil) != (path == ".evidence_bundle.records[].subject.name") {
			t.Errorf("%s: %v", path, err)
		}
	})
	if tried < 500 {
		t.Errorf("only %d alterations were tried", tried)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(small(f)))
	f.Fuzz(func(t *testing.T, text []byte) {
		value, err := canon.Parse(text)
		if err != nil {
			return
		}
		if s, err := Parse(value); err == nil && !canon.Join(s).Equal(value) && !strings.Contains(value.String(), evidence.ReplaySentence) {
			t.Fatalf("accepted, but saved differently: %s", value)
		}
	})
}

func TestSaveHoldsOnlyTheTargetsEvidence(t *testing.T) {
	var b builder
	own := b.answer(0, evidence.Observed, evidence.Answer{})
	other, named, loose := *own, *own, *own
	other.Subject = &evidence.Subject{Artifact: evidence.Artifact{Digest: evidence.Digest{SHA256: strings.Repeat("cd", 32)}}}
	named.Subject, named.Operation = nil, "named"
	loose.Subject, loose.Operation = nil, "loose"
	records := []*evidence.Record{evidence.Seal(other), evidence.Seal(named), evidence.Seal(loose)}
	unknown := func(id string, about *evidence.Record) canon.Value {
		return canon.Value(fmt.Sprintf(`{"records":[%q],"revision":1,"unknown_id":%q}`, about.ID, id))
	}
	if _, err := b.ledger.Import(evidence.Bundle{Records: records, Unknowns: []canon.Value{unknown("theirs", records[0]), unknown("ours", records[1])}}); err != nil {
		t.Fatal(err)
	}
	s, err := Parse(canon.Join(b.snapshot(t)))
	if err != nil {
		t.Fatal(err)
	}
	if kept := s.Bundle(); len(kept.Records) != 2 || kept.Find(records[1].ID) == nil || len(kept.Unknowns) != 1 {
		t.Errorf("saved %s", canon.Join(kept))
	}
}

func TestEditedAnswerCannotBeAnEntry(t *testing.T) {
	var b builder
	b.answer(0, evidence.Observed, evidence.Answer{Limitations: []string{evidence.EditedSentence}})
	if _, err := Parse(canon.Join(b.snapshot(t))); err == nil || !strings.Contains(err.Error(), "unedited") {
		t.Error(err)
	}
}

func TestWritersSharingAFileLoseNothing(t *testing.T) {
	const writers = 16
	path := filepath.Join(t.TempDir(), "shared.json")
	var group sync.WaitGroup
	for n := range writers {
		var b builder
		b.answer(n, evidence.Observed, evidence.Answer{})
		s := b.snapshot(t)
		file, err := OpenShared(path)
		if err != nil {
			t.Fatal(err)
		}
		group.Go(func() {
			if _, err := file.Add(s); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if s, err := Read(path); err != nil || len(s.Entries()) != writers {
		t.Fatalf("entries were lost: %v", err)
	}
	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*")); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
}
