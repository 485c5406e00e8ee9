package providertest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/builtin"
	"github.com/rea-conform/rea/provider/ghidra"
	"github.com/rea-conform/rea/provider/replay"
)

func TestReplay(t *testing.T) { Run(t, replay.New(replay.Options{})) }

func TestBuiltin(t *testing.T) { Run(t, builtin.New()) }

func TestGhidra(t *testing.T) {
	t.Setenv("REA_CACHE_DIR", t.TempDir())
	provider := ghidra.New(ghidra.Options{})
	if !provider.Describe().Installed {
		testenv.SkipLive(t, "Ghidra was not found; set GHIDRA_INSTALL_DIR")
	}
	Run(t, provider)
}

// defect alters what a sound provider replies.
type defect func(ctx context.Context, t target.Target, answer *session.Answer, err *error)

type defective struct {
	session.Provider
	defect defect
}

func (d defective) Bind(t target.Target) (session.Analysis, error) {
	analysis, err := d.Provider.Bind(t)
	return defectiveAnalysis{analysis, t, d.defect}, err
}

type defectiveAnalysis struct {
	session.Analysis
	target target.Target
	defect defect
}

func (d defectiveAnalysis) Call(ctx context.Context, request session.Request) (session.Answer, error) {
	answer, err := d.Analysis.Call(ctx, request)
	d.defect(ctx, d.target, &answer, &err)
	return answer, err
}

func rewrites(old, new string) defect {
	return func(_ context.Context, _ target.Target, a *session.Answer, _ *error) {
		a.Result = bytes.ReplaceAll(a.Result, []byte(old), []byte(new))
	}
}

func notes(note func(target.Target) string) defect {
	return func(_ context.Context, t target.Target, a *session.Answer, _ *error) {
		a.Limitations = append(slices.Clip(a.Limitations), note(t))
	}
}

func TestEachRuleCanFail(t *testing.T) {
	var calls atomic.Int64
	counting := notes(func(target.Target) string { return fmt.Sprint(calls.Add(1)) })
	plainErrors := func(_ context.Context, _ target.Target, _ *session.Answer, err *error) {
		if *err != nil {
			*err = errors.New("no")
		}
	}
	for _, c := range []struct {
		name, rule string
		defect     defect
	}{
		{"spaces", ops.ListProcedures, rewrites(`":`, `": `)},
		{"unknown member", ops.ListProcedures, rewrites(`"value"`, `"valve"`)},
		{"padded address", ops.ListProcedures, rewrites(`0x1`, `0x01`)},
		{"wrong fact", ops.ProcedureAddress, rewrites("0x100000638", "0x10")},
		{"path", ops.ListProcedures, notes(func(t target.Target) string { return t.Path })},
		{"order", ops.ListProcedures, func(_ context.Context, _ target.Target, a *session.Answer, _ *error) {
			rows := a.Result.Elements()
			slices.Reverse(rows)
			a.Result = canon.Join(canon.Array[canon.Value](rows))
		}},
		{"plain error", "unknown_function", plainErrors},
		{"plain cancellation", "cancellation", plainErrors},
		{"unrepeatable", "concurrent_reads", counting},
		{"unrepeatable afresh", "fresh_analysis", counting},
		{"reads the file unchecked", "changed_file", notes(func(t target.Target) string {
			binary, _ := os.ReadFile(t.Path)
			return canon.SHA256(binary)
		})},
		{"edit is lost", "edit", rewrites("letter_grade", "_grade")},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, err := newSubject(t.Context(), defective{replay.New(replay.Options{}), c.defect}, t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			defer s.analysis.Close()
			broken := rules()[slices.IndexFunc(rules(), func(r rule) bool { return r.name == c.rule })]
			if err := broken.check(s); err == nil || errors.Is(err, errNotServed) {
				t.Errorf("the rule %s gave %v, want a failure", c.rule, err)
			}
		})
	}
}
