package capture_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/conform/capture"
	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// private copies a fixture to a folder whose name must not reach a capture.
func private(t *testing.T) (folder, binary string) {
	t.Helper()
	folder = filepath.Join(t.TempDir(), "secret client")
	testenv.Must(t, os.Mkdir(folder, 0o700))
	binary = filepath.Join(folder, "app")
	testenv.Must(t, os.WriteFile(binary, []byte(testenv.Content(t, testenv.Fixture(t, "ledger-arm64-O1"))), 0o600))
	return folder, binary
}

func wantNoPaths(t *testing.T, path string) {
	t.Helper()
	for _, leak := range []string{"secret", "client/", t.Name(), testenv.Root(t)} {
		if _, after, found := strings.Cut(testenv.Content(t, path), leak); found {
			t.Errorf("the capture holds %s%.80s", leak, after)
		}
	}
}

// recordedEdit returns an edit of the built-in recordings, and a question that was asked after it.
func recordedEdit(t *testing.T) (edit, read *transcript.Exchange) {
	t.Helper()
	set, err := transcript.Load(nil, func(h *transcript.Header) bool { return h.Binary == "ledger-arm64-O1" })
	testenv.Must(t, err)
	exchanges := set.Sections()[0].Exchanges()
	for _, edit := range exchanges {
		if i := slices.IndexFunc(exchanges, func(e *transcript.Exchange) bool { return e.State == edit.Next() && e.Err == nil }); i >= 0 && edit.Err == nil {
			return edit, exchanges[i]
		}
	}
	t.Fatal("no edit is recorded")
	return nil, nil
}

func (c *talk) ask(e *transcript.Exchange, shaping ...canon.Value) {
	arguments := e.Parameters
	for _, view := range shaping {
		arguments = arguments.With("view", view)
	}
	c.request("tools/call", canon.Join(canon.Object{"name": canon.Quote(e.Operation), "arguments": arguments}).String())
}

func TestCaptureOfRea670(t *testing.T) {
	r := replay(t, self(t).Command, testenv.Shared(t, "capture"))
	wantVerdicts(t, r, "- ==== - ======== - = - ---")
	for _, c := range r.Cases {
		if about := c.Group; (strings.Contains(about, "bundle") || strings.Contains(about, "import")) != strings.Contains(c.Reason, "records that the recording lacks") {
			t.Errorf("%s: %s because %q", about, c.Verdict, c.Reason)
		}
	}
	wantVerdicts(t, replay(t, self(t).Command, testenv.Shared(t, "vectors", "snapshot-6.5.0.json")), "=")
}

func TestCommandsPassThroughAndReplay(t *testing.T) {
	folder, binary := private(t)
	path := fresh(t)
	printed, _ := record(t, path, "function", binary, "_grade", "--snapshot", filepath.Join(folder, "s.json"))
	if reply, _ := canon.Parse([]byte(printed)); reply.Get("subject", "local_path").Text() != binary {
		t.Errorf("the command's own output was changed: %.300s", printed)
	}
	record(t, path, "function", binary, "_grade", "--snapshot", filepath.Join(folder, "s.json"))
	record(t, path, "analyze", "--json", binary)
	if _, recorded := record(t, path, "function", binary, "_nothing"); recorded.ExitStatus != 1 {
		t.Errorf("an error came back as %+v", recorded)
	}
	record(t, path, "function", filepath.Join(folder, "absent"), "_grade")
	if _, recorded := record(t, path, "function", binary, "_grade", "--format", "text"); !recorded.Unreadable {
		t.Error("text was taken for JSON")
	}
	record(t, path, "snapshot", "verify", filepath.Join(folder, "s.json"))
	wantNoPaths(t, path)
	testenv.Must(t, os.RemoveAll(folder))
	wantVerdicts(t, replay(t, self(t).Command, path), "==== ---")
}

func TestConversationReplaysWithItsFilesAndEdits(t *testing.T) {
	folder, binary := private(t)
	path, bundle, snapshot := fresh(t), filepath.Join(folder, "b.json"), filepath.Join(folder, "s.json")
	edit, read := recordedEdit(t)
	c := startTalk(t, path)
	c.call("list_procedures")
	c.call("open_binary", "path", binary)
	left := c.call("analyze_function", "procedure", "_grade").Get("evidence_id").Text()
	right := c.call("analyze_function", "procedure", "_total").Get("evidence_id").Text()
	c.call("analyze_function", "procedure", "_grade", "view", "brief")
	c.call("analyze_function", "wrong", "argument")
	c.call("compare_functions", "left", left, "right", right)
	c.call("export_evidence_bundle", "path", bundle)
	c.call("export_evidence_bundle", "path", bundle)
	c.call("close_binary", "snapshot_path", snapshot)
	c.call("open_binary", "path", binary, "snapshot_path", snapshot)
	c.call("import_evidence_bundle", "path", bundle)
	c.call("get_evidence_bundle", "detail", "summary")
	c.call("get_evidence_bundle")
	c.call("binary_session")
	c.ask(edit)
	c.ask(read)
	c.call("close_binary", "snapshot_path", filepath.Join(folder, "refused.json"))
	c.call("close_binary")
	c.end()
	wantNoPaths(t, path)
	testenv.Must(t, os.RemoveAll(folder))
	wantVerdicts(t, replay(t, self(t).Command, path), "-"+strings.Repeat("=", 19))
}

