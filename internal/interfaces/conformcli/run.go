package conformcli

import (
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/conform"
	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/internal/plumbing/display"
	"github.com/rea-conform/rea/internal/registry"
	"github.com/rea-conform/rea/provider/replay"
)

func runCommand(known registry.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [DIR...]",
		Short: "Run the conformance suite against a rea",
		Long: "Run the built-in conformance scripts, or the .txtar scripts in each DIR, against a rea.\n" +
			"A case is one script on one provider, and is named PROVIDER/SCRIPT.",
		Example: "  rea-conform run\n" +
			"  rea-conform run --rea ./rea --provider replay,builtin --junit report.xml\n" +
			"  rea-conform run --provider ghidra --run snapshot\n" +
			"  rea-conform run testdata/scripts --update",
	}
	options := conform.Options{Variables: known.Variables()}
	flags := cmd.Flags()
	flags.StringSliceVar(&options.Providers, "provider", []string{replay.ID}, "run on the provider `ID`; repeat it for several")
	completeProviders(cmd, known)
	filter := flags.String("run", "", "run only the cases whose name matches `REGEXP`")
	var part shard
	flags.Var(&part, "shard", "run only part I of N equal parts")
	flags.StringVar(&options.KnownFailing, "known-failing", "", "expect the cases listed in `FILE` to fail")
	flags.BoolVar(&options.Update, "update", false, "rewrite the golden files, which are in DIR/../golden")
	flags.IntVar(&options.Jobs, "jobs", 0, "run `N` scripts at a time (default: one for each processor)")
	flags.DurationVar(&options.Timeout, "timeout", conform.DefaultTimeout, "fail a script that runs for longer")
	findEngine, finish := engineFlag(cmd), reportFlags(cmd, (*report.Report).WriteText)
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		rea, err := findEngine()
		if err != nil {
			return err
		}
		options.Rea, options.Dirs, options.Shard, options.Shards = rea.Path, dirs, part.index, part.count
		if options.Run, err = regexp.Compile(*filter); err != nil {
			return fmt.Errorf("--run: %w", err)
		}
		if terminal := cmd.ErrOrStderr(); display.TakesEscapes(terminal) {
			options.Progress = func(done, total int) {
				if done < total {
					display.Redraw(terminal, fmt.Sprintf("%d of %d cases", done, total))
				} else {
					display.Redraw(terminal, "")
				}
			}
		}
		outcome, err := conform.Run(cmd.Context(), options)
		if err != nil {
			return err
		}
		return finish(outcome)
	}
	return cmd
}
