package conform_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rea-conform/rea/conform"
	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/internal/testenv"
)

// patch replaces text that must appear exactly once in a file of the module.
type patch struct{ file, old, new string }

const (
	execute    = "core/session/execute.go"
	atomicfile = "internal/plumbing/atomicfile/atomicfile.go"
	askLine    = "record, storable, err := s.ask(ctx, c)\n"
	invalidate = "{ s.mu.Lock(); c.open.table.Invalidate(); s.mu.Unlock() }\n"
)

var notBeforeTheCall = patch{execute, "\t\ttable.Invalidate()\n", ""}

// brokenEngines are mistakes that an engine could make, each with the script
// that is meant to catch it, and what that script must then complain of.
var brokenEngines = []struct {
	name, script, complaint string
	patches                 []patch
}{
	{"invalidates only after success", "mutation-failed", "the answer is a replay", []patch{
		notBeforeTheCall, {execute, askLine, askLine + "if c.op.Mutates && err == nil " + invalidate},
	}},
	{"invalidates after the reply", "mutation-invalidates-before-call", "answered already|the answer is a replay", []patch{
		notBeforeTheCall, {execute, askLine, askLine + "if c.op.Mutates " + invalidate},
	}},
	{"writes mode 0644", "write-private", "has mode 0644", []patch{
		{atomicfile, "const mode = 0o600", "const mode = 0o644"},
	}},
	{"writes in place", "write-with-reader", "changed under a reader", []patch{
		{atomicfile, "os.CreateTemp(filepath.Dir(path), stagingPrefix(path))", "os.Create(path)"},
		{atomicfile, "defer os.Remove(staged.Name())", "overwrite = true"},
	}},
	{"does not check the profile", "mismatch-profile", "should have failed", []patch{
		{"core/snapshot/match.go", "id == s.target && p.Digest == s.binding.Profile.Digest", "id == s.target"},
	}},
	{"hashes the path into the query id", "query-id-ignores-spelling", "stdout and id differ", []patch{
		{"core/session/status.go", "return snapshot.Query{Target: t.Identity,", "t.Kind += t.Path\nreturn snapshot.Query{Target: t.Identity,"},
	}},
	{"trusts query ids on load", "load-checks-query-ids", "should have failed", []patch{
		{"core/snapshot/parse.go", "if query.ID() != entry.QueryID {", "if false {"},
	}},
	{"trusts Evidence ids on load", "load-checks-evidence-ids", "should have failed", []patch{
		{"core/evidence/parse.go", "func (r *Record) verifyID() error {", "func (r *Record) verifyID() error { return nil }\nfunc (r *Record) unused() error {"},
	}},
	{"caches a stateful call", "cacheable-stateful", "the answer is a replay", []patch{
		{"core/ops/traits.go", "case op.Stateful:\n\t\treturn false,", "case false:\nreturn false,"},
	}},
	{"evicts when full", "cache-ceiling", "the answer is a replay", []patch{
		{"core/snapshot/table.go", "\tif len(t.answers) >= MaxEntries",
			"for victim := range t.answers { if len(t.answers) < MaxEntries || t.answers[id] != nil { break }; delete(t.answers, victim) }\n" +
				"if len(t.answers) >= MaxEntries"},
	}},
	{"closes without draining", "close-drains-calls", "answered already|unexpectedly exists|primitive_entries is 1", []patch{
		{"core/session/targets.go", "awaitEvenIfLeft(ctx, v.turn.mayRun)", "ctx.Err()"},
	}},
	{"replays the stored path", "replay-rebinds-path", `\.subject\.name is second`, []patch{
		{execute, "hit.Rebound(c.target)", "hit"},
	}},
}

func TestSuiteRejectsBrokenEngines(t *testing.T) {
	if testing.Short() {
		t.Skip("-short builds no engine")
	}
	for _, broken := range brokenEngines {
		t.Run(broken.name, func(t *testing.T) {
			t.Parallel()
			r, err := conform.Run(t.Context(), conform.Options{Rea: build(t, broken.patches), Run: regexp.MustCompile("/" + broken.script + "$")})
			if err != nil {
				t.Fatal(err)
			}
			switch c := r.Cases[0]; {
			case c.Verdict == report.Skipped && runtime.GOOS == "windows":
				t.Skip(c.Reason)
			case c.Verdict != report.Failed || !regexp.MustCompile(broken.complaint).MatchString(c.Reason):
				t.Errorf("%s %s (%s), want it to fail with %q\n%s", broken.script, c.Verdict, c.Reason, broken.complaint, c.Output)
			}
		})
	}
}

// build returns a rea that is built from patched copies of the module's files.
func build(t *testing.T, patches []patch) string {
	t.Helper()
	folder := t.TempDir()
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for _, p := range patches {
		original := testenv.Root(t, p.file)
		source := original
		if patched, ok := overlay.Replace[original]; ok {
			source = patched
		}
		text := strings.ReplaceAll(testenv.Content(t, source), "\r\n", "\n")
		if count := strings.Count(text, p.old); count != 1 {
			t.Fatalf("the patch no longer applies: %s holds %q %d times; update brokenEngines", p.file, p.old, count)
		}
		overlay.Replace[original] = write(t, folder, p.file, strings.Replace(text, p.old, p.new, 1))
	}
	description, err := json.Marshal(overlay)
	if err != nil {
		t.Fatal(err)
	}
	rea := filepath.Join(folder, "rea.exe")
	// Each patch recompiles most of the module, so spare the optimiser and the debug data.
	cmd := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-gcflags=./...=-N -l -dwarf=false", "-ldflags=-s -w",
		"-overlay", write(t, folder, "overlay.json", string(description)), "-o", rea, "./cmd/rea")
	cmd.Dir = testenv.Root(t)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("the patched engine does not build; update brokenEngines: %v\n%s", err, output)
	}
	return rea
}