func TestWhatTheRecordingLacksIsSkipped(t *testing.T) {
	folder, binary := private(t)
	path := fresh(t)
	edit, read := recordedEdit(t)
	c := startTalk(t, path)
	c.call("open_binary", "path", filepath.Join(folder, "absent"))
	c.call("open_binary", "path", binary)
	c.call("list_procedures")
	c.call("analyze_function", "procedure", "_grade", "view", "brief")
	c.call("export_evidence_bundle", "path", filepath.Join(folder, "b.json"))
	c.call("launch_browser")
	c.ask(edit, canon.Quote("brief"))
	c.ask(read)
	c.call("close_binary")
	c.end()
	wantNoPaths(t, path)
	wantVerdicts(t, replay(t, self(t).Command, path), "-- == ----- =")
}

func TestInterleavedConversationsStayApart(t *testing.T) {
	_, binary := private(t)
	path := fresh(t)
	edit, read := recordedEdit(t)
	first, second := startTalk(t, path), startTalk(t, path)
	first.call("open_binary", "path", binary)
	second.call("open_binary", "path", binary)
	first.ask(edit)
	second.call("list_procedures")
	first.ask(read)
	first.end()
	second.end()
	if got := replay(t, self(t).Command, path).Summary(); got[report.Same] != 5 || got[report.Skipped] != 2 {
		t.Errorf("got %v", got)
	}
}

func TestSignalledServerKeepsBothRecordings(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	_, binary := private(t)
	path, own := fresh(t), fresh(t)
	c := startTalk(t, path, "--record", own)
	c.call("open_binary", "path", binary)
	c.call("list_procedures")
	c.stop()
	testenv.Must(t, <-c.done)
	wantVerdicts(t, replay(t, self(t).Command, path), "-==")
	wantVerdicts(t, replay(t, self(t).Command, own), "=")
}

func TestReplayNeverTouchesARecordedPath(t *testing.T) {
	folder, binary := private(t)
	path, named := fresh(t), filepath.Join(folder, "b.json")
	c := startTalk(t, path)
	c.call("open_binary", "path", binary)
	c.call("list_procedures")
	c.call("export_evidence_bundle", "path", named)
	c.end()
	testenv.Must(t, os.Remove(named))
	unmasked := strings.ReplaceAll(testenv.Content(t, path), `"$DIR1/b.json"`, canon.Quote(named).String())
	if unmasked == testenv.Content(t, path) {
		t.Fatal("the capture does not name the file")
	}
	testenv.Must(t, os.WriteFile(path, []byte(unmasked), 0o600))
	wantVerdicts(t, replay(t, self(t).Command, path), "-===")
	if _, err := os.Stat(named); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the recorded path was written: %v", err)
	}
}

func TestEveryBuiltInRecordingReplays(t *testing.T) {
	r := replay(t, self(t).Command, testenv.Root(t, "testdata", "transcripts"))
	want := []byte(strings.Repeat("=", len(r.Cases)))
	want[slices.IndexFunc(r.Cases, func(c report.Case) bool { return strings.Contains(c.Reason, "in no segment") })] = '-'
	if wantVerdicts(t, r, string(want)); len(r.Cases) < 100 {
		t.Errorf("only %d cases ran", len(r.Cases))
	}
}

func TestWrongRepliesFail(t *testing.T) {
	_, binary := private(t)
	path := fresh(t)
	record(t, path, "decompile", binary, "_total")
	c := startTalk(t, path)
	c.call("open_binary", "path", binary)
	c.call("procedure_pseudo_code", "procedure", "_grade")
	c.end()

	altered := replay(t, func(ctx context.Context, arguments ...string) *exec.Cmd {
		for _, argument := range arguments {
			if fed := strings.TrimPrefix(argument, "--transcript="); strings.HasSuffix(fed, ".jsonl") {
				text, _ := os.ReadFile(fed)
				_ = os.WriteFile(fed, []byte(strings.ReplaceAll(string(text), "return ", "retrun ")), 0o600) // if it fails, so does the test
			}
		}
		return self(t).Command(ctx, arguments...)
	}, path)
	wantVerdicts(t, altered, "f -=f")
	if !slices.ContainsFunc(altered.Cases[0].Differences, func(d report.Difference) bool { return strings.Contains(d.Lines, "retrun") }) {
		t.Errorf("the differences are %v", altered.Cases[0].Differences)
	}

	withFault := func(rule string) capture.Rea {
		return func(ctx context.Context, arguments ...string) *exec.Cmd {
			cmd := self(t).Command(ctx, arguments...)
			cmd.Env = append(cmd.Env, "REA_REPLAY_FAULTS="+rule)
			return cmd
		}
	}
	wantVerdicts(t, replay(t, withFault("*=fail"), path), "f -=f")
	wantVerdicts(t, replay(t, withFault("*=kill"), path), "e -=e")
}

func TestRecordRefusesBeforeItRuns(t *testing.T) {
	path := fresh(t)
	_, err := capture.Record(t.Context(), path, capture.Program{Command: []string{filepath.Join(t.TempDir(), "absent")}, Stdout: io.Discard})
	if _, statErr := os.Stat(path); err == nil || statErr == nil {
		t.Errorf("a command that does not exist gave %v, and a file: %v", err, statErr == nil)
	}
	testenv.Must(t, os.WriteFile(path, []byte("notes"), 0o600))
	var printed strings.Builder
	_, err = capture.Record(t.Context(), path, program(t, nil, &printed, "--version"))
	if !fault.Is(err, fault.InvalidRequest) || printed.Len() > 0 || testenv.Content(t, path) != "notes" {
		t.Errorf("got %v after the output %q", err, &printed)
	}
}
