// Package conformcli is the rea-conform command line.
package conformcli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/harness/baseline"
	"github.com/rea-conform/rea/internal/harness/engine"
	"github.com/rea-conform/rea/internal/interfaces/cli"
	"github.com/rea-conform/rea/internal/plumbing/display"
	"github.com/rea-conform/rea/internal/plumbing/version"
	"github.com/rea-conform/rea/internal/registry"
)

// exitStatus is the error of a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Any other error is printed, and counts as errCouldNotRun.
const (
	errDiffers     exitStatus = report.StatusDiffers
	errCouldNotRun exitStatus = report.StatusCouldNotRun
)

// Main runs the command line in os.Args and returns the exit status.
func Main(providers registry.Registry) int {
	engine.RunIfAsked(cli.Main, providers)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	// A reader that goes away must fail a write, and not end the process before it has saved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return execute(ctx, providers, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

func execute(ctx context.Context, providers registry.Registry, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot(providers)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	var status exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	case cmd != root: // for an unknown command, cobra's suggestions take several lines
		if err = explained(err); err == nil {
			return 128 + int(syscall.SIGPIPE)
		}
	}
	fmt.Fprintln(stderr, "rea-conform:", err)
	return int(errCouldNotRun)
}

// explained gives each of an error's causes with its remedy, on a line that is safe for a terminal.
// A reader that closed the pipe, as head does, needs no explanation.
func explained(err error) error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok && errors.Is(err, syscall.EPIPE) && !errors.As(err, new(*fault.Error)) {
		return nil
	} else if !ok {
		return errors.New(display.Escape(baseline.Explain(err)))
	}
	var lines []error
	for _, cause := range joined.Unwrap() {
		lines = append(lines, explained(cause))
	}
	return errors.Join(lines...)
}

func newRoot(providers registry.Registry) *cobra.Command {
	root := &cobra.Command{
		Use:   "rea-conform",
		Short: "Check that rea and its providers behave as they should",
		Long: "Check that rea and its providers behave as they should.\n\n" +
			"To learn what a new Ghidra changes, record a baseline with the old one, check it with the new one, and\n" +
			"accept the changes. To test a build of rea or a provider of your own, use run.\n\n" +
			"The exit status is 0 if everything passed, 1 if something differs, and 2 if the command could not run.",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	format := textFormat
	root.PersistentFlags().Var(&format, "format", "output format: text or json")
	_ = root.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{string(textFormat), string(jsonFormat)}, cobra.ShellCompDirectiveNoFileComp))
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(runCommand(providers), replayCommand(), recordCommand(providers), checkCommand(providers), diffCommand(), mergeCommand(), acceptCommand())
	return root
}

// engineFlag adds --rea to a command, and returns the way to find what it names.
func engineFlag(cmd *cobra.Command) func() (engine.Engine, error) {
	path := cmd.Flags().String("rea", "", "`PATH` of the rea to test (default: the rea built into this command)")
	return func() (engine.Engine, error) { return engine.Find(*path) }
}
