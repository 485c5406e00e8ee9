package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
)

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
