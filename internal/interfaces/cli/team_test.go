package cli

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/internal/testenv"
)

// useTeam returns the folder of a team store, and makes this machine one that may write to it.
func useTeam(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("REA_TEAM_STORE", "file://"+path.Join("/", filepath.ToSlash(dir)))
	t.Setenv("REA_ANALYSIS_PROVIDER", "builtin")
	t.Setenv("REA_EPHEMERAL", "0")
	anotherMachine(t, "1")
	return dir
}

func anotherMachine(t *testing.T, write string) {
	t.Setenv("REA_CACHE_DIR", t.TempDir())
	t.Setenv("REA_STATE_DIR", t.TempDir())
	t.Setenv("REA_TEAM_STORE_WRITE", write)
}

// objects returns the content of each item in a team store, by its path.
func objects(t *testing.T, dir string) map[string][]byte {
	frames, err := zstd.NewReader(nil)
	testenv.Must(t, err)
	defer frames.Close()
	found := map[string][]byte{}
	testenv.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found[path], err = frames.DecodeAll([]byte(testenv.Content(t, path)), nil)
		}
		return err
	}))
	return found
}

func copyFixture(t *testing.T, name, to string) string {
	testenv.Must(t, errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, []byte(testenv.Content(t, testenv.Fixture(t, name))), 0o600)))
	return to
}

func replayed(record canon.Value) bool {
	return strings.Contains(record.String(), evidence.ReplaySentence)
}

func TestAnswerReachesAColleagueWithoutItsPath(t *testing.T) {
	shared := useTeam(t)
	first := succeed(t, "analyze", copyFixture(t, "ledger-x86_64", filepath.Join(t.TempDir(), "secret-client", "secret-product")))
	held := objects(t, shared)
	for path, content := range held {
		if bytes.Contains(content, []byte("secret-")) || strings.Contains(path, "secret-") {
			t.Errorf("%s names the file: %s", path, content)
		}
	}
	anotherMachine(t, "")
	theirs := testenv.Fixture(t, "ledger-x86_64")
	second := succeed(t, "analyze", theirs)
	if len(held) != 1 || replayed(first) || !replayed(second) || !second.Get("evidence_id").Equal(first.Get("evidence_id")) || second.Get("subject").Get("local_path").Text() != theirs {
		t.Errorf("with %d objects, the colleague got %s", len(held), second)
	}
	if succeed(t, "analyze", testenv.Fixture(t, "ledger-arm64-O1")); len(objects(t, shared)) != 1 {
		t.Error("a reader wrote")
	}
	testenv.Must(t, os.RemoveAll(shared))
	if _, stdout, stderr := rea(t, "analyze", theirs); !replayed(canon.Value(stdout)) || stderr != "" {
		t.Errorf("a repeated question went to the team store: %s", stderr)
	}
}

func TestAnswerThatWasRewrittenIsAMiss(t *testing.T) {
	shared, ledger := useTeam(t), testenv.Fixture(t, "ledger-x86_64")
	want := succeed(t, "analyze", ledger)
	frames, err := zstd.NewWriter(nil)
	testenv.Must(t, err)
	for path, content := range objects(t, shared) { // the checksum is right, and only the Evidence id is not
		testenv.Must(t, os.WriteFile(path, frames.EncodeAll(bytes.Replace(content, []byte(`"procedure_count":`), []byte(`"procedure_count":1`), 1), nil), 0o600))
	}
	anotherMachine(t, "")
	if got := succeed(t, "analyze", ledger); !got.Equal(want) {
		t.Errorf("got %s", got)
	}
}

func TestEphemeralAndRecordedCommandsIgnoreTheTeam(t *testing.T) {
	shared, ledger := useTeam(t), testenv.Fixture(t, "ledger-x86_64")
	succeed(t, "analyze", ledger)
	for _, flag := range []string{"--ephemeral", "--record=" + filepath.Join(t.TempDir(), "calls.jsonl")} {
		anotherMachine(t, "1")
		succeed(t, "analyze", testenv.Fixture(t, "ledger-arm64-O1"), flag)
		if replayed(succeed(t, "analyze", ledger, flag)) || len(objects(t, shared)) != 1 {
			t.Errorf("%s used the team store", flag)
		}
	}
}

