package replay_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay"
)

const fixture = "ledger-arm64-O1"

// engine is a live provider in miniature: it has names, which can be changed.
type engine struct {
	version string
	salt    string // changes every answer, but not the profile
	admits  bool
	fail    func(session.Request) error
}

func (e engine) Describe() session.Description { return session.Description{Installed: true} }

func (e engine) Bind(target.Target) (session.Analysis, error) {
	return &analysis{engine: e, name: "original"}, nil
}

type analysis struct {
	engine
	name string
}

func (a *analysis) Terms() session.Terms {
	read := ops.Capability{CachePolicy: ops.Snapshot}
	return session.Terms{
		Profile: profile.New(profile.Provider{ID: "toy", Name: "Toy", Version: "1" + a.version}, struct{}{}),
		Traits: ops.Traits{AdmitsSource: a.admits, Operations: map[string]ops.Capability{
			ops.AddressName: read, ops.ProcedurePseudoCode: read, ops.SetAddressName: {Effects: []ops.Effect{ops.MutatesArtifact}},
		}},
		Build: "toy",
	}
}

func (a *analysis) Call(_ context.Context, request session.Request) (session.Answer, error) {
	if a.fail != nil {
		if err := a.fail(request); err != nil {
			return session.Answer{}, err
		}
	}
	procedure := request.Parameters.Get("procedure").Text()
	switch {
	case request.Operation == ops.SetAddressName:
		a.name = request.Parameters.Get("name").Text()
	case procedure == "nothing":
		return session.Answer{}, fault.Rejected(request.Operation, fault.NotFound, "No such function.")
	case procedure != "":
		code := canon.Quote("void " + procedure + "() {}" + a.salt)
		return session.Answer{
			Result: code, Raw: canon.Join(canon.Object{"value": code, "limitations": canon.Value("[]")}),
			Limitations: []string{"It is a toy.", result.NotePrefix + procedure + " is empty."},
		}, nil
	}
	return session.Answer{Result: canon.Quote(a.name), Raw: canon.Quote(a.name)}, nil
}

func (a *analysis) Close() error { return nil }

func decompile(procedure string) session.Request {
	return session.Request{Operation: ops.ProcedurePseudoCode, Parameters: canon.Join(canon.Object{"procedure": canon.Quote(procedure)})}
}

func rename(name string) session.Request {
	return session.Request{Operation: ops.SetAddressName, Parameters: canon.Join(canon.Object{"address": canon.Quote("0x10"), "name": canon.Quote(name)})}
}

var readName = session.Request{Operation: ops.AddressName, Parameters: canon.Value(`{"address":"0x10"}`)}

func tryOpen(t testing.TB, p session.Provider, path string) (*session.Session, error) {
	t.Helper()
	s := session.New(session.Config{Providers: []session.Registration{{ID: "p", Provider: p}}, Default: "p"})
	_, err := s.Open(t.Context(), session.OpenRequest{Path: path})
	t.Cleanup(func() { _ = s.Close(context.Background()) })
	return s, err
}

func open(t testing.TB, p session.Provider) *session.Session {
	t.Helper()
	s, err := tryOpen(t, p, testenv.Fixture(t, fixture))
	testenv.Must(t, err)
	return s
}

func ask(t testing.TB, s *session.Session, request session.Request) *evidence.Record {
	t.Helper()
	record, err := s.Execute(t.Context(), request)
	testenv.Must(t, err)
	return record
}

// outcomes asks in order in one session, and returns each id or error envelope.
func outcomes(t testing.TB, p session.Provider, requests ...session.Request) (got []string) {
	t.Helper()
	s := open(t, p)
	for _, request := range requests {
		if record, err := s.Execute(t.Context(), request); err != nil {
			got = append(got, canon.MustMarshal(fault.From(err)).String())
		} else {
			got = append(got, string(record.ID))
		}
	}
	testenv.Must(t, s.Close(t.Context()))
	return got
}

func recorded(t testing.TB, e engine, requests ...session.Request) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "t.jsonl")
	outcomes(t, replay.Record(e, path), requests...)
	return path
}

func playing(paths ...string) session.Provider { return replay.New(replay.Options{Transcripts: paths}) }
