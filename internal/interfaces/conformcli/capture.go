package conformcli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/conform/capture"
	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay TRANSCRIPT...",
		Short: "Send recorded requests to rea, and compare its replies",
		Long: "Send recorded CLI and MCP requests to a rea, and compare its replies with the recorded ones.\nThat rea takes the provider's answers from the recording, so no Ghidra is needed.\n\n" +
			"Each argument is a file or folder of captures, JSON-RPC logs, transcripts, bundles or snapshot files.",
		Example: "  rea-conform record -o session.jsonl -- rea function app main\n  rea-conform replay session.jsonl",
		Args:    cobra.MinimumNArgs(1),
	}
	findEngine, finish := engineFlag(cmd), reportFlags(cmd, (*report.Report).WriteText)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		rea, err := findEngine()
		if err != nil {
			return err
		}
		r, err := capture.Replay(cmd.Context(), rea.Command, paths)
		if err != nil {
			return err
		}
		return finish(r)
	}
	return cmd
}

// captureCommand is `record -o FILE -- COMMAND`. It exits as the command did.
func captureCommand(cmd *cobra.Command, output string, command []string) error {
	recorded, err := capture.Record(cmd.Context(), userfile.ExpandHome(output), capture.Program{
		Command: command, Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
	})
	if err != nil {
		return err
	}
	if recorded.Unreadable {
		fmt.Fprintln(cmd.ErrOrStderr(), "rea-conform: the command's output is not JSON, so it cannot be replayed; add --format json to the command.")
	}
	if recorded.ExitStatus != 0 {
		return exitStatus(recorded.ExitStatus)
	}
	return nil
}
