package baseline

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay"
)

func TestSweepCoversEveryReadOnlyOperation(t *testing.T) {
	swept := map[string]bool{listFunctions.Operation: true}
	for _, about := range []ops.Subject{ops.Binary, ops.EachFunction, ops.EachFirstCall} {
		for _, question := range sweepQuestions(about, "0x1") {
			swept[question.Operation] = true
		}
	}
	for _, op := range ops.All() {
		if swept[op.Name] != (!op.Mutates && !op.Composed()) {
			t.Errorf("%s: swept is %v", op.Name, swept[op.Name])
		}
	}
}

func TestRecordingTwiceGivesTheSameBytes(t *testing.T) {
	t.Parallel()
	var contents []string
	for _, jobs := range []int{1, 3} {
		dir, provider := t.TempDir(), &release{version: "1"}
		files, err := Record(t.Context(), dir, RecordOptions{Provider: provider, Targets: fixtures(t, ledger, "ledger-universal", ledger), Jobs: jobs})
		if testenv.Must(t, err); len(files) != 3 || provider.analyses.Load() != 3 {
			t.Errorf("a binary and two slices took %d analyses and gave %+v", provider.analyses.Load(), files)
		}
		contents = append(contents, content(t, dir))
	}
	if contents[0] != contents[1] || strings.Contains(contents[0], filepath.ToSlash(testenv.Fixture(t, ledger))) {
		t.Error("the two baselines differ, or hold a path of this machine")
	}
}

func TestInterruptedSweepResumes(t *testing.T) {
	defer func(usual int) { maxJournalBytes = usual }(maxJournalBytes)
	maxJournalBytes = 20 << 10
	whole := &release{version: "1"}
	want, dir := content(t, recorded(t, whole)), t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	first := &release{version: "1"}
	first.alter = func(int, session.Request, *session.Answer) error {
		if first.calls.Load() > whole.calls.Load()*2/3 {
			interrupt()
		}
		return nil
	}
	_, err := Record(ctx, dir, RecordOptions{Provider: first, Targets: fixtures(t, ledger)})
	if !errors.Is(err, context.Canceled) || content(t, dir) != "" {
		t.Fatalf("the interrupted sweep gave %v", err)
	}
	journals, _ := filepath.Glob(folder{dir: dir}.work("sweep-*", "*"))
	if len(journals) < 2 {
		t.Fatalf("the journal was not continued in another file: %q", journals)
	}
	info, err := os.Stat(journals[0])
	testenv.Must(t, err)
	testenv.Must(t, os.Truncate(journals[0], info.Size()-5)) // as a kill can leave it
	second := &release{version: "1"}
	files, err := Record(t.Context(), dir, RecordOptions{Provider: second, Targets: fixtures(t, ledger)})
	testenv.Must(t, err)
	if resumed := int64(files[0].Resumed); resumed == 0 || resumed+second.calls.Load() != whole.calls.Load() || content(t, dir) != want {
		t.Errorf("%d answers were resumed and %d asked, of %d", resumed, second.calls.Load(), whole.calls.Load())
	}
	if _, err := os.Stat(journals[0]); err == nil {
		t.Error("the journal outlived the sweep")
	}
}

func TestShardsJoinToTheWhole(t *testing.T) {
	t.Parallel()
	joined := t.TempDir()
	for shard := 1; shard <= 2; shard++ {
		files, err := Record(t.Context(), t.TempDir(), RecordOptions{Provider: &release{version: "1"}, Targets: fixtures(t, ledger), Selection: Selection{Shard: shard, Shards: 2}})
		testenv.Must(t, err)
		testenv.Must(t, os.Rename(files[0].File, filepath.Join(joined, filepath.Base(files[0].File))))
	}
	r, err := Diff(t.Context(), joined, recorded(t, &release{version: "1"}), DiffOptions{})
	testenv.Must(t, err)
	expect(t, r, 0, "")
	checked(t, joined, &release{version: "2", alter: without("_total")})
	_, err = Accept(t.Context(), joined, AcceptOptions{})
	testenv.Must(t, err)
	expect(t, checked(t, joined, &release{version: "2", alter: without("_total")}), 0, "")
}

func TestRecordReplacesNoAnswerUnasked(t *testing.T) {
	t.Parallel()
	dir := recorded(t, &release{version: "1"})
	before := content(t, dir)
	record := func(provider *release, overwrite bool, filter Selection) error {
		_, err := Record(t.Context(), dir, RecordOptions{Provider: provider, Targets: fixtures(t, ledger), Overwrite: overwrite, Selection: filter})
		return err
	}
	testenv.Must(t, record(&release{version: "1"}, false, Selection{Function: regexp.MustCompile("_total")}))
	mentions(t, record(&release{version: "1"}, true, Selection{Function: regexp.MustCompile("nothing")}), "no function matches")
	mentions(t, record(&release{version: "2"}, false, Selection{}), "another profile")
	mentions(t, record(&release{version: "1", alter: newSignature("_total")}, false, Selection{}), "another answer to procedure_info")
	mentions(t, record(&release{version: "3", alter: func(int, session.Request, *session.Answer) error {
		return fault.New(fault.ExecutionFailure, "The import failed.")
	}}, true, Selection{}), "The import failed.")
	if content(t, dir) != before {
		t.Fatal("the baseline changed")
	}
	if testenv.Must(t, record(&release{version: "2"}, true, Selection{})); content(t, dir) != content(t, recorded(t, &release{version: "2"})) {
		t.Error("overwriting does not give a fresh baseline")
	}
}

func TestLargeSweepIsCompressedAndStillPlays(t *testing.T) {
	t.Parallel()
	large := func(version string) *release {
		return &release{version: version, alter: onInfo("_total", func(_ int, answer *session.Answer) error {
			return setSignature(answer, strings.Repeat("long ", maxPlainBytes/5))
		})}
	}
	dir := recorded(t, large("1"))
	if text := content(t, dir); !strings.Contains(text, compressedSuffix+"\n") || len(text) > maxPlainBytes/20 {
		t.Errorf("the baseline has %d bytes", len(text))
	}
	analysis, err := replay.New(replay.Options{Transcripts: []string{dir}}).Bind(fixtures(t, ledger)[0])
	testenv.Must(t, err)
	_, err = analysis.Call(t.Context(), session.Request{Operation: ops.ListSegments, Parameters: canon.Value("{}")})
	testenv.Must(t, err)
	checked(t, dir, large("2"))
	if _, err = Accept(t.Context(), dir, AcceptOptions{}); err != nil || content(t, dir) != content(t, recorded(t, large("2"))) {
		t.Errorf("accepting does not give a fresh baseline: %v", err)
	}
}
