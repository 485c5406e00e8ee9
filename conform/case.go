package conform

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rea-conform/rea/conform/report"
)

func (s *suite) run(ctx context.Context, c scriptCase) report.Case {
	ctx, cancel := withTimeout(ctx, cmp.Or(s.Timeout, DefaultTimeout))
	defer cancel()
	start, t, ended := time.Now(), &outcome{verdict: report.Passed}, make(chan struct{})
	go func() { // as with a testing.T, a failure ends the goroutine
		defer close(ended)
		testscript.RunT(t, s.sandbox.Params(ctx, c.Script))
	}()
	<-ended
	result := report.Case{Group: c.Provider.ID, Name: c.scriptName(), Verdict: t.verdict, Reason: t.reason, Seconds: time.Since(start).Seconds()}
	switch {
	case t.verdict == report.Failed:
		log := strings.ReplaceAll(t.log.String(), c.Path, c.source)
		result.Reason, result.Output = explain(log)
		result.Known = c.known
		if !strings.Contains("\n"+log, "\n> ") {
			result.Verdict = report.Broken // no line of it ran
		}
	case t.verdict == report.Passed && c.known != "":
		result.Verdict, result.Reason = report.Failed, "it passes, but is listed as known to fail at "+c.known
	}
	return result
}

// outcome stands in for a *testing.T, for one script.
type outcome struct {
	verdict report.Verdict
	reason  string
	log     strings.Builder
}

func (o *outcome) end(verdict report.Verdict, reason ...any) {
	o.verdict, o.reason = verdict, fmt.Sprint(reason...)
	runtime.Goexit()
}

func (o *outcome) Skip(reason ...any) {
	if fmt.Sprint(reason...) == "" {
		o.end(report.Broken, "the script skips without giving a reason")
	}
	o.end(report.Skipped, reason...)
}

func (o *outcome) Fatal(reason ...any)                  { o.end(report.Broken, reason...) }
func (o *outcome) FailNow()                             { o.end(report.Failed) }
func (o *outcome) Log(text ...any)                      { fmt.Fprint(&o.log, text...) }
func (o *outcome) Run(_ string, run func(testscript.T)) { run(o) }
func (o *outcome) Parallel()                            {}
func (o *outcome) Verbose() bool                        { return false }

var (
	failure      = regexp.MustCompile(`(?m)^FAIL: (.*)$`)
	sectionTime  = regexp.MustCompile(`(?m) \(\d+\.\d+s\)$`)
	commandStart = regexp.MustCompile(`(?m)^> `)
)

// explain cuts a failed script's log down to the place of the failure, and to
// the last commands with the start of what each printed.
func explain(log string) (reason, output string) {
	const maxCommands, maxLines, maxLastLines, maxColumns = 3, 6, 60, 400
	if found := failure.FindAllStringSubmatch(log, -1); found != nil {
		reason = found[len(found)-1][1]
	}
	sections := commandStart.Split(sectionTime.ReplaceAllString(log, ""), -1)
	var lines []string
	if comments := strings.TrimSpace(sections[0]); comments != "" {
		lines = append(lines, comments[strings.LastIndexByte(comments, '\n')+1:])
	}
	commands := sections[max(1, len(sections)-maxCommands):]
	for i, command := range commands {
		printed, limit := strings.Split("> "+strings.TrimSpace(command), "\n"), maxLines
		if i == len(commands)-1 {
			limit = maxLastLines
		}
		if omitted := len(printed) - limit; omitted > 1 {
			printed = append(printed[:limit], fmt.Sprintf("… %d more lines", omitted))
		}
		for _, line := range printed {
			if len(line) > maxColumns {
				line = strings.ToValidUTF8(line[:maxColumns], "") + "…"
			}
			if line != "" && line != "FAIL: "+reason {
				lines = append(lines, line)
			}
		}
	}
	return reason, strings.Join(lines, "\n")
}
