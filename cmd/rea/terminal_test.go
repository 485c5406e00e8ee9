//go:build unix

package main

import (
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/rea-conform/rea/internal/testenv"
)

// A step is one command of a `console` block with the output that the page shows for it, or a whole `sh` block.
type step struct {
	line             int
	heading, command string
	shown            *string // nil for an sh block, which shows none
}

func stepsOf(page string) (steps []step) {
	var heading, block string
	continued := false
	for i, line := range strings.Split(page, "\n") {
		language, isFence := strings.CutPrefix(line, "```")
		switch last := len(steps) - 1; {
		case isFence && block != "":
			block = ""
		case isFence:
			if block = "```" + language; language == "sh" {
				steps = append(steps, step{line: i + 2, heading: heading})
			}
		case block == "" && strings.HasPrefix(line, "#"):
			heading = line
		case block == "```sh":
			steps[last].command += line + "\n"
		case block != "```console":
		case continued:
			steps[last].command += line + "\n"
			continued = strings.HasSuffix(line, `\`)
		case strings.HasPrefix(line, "$ "):
			steps = append(steps, step{i + 1, heading, line[2:] + "\n", new("")})
			continued = strings.HasSuffix(line, `\`)
		default:
			*steps[last].shown += line + "\n"
		}
	}
	return steps
}

var (
	endOfStep = regexp.MustCompile(`\n<exit status (\d+)>\n`)
	// invisible is what a terminal does not leave on the screen: a line that was redrawn, and spaces at the end of one.
	invisible = regexp.MustCompile(`(?m)^.*\r\x1b\[K|[ \r]+$`)
)

// An outcome is what a step left on the screen, and its exit status.
type outcome struct{ screen, status string }

// typeInto runs the steps in one shell on a terminal, since rea prints text only there. It stops at an sh block that fails.
func typeInto(t *testing.T, shell *exec.Cmd, steps []step) (outcomes []outcome) {
	var script strings.Builder
	for _, s := range steps {
		if s.shown == nil {
			s.command = "set -e\n" + s.command + "set +e\n"
		}
		fmt.Fprintf(&script, "%sstatus=$?; printf '\\n<exit status %%d>\\n' $status; (exit $status)\n", s.command)
	}
	shell.Args = append(shell.Args, "-c", script.String())
	shell.Env = append(shell.Env, "TERM=xterm", "NO_COLOR=1")
	terminal, err := pty.Start(shell)
	testenv.Must(t, err)
	defer terminal.Close()
	written, _ := io.ReadAll(terminal) // a terminal that has closed gives an error, not the end of a file
	_ = shell.Wait()                   // each step has its own status
	screen := invisible.ReplaceAllString(string(written), "")
	statuses := endOfStep.FindAllStringSubmatch(screen, -1)
	for i, part := range endOfStep.Split(screen, len(steps)) {
		if i == len(statuses) {
			return append(outcomes, outcome{part, "unknown, as the shell ended"})
		}
		outcomes = append(outcomes, outcome{endOfStep.ReplaceAllString(part, ""), statuses[i][1]})
	}
	return outcomes
}

// fits reports whether a screen is what a page shows. There, "…" stands for any text within a line, or on its own for any lines.
func fits(shown, screen string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(shown) {
		if line == "…\n" {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(screen)
}

func TestShownOutputMustFitTheScreen(t *testing.T) {
	for shown, want := range map[string]bool{
		"one\ntwo (2)\n": true, "…\ntwo (…)\n": true, "one\n…\ntwo (2)\n": true, "…\n": true,
		"": false, "one\n": false, "two (2)\n": false, "o…)\n": false, "one\nt.o (2)\n": false,
	} {
		if fits(shown, "one\ntwo (2)\n") != want {
			t.Errorf("fits(%q) is not %v", shown, want)
		}
	}
}
