package capture

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// Rea returns a run of the rea under test, which ends with the context.
type Rea func(ctx context.Context, arguments ...string) *exec.Cmd

// replyLimit is how long rea may take over one request, all of whose answers it has been given.
const replyLimit = 2 * time.Minute

// Replay sends the requests in files or folders to a rea that is fed their
// answers, and compares its replies with the recorded ones. An answer that
// was recorded without a request, as in a transcript or a bundle, is asked for
// over MCP. Every file that a request names is moved into a temporary folder.
func Replay(ctx context.Context, rea Rea, paths []string) (*report.Report, error) {
	set, runs, err := transcript.LoadRuns(paths)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "rea-conform-")
	if err != nil {
		return nil, fault.File("make a folder in", os.TempDir(), err)
	}
	defer os.RemoveAll(folder)

	r := &replayer{rea: rea, set: set, folder: folder, fed: map[string]func() (string, error){}}
	runs = append(runs, unasked(set, runs)...)
	cases := make([][]report.Case, len(runs))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, run := range runs {
		group.Go(func() (err error) {
			switch {
			case run.MCP:
				cases[i], err = r.converse(groupCtx, run.Steps)
			case annotated(run.Steps[0]):
				cases[i] = []report.Case{skipped(lacksAnnotations).of(run.Steps[0])}
			default:
				cases[i], err = r.command(groupCtx, run.Steps[0])
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return &report.Report{Command: "replay", Subject: strings.Join(paths, " "), Cases: slices.Concat(cases...)}, nil
}

// annotated is true for a step that cannot be replayed, since its profile holds only the digest of its annotations.
func annotated(step *transcript.Step) bool {
	return step.Header != nil && annotations.DigestIn(step.Header.Profile) != ""
}

type replayer struct {
	rea    Rea
	set    *transcript.Set
	folder string

	mu  sync.Mutex
	fed map[string]func() (string, error)
}

// feed returns a transcript of whole sections, which is written once however many runs use it.
func (r *replayer) feed(headers []*transcript.Header) (string, error) {
	r.mu.Lock()
	var sections []*transcript.Section
	var key string
	for _, h := range headers {
		sections, key = append(sections, r.set.Section(h)), key+fmt.Sprintln(h.Target, h.Profile.Digest)
	}
	if r.fed[key] == nil {
		r.fed[key] = sync.OnceValues(func() (string, error) { return r.write(sections...) })
	}
	written := r.fed[key]
	r.mu.Unlock()
	return written()
}

// feedOne returns a transcript of one answer, so that many commands do not each read them all.
func (r *replayer) feedOne(entry transcript.Entry) (string, error) {
	r.mu.Lock()
	section := &transcript.Section{Header: r.set.Section(entry.Header).Header}
	r.mu.Unlock()
	section.Put(entry.Exchange)
	return r.write(section)
}

func (r *replayer) write(sections ...*transcript.Section) (string, error) {
	file, err := os.CreateTemp(r.folder, "*.jsonl")
	if err != nil {
		return "", fault.File("write a transcript in", r.folder, err)
	}
	defer file.Close()
	if err := transcript.Write(file, sections...); err != nil {
		return "", fault.File("write a transcript in", r.folder, err)
	}
	return file.Name(), nil
}

func caseOf(step *transcript.Step) report.Case {
	c := report.Case{Group: filepath.Base(step.Origin.Path), Target: step.Target.SHA256, Operation: step.Tool, Parameters: step.Arguments}
	switch {
	case step.Exchange != nil:
		c.Operation, c.Parameters, c.Name = step.Exchange.Operation, step.Exchange.Parameters, step.Exchange.String()
	case step.Tool != "":
		c.Name = strings.TrimSpace(fmt.Sprintf("%.80s %.200s", step.Tool, step.Arguments))
	case step.Method != "":
		c.Name = step.Method
	case step.Command != nil:
		c.Name = fmt.Sprintf("%.200s", strings.Join(step.Command, " "))
	default:
		c.Name = "output"
	}
	if step.Origin.Line > 1 {
		c.Name += fmt.Sprintf(" (line %d)", step.Origin.Line)
	}
	return c
}

// outcome is a case without its name.
type outcome struct {
	verdict     report.Verdict
	reason      string
	differences []report.Difference
	output      string
}

func (o outcome) of(step *transcript.Step) report.Case {
	c := caseOf(step)
	c.Verdict, c.Reason, c.Differences, c.Output = o.verdict, o.reason, o.differences, o.output
	return c
}

func skipped(format string, args ...any) outcome {
	return outcome{verdict: report.Skipped, reason: fmt.Sprintf(format, args...)}
}

func broken(err error, log string) outcome {
	return outcome{verdict: report.Broken, reason: err.Error(), output: log}
}
