package capture

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/replay"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// command replays one run of the CLI.
func (r *replayer) command(ctx context.Context, step *transcript.Step) ([]report.Case, error) {
	if step.Exchange == nil {
		return []report.Case{whyNoCommand(step).of(step)}, nil
	}
	fed, err := r.feedOne(step.Entry)
	if err != nil {
		return nil, err
	}
	defer os.Remove(fed)
	return []report.Case{r.run(ctx, step, commandLine(step, fed).Arguments()).of(step)}, nil
}

func (r *replayer) run(ctx context.Context, step *transcript.Step, arguments []string) outcome {
	ctx, cancel := context.WithTimeout(ctx, replyLimit)
	defer cancel()
	cmd := r.rea(ctx, arguments...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = r.folder, &stdout, &stderr, stopGrace
	runErr := cmd.Run()
	value, err := canon.Parse(stdout.Bytes())
	if err != nil {
		return broken(fmt.Errorf("rea printed no JSON: %w", cmp.Or(runErr, err)), stderr.String())
	}
	got, err := transcript.ParseOutput(value)
	if err != nil {
		return unverified(err)
	}
	want := 0
	if got.Err != nil {
		want = 1
	}
	o := judge(step, got)
	if status := cmd.ProcessState.ExitCode(); status != want && o.verdict == report.Same {
		return outcome{verdict: report.Failed, reason: fmt.Sprintf("rea exited with status %d, not %d", status, want), output: stderr.String()}
	}
	return o
}

func unverified(err error) outcome {
	return outcome{verdict: report.Failed, reason: "rea gave a record that does not verify: " + err.Error()}
}

func whyNoCommand(step *transcript.Step) outcome {
	value, failure := step.Reply.Value, step.Reply.Err
	switch {
	case value.Get("healthy") != nil || value.Get("capabilities") != nil:
		return skipped("it describes an installation, and is not compared")
	case value.Get("imported") != nil || value.Get("records") != nil || failure != nil && failure.Code == fault.IntegrityMismatch:
		return skipped(lacksRecords)
	case step.Adrift:
		return skipped(lacksEdit)
	case failure != nil && step.Command == nil:
		return skipped("the recording lacks the command line that led to this error")
	case failure != nil:
		return skipped("the error is not a provider's answer to a question, under a profile that the recording names")
	}
	return skipped("the output is not a whole answer in JSON")
}

// commandLine returns the recorded command line, or else the one that asks the
// record's question, pointed at the transcript and at no file of this machine.
func commandLine(step *transcript.Step, fed string) transcript.CommandLine {
	line, op, captured := transcript.ParseCommandLine(step.Command)
	line.Flags = slices.DeleteFunc(line.Flags, transcript.Flag.AboutTheRun)
	// A flag that is not known to be part of the question might name a file, or ask other questions first.
	if !captured || slices.ContainsFunc(line.Flags, func(flag transcript.Flag) bool {
		return flag.Name != "kind" && flag.Name != "file-offset" && !slices.ContainsFunc(op.Params, func(p ops.Param) bool { return p.Flag() == flag.Name })
	}) {
		line = commandFor(step.Exchange.Question)
	}
	line.Path = target.DigestPrefix + step.Target.SHA256
	line.Flags = append(line.Flags, transcript.Flag{Name: "provider", Value: replay.ID},
		transcript.Flag{Name: "transcript", Value: fed}, transcript.Flag{Name: "format", Value: "json"})
	return line
}

func commandFor(q transcript.Question) transcript.CommandLine {
	op, _ := ops.Find(q.Operation)
	line := transcript.CommandLine{Name: op.PortableCommands()[0]}
	for _, param := range op.Params {
		for _, word := range param.Words(q.Parameters.Get(param.Name)) {
			if param.Positional() {
				line.Positionals = append(line.Positionals, word)
			} else {
				line.Flags = append(line.Flags, transcript.Flag{Name: param.Flag(), Value: word})
			}
		}
	}
	return line
}
