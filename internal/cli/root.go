// Package cli is the rea command.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/internal/version"
)

// Main runs rea with the process's arguments and streams, and returns its exit status.
func Main() int {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		received, _ := (<-signals).(syscall.Signal)
		signal.Stop(signals) // a second signal ends the process at once
		cancel(exitStatus(128 + int(received)))
	}()
	return Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (exitStatus) Error() string { return "rea is stopping" }

// app is one run of rea.
type app struct {
	stdin io.Reader
	*output
}

// Run is Main for the given arguments and streams.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin, newOutput(stdout, stderr)}
	root := a.root()
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	var status exitStatus
	if err != nil && !errors.As(err, &status) {
		a.recoverFormat(args)
		a.fail(err)
		status = 1
	}
	errors.As(context.Cause(ctx), &status)
	return int(status)
}

// The groups of `rea --help`.
const (
	mainGroup   = "main"
	detailGroup = "detail"
	editGroup   = "edit"
	fileGroup   = "files"
)

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "rea",
		Short: "Answer questions about a binary, as content-addressed Evidence",
		Example: `  rea analyze /bin/ls
  rea trace /bin/ls "invalid line width"
  rea function fixtures/ledger-arm64-O1 _percent_change --provider replay`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	dispatchOnly(root)
	root.FParseErrWhitelist.UnknownFlags = true // so that an unknown command is reported as that
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd, "%v.", err) })
	a.addFormatFlags(root)
	root.AddGroup(
		&cobra.Group{ID: mainGroup, Title: "Start here:"},
		&cobra.Group{ID: detailGroup, Title: "More questions:"},
		&cobra.Group{ID: editGroup, Title: "Edits, which end with the command:"},
		&cobra.Group{ID: fileGroup, Title: "Evidence and the cache:"},
	)
	root.AddCommand(slices.Concat(a.operationCommands(), a.bundleCommands(), []*cobra.Command{
		a.compareFunctionsCommand(), a.snapshotCommand(), a.queryIDCommand(), a.cacheCommand(),
		a.mcpCommand(), a.doctorCommand(), a.capabilitiesCommand(),
	})...)
	return root
}

// commandNotFound is the code that scripts know for an unknown command.
const commandNotFound fault.Code = "COMMAND_NOT_FOUND"

// dispatchOnly makes a command that has only subcommands refuse an unknown one.
func dispatchOnly(cmd *cobra.Command) {
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		var names []string
		for _, sub := range cmd.Commands() {
			names = append(append(names, sub.Name()), sub.Aliases...)
		}
		err := usageError(cmd, "%s", lookup.NotFound(cmd.Name(), "command", args[0], names).Message)
		err.Code = commandNotFound
		return err
	}
}

func usageError(cmd *cobra.Command, format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidRequest, format, args...).Remedy("See `%s --help`.", cmd.CommandPath())
}

// argumentCount accepts from least to most arguments.
func argumentCount(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usageError(cmd, "Wrong number of arguments (%d). Usage: %s", len(args), strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		}
		return nil
	}
}

func completeWith(cmd *cobra.Command, flag string, choices ...string) {
	// It fails only for a flag that is missing or has a completion already.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}
