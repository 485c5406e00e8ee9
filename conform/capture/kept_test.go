package capture_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/conform/capture"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestCaptureNamesNoFolderOfTheTarget(t *testing.T) {
	content, path := testenv.Content(t, testenv.Fixture(t, "ledger-arm64-O1")), fresh(t)
	t.Chdir(t.TempDir())
	testenv.Must(t, os.MkdirAll(filepath.Join("acme-client", "build"), 0o700))
	testenv.Must(t, os.WriteFile("acme-client/build/app", []byte(content), 0o600))
	record(t, path, "function", "acme-client/build/app", "_grade", "--json")
	record(t, path, "function", "acme-client/build/missing", "_grade", "--json")
	record(t, path, "diff", "acme-client/build/app", "acme-client/build/app", "--html=acme-client/page.html", "--provider", "builtin")
	c := startTalk(t, path)
	c.call("open_binary", "path", "acme-client/missing")
	c.call("open_binary", "path", "acme-client/build/app")
	c.call("list_segments")
	c.end()
	for line := range strings.Lines(testenv.Content(t, path)) {
		if at := strings.Index(line, "acme-client"); at >= 0 {
			t.Errorf("the capture holds %.160s", line[max(0, at-80):])
		}
	}
	wantVerdicts(t, replay(t, self(t).Command, path), "= - - - - = =")
}

func TestDamagedReplyIsPassedOnAndNotKept(t *testing.T) {
	t.Setenv("REA_REPLAY_FAULTS", "list_strings=damage")
	path, binary := fresh(t), testenv.Fixture(t, "ledger-arm64-O1")
	var stdout strings.Builder
	_, err := capture.Record(t.Context(), path, program(t, nil, &stdout, "list-strings", binary, "--json"))
	if !errors.Is(err, evidence.ErrDamaged) || !strings.Contains(stdout.String(), evidence.DamagePrefix) {
		t.Errorf("the command gave %v", err)
	}
	c := startTalk(t, path)
	c.call("open_binary", "path", binary)
	c.call("list_strings")
	c.call("list_segments")
	c.requests.Close()
	if err := <-c.done; !errors.Is(err, evidence.ErrDamaged) {
		t.Errorf("the server gave %v", err)
	}
	if got := testenv.Content(t, path); strings.Contains(got, evidence.DamagePrefix) || !strings.Contains(got, `"operation":"list_segments"`) {
		t.Error("the capture holds the damaged answer, or lacks the sound one")
	}
}

func TestCommandIsCapturedWholeWhenItsReaderLeaves(t *testing.T) {
	path := fresh(t)
	reader, closed := io.Pipe()
	reader.Close()
	_, err := capture.Record(t.Context(), path, program(t, nil, closed, "function", testenv.Fixture(t, "ledger-arm64-O1"), "_main", "--json"))
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("the failed output gave %v", err)
	}
	wantVerdicts(t, replay(t, self(t).Command, path), "=")
}

func TestReplyInPartsLeavesTheCaptureReadable(t *testing.T) {
	path := fresh(t)
	c := startTalk(t, path, "--compact", "--provider", "builtin")
	handle := c.call("open_binary", "path", testenv.Fixture(t, "ledger-x86_64.exe")).Get("result", "target").Text()
	c.call("list_segments", "view", "full")
	cursor := c.call("search_bytes", "pattern", "00", "limit", "1000", "view", "full").Get("part", "next_cursor").Text()
	c.call("read_reply_part", "cursor", cursor)
	c.call("compare_binaries", "old", handle, "new", handle)
	if c.end(); cursor == "" {
		t.Fatal("the reply came whole")
	}
	r := replay(t, self(t).Command, path)
	wantVerdicts(t, r, "- = = - - -")
	for _, c := range r.Cases {
		if strings.Contains(c.Reason, "no such tool") {
			t.Errorf("%s: %s", c.Name, c.Reason)
		}
	}
}
