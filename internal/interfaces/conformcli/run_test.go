package conformcli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/registry"
)

// scriptFolder makes a folder, by the names of its files, and enters it.
func scriptFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func runSuite(t *testing.T, status int, args string, mentions ...string) string {
	t.Helper()
	var output strings.Builder
	if got := execute(t.Context(), registry.Registry{}, strings.Fields("run "+args), nil, &output, &output); got != status {
		t.Errorf("run %s: exit status %d, want %d\n%s", args, got, status, &output)
	}
	for _, text := range mentions {
		if !strings.Contains(output.String(), text) {
			t.Errorf("run %s: the output lacks %q\n%s", args, text, &output)
		}
	}
	return output.String()
}

func TestRunVerdicts(t *testing.T) {
	scriptFolder(t, map[string]string{
		"s/good.txtar":     "\xef\xbb\xbf# As Notepad saves it.\r\njson a.json . is 1\r\n-- a.json --\r\n1\r\n",
		"idle/a.txtar":     "# Only a comment.\n-- file --\ntext\n",
		"s/bad.txtar":      "# It is wrong.\njson a.json . is {\"n\":2}\n-- a.json --\n{\"n\":1}\n",
		"s/replay.txtar":   "needs faults\n",
		"mute/skip.txtar":  "skip\n",
		"twice/a.txtar":    "stop\n-- a --\n-- a --\n",
		"again/good.txtar": "stop\n",
		"empty/notes.md":   "",
		"bad.txt":          "\xef\xbb\xbf# as Notepad saves it\r\nreplay/b* # not fixed yet\r\n",
		"good.txt":         "good\n",
		"stale.txt":        "bad\ngone\n",
	})
	runSuite(t, 1, "s", "bad.txtar:2", "# It is wrong.", `-  "n": 2`, `+  "n": 1`, "1 failed, 2 passed")
	runSuite(t, 0, "s --run good|replay$ --provider replay,builtin", "only replay allows", "1 skipped, 3 passed")
	runSuite(t, 2, "s --run /replay --provider builtin", "1 skipped")
	runSuite(t, 0, "s --known-failing bad.txt", "1 known")
	runSuite(t, 0, "s --known-failing bad.txt --run good")
	runSuite(t, 1, "s --known-failing good.txt --run good", "it passes, but is listed", "good.txt:1")
	for args, cause := range map[string]string{
		"s --known-failing stale.txt":   `stale.txt:2: "gone" matches no case`,
		"s --known-failing missing.txt": "missing.txt",
		"s --run nothing":               "no case matches",
		"s --run (":                     "--run",
		"s --shard 4/4":                 "is empty",
		"s --shard 0/2":                 "I/N",
		"s --provider nonesuch":         "nonesuch",
		"s --rea ./missing":             "cannot find the rea",
		"s again":                       "same name",
		"mute":                          "without giving a reason",
		"twice":                         "would overwrite",
		"idle":                          "has no command",
		"empty":                         "holds no .txtar script",
		"missing":                       "cannot list the scripts",
		"--update":                      "name a folder",
	} {
		runSuite(t, 2, args, cause)
	}
}

func TestRunShardsPartitionTheCases(t *testing.T) {
	scriptFolder(t, map[string]string{"s/a.txtar": "stop\n", "s/b.txtar": "stop\n", "s/c.txtar": "stop\n"})
	var names []string
	for _, part := range []string{"1/2", "2/2"} {
		var r struct{ Cases []struct{ Name string } }
		if err := json.Unmarshal([]byte(runSuite(t, 0, "s --format json --shard "+part)), &r); err != nil {
			t.Fatal(err)
		}
		for _, c := range r.Cases {
			names = append(names, c.Name)
		}
	}
	if want := []string{"a", "c", "b"}; !slices.Equal(names, want) {
		t.Errorf("the shards ran %v, want %v", names, want)
	}
}

func TestRunUpdatesGoldenFiles(t *testing.T) {
	scriptFolder(t, map[string]string{
		"scripts/a.txtar":       "rea procedure-address $LEDGER _percent_change --format text\ngolden address\n",
		"golden/address.golden": "outdated\n",
	})
	runSuite(t, 1, "scripts", "-outdated", "+0x100000638")
	runSuite(t, 0, "scripts --update")
	runSuite(t, 0, "scripts")
}

func TestRunIgnoresTheUsersSettings(t *testing.T) {
	scriptFolder(t, map[string]string{"s/a.txtar": "rea list-segments $LEDGER\nrea list-segments $LEDGER\n! replayed\n", "home/.keep": ""})
	home, err := filepath.Abs("home")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "REA_CACHE_DIR", "REA_TRANSCRIPT"} {
		t.Setenv(name, home)
	}
	t.Setenv("REA_REPLAY_FAULTS", "*=fail")
	t.Setenv("REA_EPHEMERAL", "0")
	runSuite(t, 0, "s --provider replay,builtin", "2 passed")
	if entries, err := os.ReadDir(home); err != nil || len(entries) != 1 {
		t.Errorf("the user's folder holds %v (%v), want it untouched", entries, err)
	}
}

func TestEveryCommandExplainsAnErrorAsText(t *testing.T) {
	const absent = "absent\u202e"
	scriptFolder(t, map[string]string{"s/a.txtar": "stop\n"})
	for _, args := range [][]string{
		{"run", "s", "--known-failing", absent}, {"replay", absent}, {"check", absent}, {"diff", absent, absent}, {"accept", absent},
		{"record", "-o", "base", absent}, {"record", "-o", absent + "/capture.jsonl", "--", "rea"},
	} {
		var output strings.Builder
		status := execute(t.Context(), registry.Registry{}, args, nil, &output, &output)
		if said := output.String(); status != 2 || strings.Contains(said, absent) || !strings.Contains(said, "202e") || !strings.Contains(said, " the path") {
			t.Errorf("%q: exit status %d, and %q; want 2, the path spelled out, and a remedy", args, status, said)
		}
	}
}
