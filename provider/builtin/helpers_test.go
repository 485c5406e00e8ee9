package builtin

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/fixtures"
	"github.com/rea-conform/rea/internal/testenv"
)

type args map[string]any

// subject is an opened binary that a test asks about.
type subject struct {
	testing.TB
	session.Analysis
}

func openWith(t testing.TB, provider session.Provider, path string, options target.Options) subject {
	t.Helper()
	opened, err := target.Open(path, options)
	testenv.Must(t, err)
	analysis, err := provider.Bind(opened)
	testenv.Must(t, err)
	if provider.Describe().Provider.ID != ID { // the built-in one holds only memory, which a benchmark must let go
		t.Cleanup(func() { analysis.Close() })
	}
	return subject{t, analysis}
}

func open(t testing.TB, path string) subject {
	t.Helper()
	return openWith(t, New(), path, target.Options{})
}

func fixture(t testing.TB, name string) subject {
	t.Helper()
	return open(t, testenv.Fixture(t, name))
}

func (s subject) call(operation string, arguments args) (session.Answer, error) {
	s.Helper()
	op, _ := ops.Find(operation)
	parameters, err := op.Normalize(canon.MustMarshal(arguments))
	testenv.Must(s, err)
	return s.Call(s.Context(), session.Request{Operation: operation, Parameters: parameters})
}

func (s subject) answer(operation string, arguments args) session.Answer {
	s.Helper()
	answer, err := s.call(operation, arguments)
	if err != nil {
		s.Fatalf("%s %v: %v", operation, arguments, err)
	}
	return answer
}

func (s subject) refusal(operation string, arguments args, want fault.Code) (message string) {
	s.Helper()
	answer, err := s.call(operation, arguments)
	if !fault.Is(err, want) {
		s.Fatalf("%s %v gave %.200s, %v; want %s", operation, arguments, answer.Result, err, want)
	}
	return err.Error()
}

func decode[T any](t testing.TB, value canon.Value) (decoded T) {
	t.Helper()
	testenv.Must(t, value.Decode(&decoded))
	return decoded
}

func ask[T any](s subject, operation string, arguments args) T {
	s.Helper()
	return decode[T](s, s.answer(operation, arguments).Result)
}

func (s subject) dossier(procedure string) (result.Dossier, result.Coverage) {
	s.Helper()
	answer := s.answer(ops.AnalyzeFunction, args{"procedure": procedure})
	return decode[result.Dossier](s, answer.Result), decode[result.Coverage](s, answer.Coverage)
}

// ownFunctions lists the functions that are not imported.
func (s subject) ownFunctions() (own []result.ProcedureRow) {
	for _, row := range ask[[]result.ProcedureRow](s, ops.ListProcedures, nil) {
		if !row.Procedure.External {
			own = append(own, row)
		}
	}
	return own
}

func offset(t testing.TB, address string) uint64 {
	t.Helper()
	parsed, err := result.ParseAddress(address)
	testenv.Must(t, err)
	return parsed.Offset
}

func names(ids []result.Identity) []string {
	return testenv.Column(ids, func(id result.Identity) string { return id.Name })
}

func values(rows []result.Referenced) []string {
	return testenv.Column(rows, func(row result.Referenced) string { return row.Value })
}

func equal[T comparable](t testing.TB, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func fixtureBytes(t testing.TB, name string) []byte {
	t.Helper()
	file, err := fixtures.FS.ReadFile(name)
	testenv.Must(t, err)
	return file
}

func writeTemp(t testing.TB, contents []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "binary")
	testenv.Must(t, os.WriteFile(path, contents, 0o600))
	return path
}

func fixturesWithHeaders(t testing.TB) []string {
	all, err := fs.Glob(fixtures.FS, "*")
	testenv.Must(t, err)
	return slices.DeleteFunc(all, func(name string) bool { return strings.HasSuffix(name, ".raw") })
}

func rawImage(t *testing.T, architecture string, code []byte) subject {
	t.Helper()
	return openWith(t, New(), writeTemp(t, code), target.Options{Format: target.Raw, Architecture: architecture, EntryPoint: "0x10000"})
}

func addressOfName(s subject, name string) string {
	rows := ask[[]result.NameRow](s, ops.ListNames, nil)
	return rows[slices.IndexFunc(rows, func(row result.NameRow) bool { return row.Value == name })].Address
}

func fileSize(t testing.TB, path string) int64 {
	t.Helper()
	info, err := os.Stat(path)
	testenv.Must(t, err)
	return info.Size()
}
