package conformcli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/harness/baseline"
	"github.com/rea-conform/rea/internal/interfaces/render"
	"github.com/rea-conform/rea/internal/plumbing/display"
	"github.com/rea-conform/rea/internal/registry"
)

func recordCommand(known registry.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "record -o DIR (BINARY | FOLDER)... | record -o FILE -- COMMAND...",
		Short: "Record a baseline of some binaries, or what one command is asked and answers",
		Long: "With binaries, or folders of them, ask every read-only question about every function, and keep the\n" +
			"answers in DIR, one transcript for each binary. If it is interrupted, run it again to go on.\n\n" +
			"After --, run a rea-compatible command or MCP server, and add what it was asked and what it\n" +
			"answered to FILE.",
		Example: "  rea-conform record -o baseline build/app build/libcore.so\n" +
			"  rea-conform record -o calls.jsonl -- rea function build/app main",
		DisableFlagsInUseLine: true,
	}
	flags := cmd.Flags()
	output := flags.StringP("output", "o", "", "the baseline's folder, or the `PATH` of the command's recording")
	overwrite := flags.Bool("overwrite", false, "replace answers in the baseline that differ, without a review")
	var read target.Options
	flags.StringVar(&read.Format, "target-format", "", "give raw-binary for bare machine code, along with --architecture and --entry-point")
	flags.StringVar(&read.Architecture, "architecture", "", "one slice of a universal Mach-O (default: each), or the processor of a raw image: "+target.RawChoices)
	flags.StringVar(&read.EntryPoint, "entry-point", "", "the `ADDRESS` of a raw image's first byte, where its code or its Cortex-M vector table starts")
	sweep := sweepFlags(cmd, known, "auto")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch dash := cmd.ArgsLenAtDash(); {
		case *output == "" || len(args) == 0:
			return errors.New("record needs -o, and binaries or a command; see `rea-conform record --help`")
		case dash > 0:
			return errors.New("record takes binaries or a command after --, not both")
		case dash == 0 && hasSweepFlag(cmd):
			return errors.New("with a command, record takes only -o; give the command its own flags, after --")
		case dash == 0:
			return captureCommand(cmd, *output, args)
		}
		options := baseline.RecordOptions{Selection: sweep.selection(), Jobs: int(sweep.jobs), Overwrite: *overwrite}
		for _, path := range args {
			targets, err := openTargets(cmd, path, read)
			if err != nil {
				return err
			}
			options.Targets = append(options.Targets, targets...)
		}
		var err error
		if options.Provider, err = sweep.chosenProvider(cmd, session.OpenRequest{Path: options.Targets[0].Path, Options: read}); err != nil {
			return err
		}
		progress := showProgress(cmd.ErrOrStderr())
		options.Progress = progress.update
		recorded, err := baseline.Record(cmd.Context(), *output, options)
		progress.stop()
		if errors.Is(err, context.Canceled) {
			fmt.Fprintln(cmd.ErrOrStderr(), "Run the same command again to go on.")
		}
		return errors.Join(err, printRecorded(cmd, recorded))
	}
	return cmd
}

// openTargets takes a binary or a folder, and says which files of a folder it passes over.
func openTargets(cmd *cobra.Command, path string, read target.Options) ([]target.Target, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return baseline.OpenTargets(path, read)
	}
	targets, passedOver, err := baseline.OpenFolder(cmd.Context(), path, read)
	const named = 5
	for _, reason := range passedOver[:min(named, len(passedOver))] {
		fmt.Fprintln(cmd.ErrOrStderr(), "Passed over:", display.Escape(reason.Error()))
	}
	if len(passedOver) > named {
		fmt.Fprintf(cmd.ErrOrStderr(), "Passed over %d files in all.\n", len(passedOver))
	}
	return targets, err
}

// hasSweepFlag reports whether record was given a flag that means nothing to a capture.
func hasSweepFlag(cmd *cobra.Command) bool {
	if cmd.Flags().Changed("format") {
		return cmd.Flags().NFlag() > 2
	}
	return cmd.Flags().NFlag() > 1 // --output
}

func printRecorded(cmd *cobra.Command, recorded []baseline.Recorded) (err error) {
	if formatOf(cmd) == jsonFormat {
		_, err = cmd.OutOrStdout().Write(render.JSON(canon.Join(canon.Object{"recorded": canon.MustMarshal(recorded)})))
		return err
	}
	for _, r := range recorded {
		line := fmt.Sprintf("%s: %d functions, %d answers, profile %.8s…", r.File, r.Functions, r.Answers, r.Profile)
		if r.Failures > 0 {
			line += fmt.Sprintf("; failures of the engine among them: %d", r.Failures)
		}
		if r.Resumed > 0 {
			line += fmt.Sprintf("; from an interrupted sweep: %d", r.Resumed)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), display.Escape(line))
	}
	return err
}
