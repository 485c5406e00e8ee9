package capture_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/internal/testenv"
)

// annotationsIn enters a new folder, and writes annotations of the ledger to a path below it.
func annotationsIn(t *testing.T, folder string) (path string) {
	t.Chdir(t.TempDir())
	path = filepath.Join(folder, "notes.rea")
	testenv.Must(t, os.MkdirAll(folder, 0o700))
	testenv.Must(t, os.WriteFile(path, []byte("rea-annotations 1\n"+
		"target sha256:e248a6c4fcc98dc5ec0889db33d5e0fd861235fa325d0fbb012c9c502c7558b4\n0x100000638 name growth\n"), 0o600))
	return path
}

func TestAnswersUnderAnnotationsAreSkipped(t *testing.T) {
	binary, other, path, transcript := testenv.Fixture(t, "ledger-arm64-O1"), testenv.Fixture(t, "ledger-x86_64"), fresh(t), fresh(t)
	notes := annotationsIn(t, "project")
	record(t, path, "procedure-info", binary, "growth", "--provider", "builtin", "--annotations", notes, "--record", transcript)
	record(t, path, "procedure-info", binary, "_grade", "--provider", "builtin", "--record", transcript)
	c := startTalk(t, path, "--provider", "builtin")
	c.call("open_binary", "path", binary, "annotations_path", notes)
	c.call("procedure_info", "procedure", "growth")
	c.call("close_binary")
	c.call("open_binary", "path", other, "annotations_path", "not-made-yet.rea")
	c.call("list_segments")
	c.end()
	r := replay(t, self(t).Command, path)
	if wantVerdicts(t, r, "- = - - - - = ="); !strings.Contains(r.Cases[0].Reason, "annotations") || r.Cases[4].Reason != r.Cases[0].Reason {
		t.Errorf("the reasons are %q and %q", r.Cases[0].Reason, r.Cases[4].Reason)
	}
	if counts := report.Counts(replay(t, self(t).Command, transcript).Summary()); counts != "1 skipped, 1 same" {
		t.Errorf("the transcript gives %s", counts)
	}
}

func TestCaptureNamesNoFolderOfAFileBesideTheTarget(t *testing.T) {
	binary, path := testenv.Fixture(t, "ledger-arm64-O1"), fresh(t)
	notes := annotationsIn(t, "acme-client")
	absolute, err := filepath.Abs(notes)
	testenv.Must(t, err)
	for _, file := range []string{notes, absolute} {
		record(t, path, "list-segments", binary, "--provider", "builtin", "--annotations", file)
		record(t, path, "list-segments", binary, "--debug-file", file)
		record(t, path, "define-native-data-types", binary, "--file", file)
	}
	c := startTalk(t, path, "--provider", "builtin")
	c.call("open_binary", "path", binary, "annotations_path", notes)
	c.call("open_binary", "path", binary, "debug_file", notes)
	c.end()
	for line := range strings.Lines(testenv.Content(t, path)) {
		if at := strings.Index(line, "acme-client"); at >= 0 {
			t.Errorf("the capture holds %.160s", line[max(0, at-80):])
		}
	}
}
