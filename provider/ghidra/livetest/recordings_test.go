package livetest

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/ghidra"
	"github.com/rea-conform/rea/provider/replay"
)

var update = flag.Bool("update", false, "record testdata/transcripts again from the installed Ghidra")

// matchesItsRecording records the fixture afresh. On any Ghidra the adapter's contracts must be those
// of the committed transcript, and under the same digest so must every byte.
func matchesItsRecording(t *testing.T, f fixture, p *program) {
	committed := testenv.Root(t, "testdata", "transcripts", f.name()+".jsonl")
	fresh := filepath.Join(t.TempDir(), "fresh.jsonl")
	record(t, f, p, fresh, func(r recording) {
		r.survey(f)
		if f.more != nil {
			f.more(r)
		}
	})
	for _, edit := range f.edits {
		edited := restored(t, f.file)
		record(t, f, edited, fresh, edit)
		testenv.Must(t, edited.analysis.Close())
	}
	got, err := os.ReadFile(fresh)
	testenv.Must(t, err)
	if *update {
		testenv.Must(t, os.WriteFile(committed, got, 0o644))
		return
	}
	want, err := os.ReadFile(committed)
	testenv.Must(t, err)
	played, err := replay.New(replay.Options{Transcripts: []string{committed}}).Bind(p.target)
	testenv.Must(t, err)
	defer played.Close()
	recorded, live := played.Terms().Profile, p.analysis.Terms().Profile
	switch {
	case !contracts(recorded).Equal(contracts(live)):
		t.Errorf("The adapter's contracts have moved. Run with -update.\n%s", difference(contracts(recorded), contracts(live)))
	case recorded.Digest != live.Digest:
		t.Logf("Ghidra %s %s may answer otherwise than the recorded %s %s.",
			live.Provider.Version, live.Parameters.Get("engine_build"), recorded.Provider.Version, recorded.Parameters.Get("engine_build"))
	case !bytes.Equal(got, want):
		t.Errorf("An answer has changed under the same digest. If that is intended, move a profile parameter and run with -update.\n%s", difference(want, got))
	}
}

// contracts returns the parameters that do not describe the installation.
func contracts(p profile.Profile) canon.Value {
	return p.Parameters.With("engine_build", nil).With("extensions", nil)
}

// lent is a provider, and its analysis, for a program that something else will close.
type lent struct {
	session.Provider
	session.Analysis
}

func (l lent) Bind(target.Target) (session.Analysis, error) { return l, nil }
func (lent) Close() error                                   { return nil }

// recording is a session whose provider is being recorded. Questions put to p are not.
type recording struct {
	t       *testing.T
	p       *program
	session *session.Session
}

func record(t *testing.T, f fixture, p *program, path string, script func(recording)) {
	recorder := replay.Record(lent{provider(t, nil, nil), p.analysis}, path)
	s := session.New(session.Config{Providers: []session.Registration{{ID: ghidra.ID, Provider: recorder}}})
	_, err := s.Open(t.Context(), session.OpenRequest{Path: p.target.Path, Options: f.options, ProviderID: ghidra.ID})
	testenv.Must(t, err)
	script(recording{t, p, s})
	testenv.Must(t, s.Close(t.Context()))
}

func (r recording) execute(operation string, parameters any) (canon.Value, error) {
	answered, err := r.session.Execute(r.t.Context(), session.Request{Operation: operation, Parameters: canon.MustMarshal(parameters)})
	if err != nil {
		return nil, err
	}
	return answered.Result, nil
}

func (r recording) ask(parameters any, operations ...string) (last canon.Value) {
	r.t.Helper()
	for _, operation := range operations {
		var err error
		if last, err = r.execute(operation, parameters); err != nil {
			r.t.Fatalf("%s %s: %v", operation, canon.MustMarshal(parameters), err)
		}
	}
	return last
}

func (r recording) refused(parameters args, operations ...string) {
	r.t.Helper()
	for _, operation := range operations {
		if _, err := r.execute(operation, parameters); !fault.Is(err, fault.InvalidRequest) {
			r.t.Fatalf("%s %v gave %v, want invalid_request", operation, parameters, err)
		}
	}
}

func (r recording) example(operation string) {
	op, _ := ops.Find(operation)
	r.ask(canon.Value(op.Example), operation)
}

// survey is what every fixture's recording holds.
func (r recording) survey(f fixture) {
	r.ask(args{}, ops.BinaryOverview, ops.ListDocuments, ops.ListSegments, ops.ListStrings, ops.ListNames)
	rows := decode[[]result.ProcedureRow](r.t, r.ask(args{}, ops.ListProcedures))
	own := f.own
	if own == nil {
		own = testenv.Column(rows, func(row result.ProcedureRow) string { return row.Value })
	}
	for _, name := range own {
		r.ask(named(name), ops.AnalyzeFunction, ops.ProcedurePseudoCode)
	}
}

