package builtin

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/serve"
)

func TestEveryOperationIsAnsweredOrExplained(t *testing.T) {
	declared := New().Describe().Traits.Operations
	for _, op := range ops.All() {
		if _, known := declared[op.Name]; !known && !op.Composed() && !op.Mutates {
			t.Errorf("%s has no handler, and no reason is given", op.Name)
		}
	}
	refusal := fixture(t, "ledger-x86_64").refusal(ops.ProcedurePseudoCode, args{"procedure": "main"}, fault.CapabilityUnavailable)
	if !strings.Contains(refusal, "GHIDRA_INSTALL_DIR") {
		t.Errorf("the refusal does not say how to get Ghidra: %s", refusal)
	}
}

func TestChangedFileIsRefused(t *testing.T) {
	original := fixtureBytes(t, "ledger-x86_64")
	path := writeTemp(t, original)
	s := open(t, path)
	testenv.Must(t, os.WriteFile(path, fixtureBytes(t, "quirks-x86_64"), 0o600))
	s.refusal(ops.ListProcedures, nil, fault.ArtifactChanged)
	testenv.Must(t, os.WriteFile(path, original, 0o600))
	s.answer(ops.ProcedureAddress, args{"procedure": "grade"})
}

func TestCancelledCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := fixture(t, "ledger-x86_64").Call(ctx, session.Request{Operation: ops.ListProcedures}); !fault.Is(err, fault.Cancelled) {
		t.Errorf("got %v", err)
	}
}

// answerWith makes list_segments run another function, until the test ends.
func answerWith(t *testing.T, answer func(*question) error) {
	original := handlers
	handlers = serve.Handlers[*question]{handle(ops.ListSegmentsOp, toHeaders, func(q *question, _ ops.DocumentParams) ([]result.Segment, error) {
		return nil, answer(q)
	})}
	t.Cleanup(func() { handlers = original })
}

func TestCancelledCallDoesNotWaitForItsWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	answerWith(t, func(*question) error {
		cancel()
		<-t.Context().Done()
		return nil
	})
	if _, err := fixture(t, "ledger-x86_64").Call(ctx, session.Request{Operation: ops.ListSegments}); !fault.Is(err, fault.Cancelled) {
		t.Errorf("got %v", err)
	}
}

func TestPanicBecomesAShortError(t *testing.T) {
	answerWith(t, func(*question) error {
		return parallel.Each(1, func(*struct{}, int) error { panic("a bug") })
	})
	const want = "The built-in provider failed on ledger-x86_64: a bug."
	if got := fixture(t, "ledger-x86_64").refusal(ops.ListSegments, nil, fault.ExecutionFailure); got != want {
		t.Errorf("got %q", got)
	}
}

func TestOtherProcessorsHaveNoDisassembly(t *testing.T) {
	for _, name := range []string{"ledger-mips", "ledger-powerpc", "ledger-riscv64"} {
		s := fixture(t, name)
		equal(t, name, testenv.Column(s.ownFunctions(), func(row result.ProcedureRow) string { return row.Value }), "percent_change", "grade", "total", "grade_label", "start")
		if found := ask[[]result.Row](s, ops.SearchStrings, args{"pattern": "very good"}); len(found) != 1 {
			t.Errorf("%s: found %v", name, found)
		}
		s.refusal(ops.ProcedureAssembly, args{"procedure": "grade"}, fault.CapabilityUnavailable)
		d, coverage := s.dossier("grade")
		if d.Procedure.Body.TotalBytes < 16 || d.FacetAvailability.Callers.Available || coverage.Status != result.CoverageUnknown {
			t.Errorf("%s: %+v, %+v, %+v", name, d.Procedure, d.FacetAvailability, coverage)
		}
	}
	raw := openWith(t, New(), testenv.Fixture(t, "ledger-arm.raw"), target.Options{Format: target.Raw, Architecture: target.ARM, EntryPoint: "0x8000"})
	equal(t, "raw image", raw.ownFunctions(), result.ProcedureRow{Address: "0x8000", Value: "entry"})
	raw.refusal(ops.Xrefs, args{"address": "entry"}, fault.CapabilityUnavailable)
}

// The test binary is a Go program for the host, and go test strips its symbols.
func TestGoProgram(t *testing.T) {
	self, err := os.Executable()
	testenv.Must(t, err)
	s := open(t, self)
	const name = "github.com/rea-conform/rea/provider/builtin.goSample"
	if goSample() == nil {
		t.Fatal("no sample")
	}
	d, _ := s.dossier(name)
	if assembly := d.FacetAvailability.Assembly; !assembly.Available {
		t.Skip(assembly.Reason)
	}
	if !slices.ContainsFunc(values(d.ReferencedStrings), func(s string) bool { return strings.HasPrefix(s, "a string with no terminator") }) {
		t.Errorf("strings: %q", values(d.ReferencedStrings))
	}
	if !slices.Contains(names(d.Callers), "github.com/rea-conform/rea/provider/builtin.TestGoProgram") {
		t.Errorf("callers: %q", names(d.Callers))
	}
}

//go:noinline
func goSample() error { return errors.New("a string with no terminator") }