func TestTeamStoreThatFailsCostsOneLine(t *testing.T) {
	shared := useTeam(t)
	if team := succeed(t, "cache", "status").Get("team_store"); team.Get("readable").String() != "true" || team.Get("writable").String() != "true" {
		t.Errorf("the status is %s", team)
	}
	testenv.Must(t, os.Remove(shared))
	if status, _, stderr := rea(t, "analyze", testenv.Fixture(t, "ledger-x86_64")); status != 0 || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, "team store") {
		t.Errorf("status %d, and it said %q", status, stderr)
	}
	if status, stdout, _ := rea(t, "cache", "status", "--format", "text"); status != 0 || !strings.Contains(stdout, "cannot be read: the folder does not exist") {
		t.Errorf("status %d, and it printed %s", status, stdout)
	}
}

func TestWarmTakesFoldersAndGoesOnPastABadFile(t *testing.T) {
	useTeam(t)
	dir := t.TempDir()
	good := copyFixture(t, "ledger-x86_64", filepath.Join(dir, "b", "app"))
	copyFixture(t, "ledger-universal", filepath.Join(dir, "c"))
	for name, content := range map[string]string{"a-cut": testenv.Content(t, good)[:100], "notes.txt": "MZ is how it starts", "empty": "", "run.sh": "#!/bin/sh", "A.class": "\xca\xfe\xba\xbe\x00\x00\x00\x41"} {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	for _, outcome := range []string{"analysed", "stored"} {
		status, stdout, stderr := rea(t, "cache", "warm", "--jobs=2", dir, filepath.Join(dir, "notes.txt"))
		report, err := canon.Parse([]byte(stdout))
		testenv.Must(t, err)
		got := testenv.Column(report.Get("files").Elements(), func(file canon.Value) string {
			return filepath.Base(file.Get("path").Text()) + " " + file.Get("outcome").Text()
		})
		if want := "a-cut failed,app " + outcome + ",c " + outcome + ",notes.txt failed"; strings.Join(got, ",") != want || status != 1 || !strings.Contains(stderr, "[4/4]") {
			t.Errorf("status %d, outcomes %q, progress %q", status, got, stderr)
		}
	}
	if anotherMachine(t, ""); !replayed(succeed(t, "analyze", good)) {
		t.Error("a colleague had no use of it")
	}
}

func TestWarmRefusesWhatCannotWork(t *testing.T) {
	useTeam(t)
	refused := func(phrase string, args ...string) {
		t.Helper()
		if status, stdout, stderr := rea(t, append([]string{"cache", "warm"}, args...)...); status != 1 || !strings.Contains(stdout, phrase) || stderr != "" {
			t.Errorf("%s: status %d, %s%s", args, status, stdout, stderr)
		}
	}
	ledger := testenv.Fixture(t, "ledger-x86_64")
	refused("holds no ELF", t.TempDir())
	refused("no provider", "--provider=mistyped", ledger, ledger)
	refused("keeps nothing", "--provider=replay", ledger)
	t.Setenv("REA_EPHEMERAL", "1")
	refused("nothing would be kept", ledger)
}

func TestAnnotatedAnswerReachesOnlyAColleagueWithTheSameAnnotations(t *testing.T) {
	shared, ledger := useTeam(t), testenv.Fixture(t, "ledger-arm64-O1")
	under := func(entries string) canon.Value {
		path := filepath.Join(t.TempDir(), "secret-notes.rea")
		testenv.Must(t, os.WriteFile(path, []byte("rea-annotations 1\ntarget sha256:"+canon.SHA256(testenv.Content(t, ledger))+"\n"+entries), 0o600))
		return succeed(t, "procedure-info", ledger, "0x100000638", "--annotations", path)
	}
	first := under("0x100000638 name growth\n0x100000690 name sum\n")
	for path, content := range objects(t, shared) {
		if bytes.Contains(content, []byte("secret-")) {
			t.Errorf("%s names the annotations file: %s", path, content)
		}
	}
	for _, c := range []struct {
		entries, name string
		fetched       bool
	}{
		{"# In another order.\n0x100000690 name sum\n0x100000638 name growth\n", "growth", true},
		{"0x100000638 name rise\n0x100000690 name sum\n", "rise", false},
		{"", "_percent_change", false},
	} {
		anotherMachine(t, "")
		got := under(c.entries)
		if got.Get("normalized_result", "name").Text() != c.name || replayed(got) != c.fetched || got.Get("evidence_id").Equal(first.Get("evidence_id")) != c.fetched {
			t.Errorf("under %q, the colleague got %s", c.entries, got)
		}
	}
}
