package providertest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/fixtures"
	"github.com/rea-conform/rea/internal/harness/truth"
)

// Run checks each rule of the contract in a subtest. A rule about an operation
// that the provider lacks is skipped, with that reason.
func Run(t *testing.T, provider session.Provider) {
	t.Helper()
	s, err := newSubject(t.Context(), provider, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := s.analysis.Close(); err != nil {
			t.Errorf("Close: %v", err)
		}
	}()
	for _, rule := range rules() {
		t.Run(rule.name, func(t *testing.T) {
			if err := rule.check(s); errors.Is(err, errNotServed) {
				t.Skip(err)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
	for _, sample := range truth.Samples() {
		t.Run("truth/"+sample, func(t *testing.T) { judge(t, provider, sample) })
	}
}

func judge(t *testing.T, provider session.Provider, sample string) {
	path, facts, err := truth.WriteSample(sample, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	verdict, err := truth.JudgeFile(t.Context(), provider, path, facts)
	if truth.NotJudged(err) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Log(verdict)
	if err := verdict.Err(); err != nil {
		t.Error(err)
	}
}

const fixture = "ledger-arm64-O1"

var errNotServed = errors.New("the provider does not serve")

// subject is the provider under test, bound to a copy of the fixture.
type subject struct {
	ctx      context.Context
	provider session.Provider
	folder   string
	binary   []byte
	target   target.Target
	analysis session.Analysis
	first    map[string]session.Answer // by operation: its first answer to its example
}

func newSubject(ctx context.Context, provider session.Provider, folder string) (*subject, error) {
	binary, err := fs.ReadFile(fixtures.FS, fixture)
	if err != nil {
		return nil, err
	}
	s := &subject{ctx: ctx, provider: provider, folder: folder, binary: binary, first: map[string]session.Answer{}}
	s.target, s.analysis, err = s.bind("first copy")
	return s, err
}

func (s *subject) bind(name string) (target.Target, session.Analysis, error) {
	path := filepath.Join(s.folder, name)
	if err := os.WriteFile(path, s.binary, 0o600); err != nil {
		return target.Target{}, nil, err
	}
	t, err := target.Open(path, target.Options{})
	if err != nil {
		return t, nil, err
	}
	analysis, err := s.provider.Bind(t)
	if err != nil {
		err = fmt.Errorf("cannot bind %s: %w", fixture, err)
	}
	return t, analysis, err
}

// ask sends a request as the session would. Empty parameters mean the operation's example.
func ask(ctx context.Context, analysis session.Analysis, operation, parameters string) (session.Answer, error) {
	if analysis.Terms().Traits.Refusal(operation) != "" {
		return session.Answer{}, fmt.Errorf("%w %s", errNotServed, operation)
	}
	op, _ := ops.Find(operation)
	if parameters == "" {
		parameters = op.Example
	}
	value, err := canon.Parse([]byte(parameters))
	if err == nil {
		value, err = op.Normalize(value)
	}
	if err != nil {
		return session.Answer{}, err
	}
	answer, err := analysis.Call(ctx, session.Request{Operation: operation, Parameters: value})
	if err != nil {
		err = fmt.Errorf("%s %s: %w", operation, value, err)
	}
	return answer, err
}

// example returns the first answer to an operation's example.
func (s *subject) example(operation string) (answer session.Answer, err error) {
	answer, asked := s.first[operation]
	if !asked {
		if answer, err = ask(s.ctx, s.analysis, operation, ""); err == nil {
			s.first[operation] = answer
		}
	}
	return answer, err
}

// reads returns the read-only operations that the provider answers itself.
func (s *subject) reads() []string {
	var served []string
	for _, op := range ops.All() {
		if isRead(op) && s.analysis.Terms().Traits.Refusal(op.Name) == "" {
			served = append(served, op.Name)
		}
	}
	return served
}

func isRead(op ops.Operation) bool { return !op.Composed() && !op.Mutates }
