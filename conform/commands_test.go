package conform_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rea-conform/rea/conform"
	"github.com/rea-conform/rea/conform/report"
)

// An assertion that cannot fail would hollow out every script that uses it.
func TestEachAssertionCanFail(t *testing.T) {
	const (
		data     = "\n-- a.json --\n{\"n\":3,\"s\":\"3\",\"rows\":[{\"k\":1},{\"k\":2}],\"limitations\":[]}\n"
		open     = "call open_binary path=$LEDGER\n"
		segments = "rea list-segments $LEDGER"
	)
	failures := [][2]string{
		{"json a.json .n is 4", "does not hold"},
		{"json a.json .s is 3", "does not hold"},
		{"! json a.json .n is 3", "should not hold"},
		{"! json a.json .typo is 3", "nothing at .typo"},
		{"json a.json .rows[2] exists", "does not hold"},
		{"json a.json .rows[k=3] exists", "does not hold"},
		{"json a.json .rows[*].k has 3", "does not hold"},
		{"json a.json .rows length 1", "does not hold"},
		{"json a.json .n length 0", "needs an array"},
		{"json a.json .rows under 10", "does not hold"},
		{"json a.json .s matches 4", "does not hold"},
		{"json a.json .n equals 3", "no test equals"},
		{"json a.json .n is @a.json:.typo", "nothing at"},
		{"edit a.json .typo.deeper 1", "nothing to change"},
		{"unset a.json .typo", "nothing to change"},
		{"! edit a.json .n 1", "usage"},
		{"holds . other", "holds"},
		{"watch a.json\nunwatch", "has not changed"},
		{"needs decompiler", "neither an operation"},
		{"[relpay] stop", "no such condition"},
		{"! " + segments, "want exit status 1"},
		{"rea list-segments missing", "want exit status 0"},
		{segments + "\nreplayed", "lacks the replay sentence"},
		{segments + "\nsaw nothing", "saw start list_segments close"},
		{segments + "\ngolden absent", "no golden file"},
		{"fault * kill\n! " + segments, "want exit status 1"},
		{"fault * kill\n" + open + "! call list_segments", "the server has gone"},
		{"call list_segments", "the request failed"},
		{"! " + open, "should have failed"},
		{"send a binary_session\nawait a\npending a", "answered already"},
		{open + "parts analyze_function procedure=entry", "over 40000"},
		{"truth absent", "no sample absent"},
		{"await never", "no request has the label"},
		{open + "send a list_segments\nawait a\n! progress", "reported progress"},
	}
	if runtime.GOOS != "windows" {
		failures = append(failures, [2]string{"chmod 0640 a.json\nmode a.json 0600", "has mode 0640"})
	}
	folder := t.TempDir()
	for i, failure := range failures {
		write(t, folder, fmt.Sprintf("%02d.txtar", i), failure[0]+data)
	}
	r, err := conform.Run(t.Context(), conform.Options{Rea: self(t), Dirs: []string{folder}})
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range r.Cases {
		script, complaint := failures[i][0], failures[i][1]
		lastLine := fmt.Sprintf(".txtar:%d: ", strings.Count(strings.TrimSpace(script), "\n")+1)
		if c.Verdict != report.Failed || !strings.Contains(c.Reason, lastLine) || !strings.Contains(c.Reason, complaint) {
			t.Errorf("%q %s (%s), want its last line to fail with %q", script, c.Verdict, c.Reason, complaint)
		}
	}
}

func TestInterruptedRunKeepsFinishedCases(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, "a.txtar", "stop\n")
	write(t, folder, "b.txtar", "fault * hold\ncall open_binary path=$LEDGER\ncall list_segments\n")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	r, err := conform.Run(ctx, conform.Options{Rea: self(t), Dirs: []string{folder}, Jobs: 1, Progress: func(int, int) { interrupt() }})
	if err != nil {
		t.Fatal(err)
	}
	if r.Cases[0].Verdict != report.Passed || r.Cases[1].Verdict != report.Broken || r.Status() != report.StatusCouldNotRun {
		t.Errorf("the cases are %+v, want one that passed and one that could not run", r.Cases)
	}
}

func TestScriptThatHangsFails(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, "hang.txtar", "fault * hold\ncall open_binary path=$LEDGER\ncall list_segments\n")
	r, err := conform.Run(t.Context(), conform.Options{Rea: self(t), Dirs: []string{folder}, Timeout: 200 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	if c := r.Cases[0]; c.Verdict != report.Failed {
		t.Errorf("the script %s (%s), want it to fail", c.Verdict, c.Reason)
	}
}
