// Package cli is the rea command.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/internal/plumbing/version"
	"github.com/rea-conform/rea/internal/registry"
)

// Main runs rea with the process's arguments and streams, and returns its exit status.
func Main(providers registry.Registry) int {
	delayFirstCollection()
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A reader that goes away must fail a write, and not end the process before it has saved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		received, _ := (<-signals).(syscall.Signal)
		signal.Stop(signals) // a second signal ends the process at once
		cancel(exitStatus(128 + int(received)))
	}()
	return Run(ctx, providers, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (exitStatus) Error() string { return "rea is stopping" }

// app is one run of rea.
type app struct {
	registry registry.Registry
	stdin    io.Reader
	*output
}

// Run is Main for the given arguments and streams.
func Run(ctx context.Context, providers registry.Registry, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{providers, stdin, newOutput(stdout, stderr)}
	root := a.root(args)
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	var status exitStatus
	if err != nil && !errors.As(err, &status) {
		a.recoverFormat(args)
		a.fail(err)
		status = 1
	} else if a.hungUp {
		status = 128 + exitStatus(syscall.SIGPIPE)
	}
	errors.As(context.Cause(ctx), &status)
	return int(status)
}

// The groups of `rea --help`.
const (
	mainGroup   = "main"
	commonGroup = "common"
	detailGroup = "detail"
	editGroup   = "edit"
	fileGroup   = "files"
)

func (a *app) root(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "rea",
		Short: "Answer questions about a compiled program",
		Long: "rea answers questions about a compiled program. It uses Ghidra if that is installed, and otherwise its own\n" +
			"disassembler. It keeps each answer, so a repeated question is answered at once.",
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
		&cobra.Group{ID: commonGroup, Title: "More questions:"},
		&cobra.Group{ID: editGroup, Title: "More edits (--annotations FILE saves them):"},
		&cobra.Group{ID: fileGroup, Title: "Evidence and the cache:"},
		&cobra.Group{ID: detailGroup, Title: "Detailed questions, mostly for scripts:"},
	)
	root.AddCommand(slices.Concat(a.operationCommands(args), a.bundleCommands(), []*cobra.Command{
		a.diffCommand(), a.compareFunctionsCommand(), a.snapshotCommand(), a.queryIDCommand(), a.exportProgramCommand(), a.cacheCommand(),
		a.mcpCommand(), a.doctorCommand(), a.capabilitiesCommand(),
	})...)
	return root
}
