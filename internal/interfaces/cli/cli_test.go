package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/internal/registry"
	"github.com/rea-conform/rea/internal/testenv"
)

// TestMain lets the test binary act as rea, and keeps every test away from the user's settings.
func TestMain(m *testing.M) {
	if os.Getenv(actAsRea) != "" {
		os.Exit(Main(registry.Registry{}))
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "REA_") {
			os.Unsetenv(name)
		}
	}
	os.Setenv("REA_EPHEMERAL", "1")
	os.Exit(m.Run())
}

const actAsRea = "TEST_ACT_AS_REA"

func rea(t testing.TB, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	status = Run(t.Context(), registry.Registry{}, args, nil, &out, &errs)
	return status, out.String(), errs.String()
}

func succeed(t testing.TB, args ...string) canon.Value {
	t.Helper()
	status, stdout, stderr := rea(t, args...)
	value, err := canon.Parse([]byte(stdout))
	if status != 0 || err != nil {
		t.Fatalf("rea %s: status %d, %v\n%s%s", args, status, err, stdout, stderr)
	}
	return value
}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	for _, sub := range cmd.Commands() {
		visit(sub)
		eachCommand(sub, visit)
	}
}

func TestEveryCommandHasAnExampleAndThoseOnFixturesWork(t *testing.T) {
	t.Chdir(testenv.Root(t))
	ran := 0
	eachCommand((&app{output: new(output)}).root(nil), func(cmd *cobra.Command) {
		example, _, _ := strings.Cut(strings.TrimSpace(cmd.Example), "\n")
		if !strings.HasPrefix(example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		if !strings.Contains(example, exampleTarget) {
			return
		}
		for _, format := range formats {
			if status, stdout, stderr := rea(t, append(shellWords(example)[1:], "--provider", "replay", "--format", format)...); status != 0 || stdout == "" {
				t.Errorf("%s as %s: status %d\n%s%s", example, format, status, stdout, stderr)
			}
		}
		ran++
	})
	if ran < 38 {
		t.Errorf("only %d examples ran", ran)
	}
}

// shellWords splits a command line at the spaces outside quotes.
func shellWords(line string) []string {
	var quote rune
	words := strings.FieldsFunc(line, func(r rune) bool {
		if r == quote {
			quote = 0
		} else if quote == 0 && (r == '"' || r == '\'') {
			quote = r
		}
		return r == ' ' && quote == 0
	})
	for i, word := range words {
		if word[0] == '"' || word[0] == '\'' {
			words[i] = word[1 : len(word)-1]
		}
	}
	return words
}

func TestMistakesOnTheCommandLine(t *testing.T) {
	for line, want := range map[string]string{
		"functoin x --provider replay":         `COMMAND_NOT_FOUND No command matches "functoin". Nearest: "function", "functions".`,
		"snapshot check x":                     "COMMAND_NOT_FOUND",
		"function":                             "invalid_request Wrong number of arguments (0). Usage: rea function PATH PROCEDURE",
		"function x":                           "invalid_request The argument procedure is missing",
		"function x a --procedure b":           "invalid_request The procedure is given twice",
		"function x a --nope":                  "invalid_request unknown flag: --nope",
		"function x a --format toon":           "invalid_request The flag --format takes text, json, jsonl, yaml",
		"function x a --transcript t":          "invalid_request The flag --transcript works only with",
		"read-bytes x 0x1 --length many":       "invalid_request The argument length takes a whole number",
		"decompile x f --file-offset 0x1":      "invalid_request Give a procedure or --file-offset",
		"search x a --kind bytes":              "invalid_request The flag --kind takes",
		"batch-decompile x":                    "invalid_request Give the functions to decompile, or --all",
		"set-addresses-names x 0x1":            "invalid_request Give each address once",
		"analyze x --filter-output rows[2,1]":  "invalid_request The flag --filter-output",
		"query-id x analyze_function {":        "invalid_request The parameters cannot be read",
		"analyze no-such-file --provider auto": "target_unavailable Cannot read the target",
	} {
		status, stdout, _ := rea(t, strings.Fields(line)...)
		envelope, _ := canon.Parse([]byte(stdout))
		if got := envelope.Get("code").Text() + " " + envelope.Get("message").Text(); status != 1 || !strings.HasPrefix(got, want) {
			t.Errorf("rea %s: status %d, %s", line, status, got)
		}
	}
	if status, stdout, stderr := rea(t, "function", "--nope", "--format", "text"); status != 1 || stdout != "" || !strings.HasPrefix(stderr, "rea: unknown flag") {
		t.Errorf("in text: status %d, stdout %q, stderr %q", status, stdout, stderr)
	}
}

func TestHelpOpensWithADozenCommands(t *testing.T) {
	_, help, _ := rea(t, "--help")
	_, first, _ := strings.Cut(help, "Start here:\n")
	first, _, _ = strings.Cut(first, "\n\n")
	if n := len(strings.Split(first, "\n")); n != 12 || !strings.Contains(first, "  functions ") {
		t.Errorf("it opens with %d:\n%s", n, first)
	}
}

func TestShortAndLongCommandsGiveOneRecord(t *testing.T) {
	ask := func(command string) canon.Value {
		return succeed(t, command, testenv.Fixture(t, "ledger-arm64-O1"), "_grade", "--provider", "replay")
	}
	if short, long := ask("callers"), ask("procedure-callers"); !short.Equal(long) {
		t.Errorf("%s\n%s", short, long)
	}
}

func TestFilteredAndWrappedOutput(t *testing.T) {
	got := succeed(t, "list-procedures", testenv.Fixture(t, "ledger-arm64-O1"), "--provider", "replay", "--full-output", "--filter-output", "operation,normalized_result[3,5].value")
	const want = `{"data":{"normalized_result":[{"value":"_percent_change"},{"value":"_grade"}],"operation":"list_procedures"},"meta":{"command":"list-procedures"},"ok":true}`
	if got.String() != want {
		t.Error(got)
	}
}

func TestCapturedSnapshotAnswersWithoutBinaryOrGhidra(t *testing.T) {
	t.Setenv("GHIDRA_INSTALL_DIR", t.TempDir())
	path := testenv.Shared(t, "vectors", "snapshot-6.7.0.json")
	digest := "sha256:" + testenv.ReadJSON(t, path).Get("target", "sha256").Text()
	for capture, command := range map[string][]string{"06-function-percent-change.json": {"function", digest, "_percent_change"}, "05-analyze-arm64-O1.json": {"analyze", digest}} {
		got, want := succeed(t, append(command, "--snapshot", path)...), testenv.ReadJSON(t, testenv.Shared(t, "capture", capture))
		if !got.Get("evidence_id").Equal(want.Get("evidence_id")) || !strings.Contains(got.String(), evidence.ReplaySentence) {
			t.Errorf("%s gave %s", command[0], got.Get("evidence_id"))
		}
	}
	older := succeed(t, "function", digest, "_percent_change", "--snapshot", testenv.Shared(t, "vectors", "snapshot-6.5.0.json"))
	if got := older.Get("analysis_profile", "digest").Text(); !strings.HasPrefix(got, "966e6016") {
		t.Errorf("the older file answered under the profile %s", got)
	}
}

// read asks the builtin provider a question that is different for each n.
func read(t testing.TB, n int, more ...string) []string {
	return append([]string{"read-bytes", testenv.Fixture(t, "ledger-arm64-O1"), "0x100000000", "--length", fmt.Sprint(n + 1), "--provider", "builtin"}, more...)
}

func TestFailedSaveStillPrintsTheAnswer(t *testing.T) {
	path := filepath.Join(t.TempDir(), "no-such-folder", "file.json")
	for _, flag := range []string{"--snapshot", "--bundle"} {
		status, stdout, stderr := rea(t, read(t, 3, flag, path)...)
		if answer, err := canon.Parse([]byte(stdout)); status != 1 || err != nil || answer.Get("evidence_id") == nil || !strings.Contains(stderr, "Cannot write the") {
			t.Errorf("%s: status %d\n%s%s", flag, status, stdout, stderr)
		}
	}
}