func recordEveryOperation(r recording) {
	for _, op := range ops.All() {
		if !op.Mutates {
			r.example(op.Name)
		}
	}
	for _, row := range ask[[]result.ProcedureRow](r.t, r.p, ops.ListProcedures, nil) {
		r.ask(named(row.Address), ops.AnalyzeFunction, ops.ProcedurePseudoCode, ops.ProcedureAddress, ops.ProcedureCallers, ops.ProcedureCallees)
		r.ask(at(row.Address), ops.Xrefs, ops.AddressName, ops.ResolveContainingProcedure)
		r.ask(named(row.Value), ops.AnalyzeFunction, ops.ProcedurePseudoCode)
	}
	for _, name := range machOFunctions {
		r.ask(named(name), ops.ProcedureAddress, ops.ProcedureInfo, ops.ProcedureAssembly, ops.ReadFunctionInstructions,
			ops.ProcedureCallers, ops.ProcedureCallees, ops.ProcedureReferences, ops.InspectAPI)
		r.ask(args{"procedure": name, "direction": "incoming"}, ops.ProcedureReferences)
		r.ask(at(name), ops.Xrefs, ops.GetCallGraph)
		r.ask(args{"address": name, "direction": "backward"}, ops.GetCallGraph)
		r.ask(args{"name": name}, ops.FindXrefsToName)
		r.ask(at(r.p.entry(r.t, name)), ops.AddressToFileOffset, ops.InspectInstruction, ops.ResolveCallTargets, ops.ReadBytes, ops.ListNames)
	}
	r.ask(args{"name": "_nothing"}, ops.FindXrefsToName)
	r.ask(named("_printf"), ops.ProcedureCallers)
	r.refused(at("0x638"), ops.Xrefs)
	r.refused(named("0x638"), ops.ProcedurePseudoCode)
	for _, edge := range r.p.dossier(r.t, "_main").OutgoingReferences {
		if edge.Kind.Call {
			r.ask(at(edge.SourceAddress), ops.ResolveCallTargets, ops.InspectInstruction, ops.ResolveContainingProcedure)
		}
	}
	for _, word := range []string{"usage", "total", "grade", "change", "absent"} {
		r.ask(args{"pattern": word}, ops.SearchStrings, ops.SearchProcedures)
		r.ask(args{"query": word}, ops.TraceFeature)
	}
	r.ask(args{"addresses": machOFunctions}, ops.BatchDecompile)
	r.ask(args{"procedure": "_grade", "document": r.p.target.Document()}, ops.ProcedurePseudoCode)
	r.ask(named("file-offset:0x650"), ops.ProcedurePseudoCode)
	for _, unknown := range []string{"_percent_chnage", "_nothing"} {
		r.refused(named(unknown), ops.AnalyzeFunction, ops.ProcedurePseudoCode, ops.ProcedureAddress)
	}
}

// ledgerEdits each start from an unedited analysis.
var ledgerEdits = []func(recording){
	func(r recording) {
		r.example(ops.AnnotateFunction)
		r.readsAfterRenaming("letter_grade")
	},
	func(r recording) {
		r.example(ops.SetAddressName)
		r.readsAfterRenaming("growth")
	},
	func(r recording) {
		r.example(ops.SetAddressesNames)
		r.readsAfterRenaming("growth")
	},
	func(r recording) { r.example(ops.AnnotateVariable) },
	func(r recording) { r.example(ops.AnnotateAddress) },
	func(r recording) { r.example(ops.DefineDataTypes) },
	func(r recording) {
		r.refused(args{"procedure": "_missing", "name": "x"}, ops.AnnotateFunction)
		r.ask(named("_percent_change"), ops.ProcedurePseudoCode, ops.AnalyzeFunction)
	},
}

func (r recording) readsAfterRenaming(name string) {
	entry := r.ask(named(name), ops.AnalyzeFunction, ops.ProcedureCallers, ops.ProcedureAddress).Text()
	r.ask(at(entry), ops.AddressName)
	r.ask(args{}, ops.ListProcedures)
	for _, row := range ask[[]result.Row](r.t, r.p, ops.SearchProcedures, args{"pattern": ".", "mode": "regex"}) {
		if row.Value == name || slices.Contains(machOFunctions, row.Value) {
			r.ask(named(row.Value), ops.ProcedurePseudoCode)
		}
	}
	contains(r.t, r.ask(named("_main"), ops.ProcedurePseudoCode).Text(), name+"(")
}

func recordAmbiguity(name string) func(recording) {
	return func(r recording) {
		r.refused(named(name), ops.ProcedureAddress, ops.AnalyzeFunction, ops.ProcedurePseudoCode)
	}
}
