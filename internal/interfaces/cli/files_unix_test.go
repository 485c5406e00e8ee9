//go:build unix

package cli

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/internal/testenv"
)

func process(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), actAsRea+"=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func TestSixteenCommandsShareTheirFiles(t *testing.T) {
	const commands = 16
	snapshotPath, bundlePath := filepath.Join(t.TempDir(), "snapshot.json"), filepath.Join(t.TempDir(), "bundle.json")
	var running []*exec.Cmd
	for n := range commands {
		cmd := process(t, read(t, n, "--snapshot", snapshotPath, "--bundle", bundlePath)...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		running = append(running, cmd)
	}
	for _, cmd := range running {
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	}
	if s, err := snapshot.Read(snapshotPath); err != nil || len(s.Entries()) != commands {
		t.Errorf("the snapshot lost answers: %v", err)
	}
	if b, err := evidence.ReadBundle(bundlePath); err != nil || len(b.Records) != commands {
		t.Errorf("the bundle lost records: %v", err)
	}
}

// expectUnharmed runs a command that cannot save to path, and checks what the user is left with.
func expectUnharmed(t *testing.T, cmd *exec.Cmd, path, code string) {
	t.Helper()
	before, _ := os.ReadFile(path)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, _ := cmd.Output()
	if cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(stdout, []byte(`"evidence_id"`)) || !strings.Contains(stderr.String(), code) {
		t.Errorf("%v\n%.200s\n%s", cmd.ProcessState, stdout, &stderr)
	}
	after, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); !bytes.Equal(before, after) || len(entries) != 1 {
		t.Errorf("the file changed, or has company: %v", entries)
	}
}

func TestNoRoomLeavesTheOldFile(t *testing.T) {
	for _, flag := range []string{"--snapshot", "--bundle"} {
		path := filepath.Join(t.TempDir(), "file.json")
		succeed(t, read(t, 0, flag, path)...)
		// A limit on file size fails a write part of the way through, as a full disk does.
		cmd := process(t, read(t, 1, flag, path)...)
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 1 && exec "$@"`, "sh"}, cmd.Args...)
		expectUnharmed(t, cmd, path, "resource_constraint")
	}
}

func TestReadOnlyFolderLeavesTheOldFile(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "file.json")
	succeed(t, read(t, 0, "--snapshot", path)...)
	if err := os.Chmod(folder, 0o500); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Chmod(folder, 0o700) })
	succeed(t, read(t, 0, "--snapshot", path)...) // a hit writes nothing
	cmd := process(t, read(t, 1, "--snapshot", path)...)
	if os.Geteuid() == 0 {
		withoutRootsPowers(t, cmd)
	}
	expectUnharmed(t, cmd, path, "access_denied")
}

// withoutRootsPowers makes file modes bind a command that root starts.
func withoutRootsPowers(t *testing.T, cmd *exec.Cmd) {
	setpriv, err := exec.LookPath("setpriv")
	drop := []string{"--bounding-set=-dac_override"}
	if err != nil || exec.Command(setpriv, append(drop, "true")...).Run() != nil {
		t.Skip("root ignores a folder's mode, and setpriv cannot change that here")
	}
	cmd.Path, cmd.Args = setpriv, append(append([]string{"setpriv"}, drop...), cmd.Args...)
}

func TestSignalGivesItsExitStatus(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		cmd := process(t, "mcp")
		stdin, _ := cmd.StdinPipe()
		stdout, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		_, _ = stdin.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n"))
		_, _ = stdout.Read(make([]byte, 1)) // it is up
		_ = cmd.Process.Signal(signal)
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 128+int(signal) {
			t.Errorf("%v: %v", signal, cmd.ProcessState)
		}
	}
}

func TestClosedPipeLosesNoFile(t *testing.T) {
	for _, stream := range []string{"stdout", "stderr", "both"} {
		folder := t.TempDir()
		args := read(t, 0)
		for _, flag := range []string{"snapshot", "bundle", "record"} {
			args = append(args, "--"+flag, filepath.Join(folder, flag))
		}
		reader, closed, err := os.Pipe()
		testenv.Must(t, err)
		reader.Close()
		var stderr bytes.Buffer
		cmd, want := process(t, args...), 128+int(syscall.SIGPIPE)
		switch stream {
		case "stdout":
			cmd.Stdout, cmd.Stderr = closed, &stderr
		case "stderr": // the error is written there
			cmd.Args, cmd.Stderr, want = append(cmd.Args, "--filter-output", "nothing", "--format", "text"), closed, 1
		default:
			cmd.Stdout, cmd.Stderr = closed, closed
		}
		_ = cmd.Run()
		closed.Close()
		if saved, _ := os.ReadDir(folder); len(saved) != 3 || cmd.ProcessState.ExitCode() != want || stderr.Len() > 0 {
			t.Errorf("with %s closed: %v, and saved %v\n%s", stream, cmd.ProcessState, saved, &stderr)
		}
	}
}

func TestFailedOutputHidesNoFailedSave(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "no-such-folder")
	status, stdout, stderr := rea(t, read(t, 0, "--filter-output", "nothing", "--snapshot", folder+"/s.json", "--bundle", folder+"/b.json")...)
	if said := stdout + stderr; status != 1 || !strings.Contains(said, "s.json") || !strings.Contains(said, "b.json") {
		t.Errorf("status %d\n%s", status, said)
	}
}

func TestPathsFromAClientsSettingsMayStartWithATilde(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("REA_CACHE_DIR", "~/cache")
	t.Setenv("REA_EPHEMERAL", "")
	succeed(t, read(t, 0)...)
	succeed(t, read(t, 0, "--record", "~/calls.jsonl")...)
	t.Setenv("REA_TRANSCRIPT", "~/calls.jsonl")
	t.Setenv("REA_REPLAY_LOG", "~/log")
	succeed(t, read(t, 0, "--provider", "replay")...)
	if made, _ := os.ReadDir(home); len(made) != 3 {
		t.Errorf("the home folder holds %v", made)
	}
}

func TestServerSavesWhenItsOutputFails(t *testing.T) {
	path := filepath.Join(t.TempDir(), "snapshot.json")
	t.Setenv("REA_REPLAY_FAULTS", "list_strings=delay:1h")
	cmd := process(t, "mcp", "--provider", "replay")
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	testenv.Must(t, cmd.Start())
	replies, id := bufio.NewReader(stdout), 0
	send := func(method, params string, awaited bool) {
		id++
		fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
		if awaited {
			_, _ = replies.ReadString('\n')
		}
	}
	send("initialize", `{"capabilities":{},"clientInfo":{"name":"test","version":"1"},"protocolVersion":"2025-06-18"}`, true)
	send("tools/call", fmt.Sprintf(`{"name":"open_binary","arguments":{"path":%q}}`, testenv.Fixture(t, "ledger-arm64-O1")), true)
	send("tools/call", `{"name":"list_segments"}`, true)
	send("tools/call", `{"name":"list_strings"}`, false)
	send("tools/call", fmt.Sprintf(`{"name":"close_binary","arguments":{"snapshot_path":%q}}`, path), false)
	stdout.Close()
	send("ping", `{}`, false)
	_ = cmd.Wait()
	if s, err := snapshot.Read(path); err != nil || len(s.Entries()) != 1 || cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("%v: %v", cmd.ProcessState, err)
	}
}
