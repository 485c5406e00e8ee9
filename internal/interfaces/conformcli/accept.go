package conformcli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/harness/baseline"
	"github.com/rea-conform/rea/internal/interfaces/render"
	"github.com/rea-conform/rea/internal/plumbing/display"
)

func acceptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accept BASELINE",
		Short: "Update a baseline with the answers of the last check",
		Long: "Update the baseline with the answers of the last check: all of them, or those that the flags select.\n" +
			"If one of them differs although the profile digest is the same, nothing is updated, and the exit status is 1.",
		Example: "  rea-conform accept baseline\n  rea-conform accept baseline --verdict changed --function '^parse_'",
		Args:    exactly("BASELINE"),
	}
	var options baseline.AcceptOptions
	var binary, function pattern
	flags := cmd.Flags()
	verdicts := flags.StringSlice("verdict", nil, "only the cases with one of these `VERDICTS`")
	flags.StringSliceVar(&options.Operations, "operation", nil, "only the cases of one of these `OPERATIONS`")
	flags.Var(&binary, "binary", "only the binaries whose name matches")
	flags.Var(&function, "function", "only the functions whose name or entry address matches")
	flags.BoolVar(&options.Force, "force", false, "also accept answers that differ under the same profile digest")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options.Binary, options.Function = binary.Regexp, function.Regexp
		for _, name := range *verdicts {
			options.Verdicts = append(options.Verdicts, report.Verdict(name))
			if !slices.Contains(report.Verdicts, report.Verdict(name)) {
				return fmt.Errorf("%q is not a verdict; choose from changed, reworded, added, missing, failed, drifted, same and skipped", name)
			}
		}
		accepted, err := baseline.Accept(cmd.Context(), args[0], options)
		if _, drifted := errors.AsType[*baseline.DriftError](err); drifted {
			fmt.Fprintln(cmd.ErrOrStderr(), "rea-conform:", explained(err))
			return errDiffers
		} else if err != nil {
			return err
		}
		text := []byte(describeAccepted(accepted))
		if formatOf(cmd) == jsonFormat {
			text = render.JSON(canon.MustMarshal(accepted))
		}
		_, err = cmd.OutOrStdout().Write(text)
		return err
	}
	return cmd
}

func describeAccepted(a baseline.Accepted) string {
	text := "There is nothing to accept.\n"
	if len(a.Files) > 0 {
		text = "Accepted: " + report.Counts(a.Taken) + "\n"
	}
	for _, file := range a.Files {
		text += "  " + display.Escape(file) + "\n"
	}
	if len(a.Left) > 0 {
		text += "Left as they were: " + report.Counts(a.Left) + "\n"
	}
	if a.UncheckedShards != nil {
		text += "Shards that have left no check in the baseline's folder: " + strings.Join(a.UncheckedShards, ", ") + "\n"
	}
	if a.Drift > 0 {
		text += baseline.NeedsNewParameter + "\n"
	}
	return text
}
