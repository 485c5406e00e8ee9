package conformcli

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/harness/baseline"
	"github.com/rea-conform/rea/internal/harness/rules"
	"github.com/rea-conform/rea/internal/registry"
)

func checkCommand(known registry.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check BASELINE",
		Short: "Ask a baseline's questions again, and report the answers that changed",
		Long: "Ask a baseline's questions again, without the cache, and give each a verdict. If an answer differs,\n" +
			"the question is asked once more in a new session, to tell an unstable answer from a real change.\n" +
			"The baseline stays as it is until you run accept.",
		Example: "  rea-conform check baseline --targets build --html report.html",
		Args:    exactly("BASELINE"),
	}
	targets := cmd.Flags().StringArray("targets", nil, "a `DIR` or file in which to find the binaries by digest; may be repeated")
	sweep, readRules, finish := sweepFlags(cmd, known, "the recorded one"), rulesFlag(cmd), comparisonFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		collectSooner()
		options := baseline.CheckOptions{Targets: *targets, Selection: sweep.selection(), Jobs: int(sweep.jobs)}
		config, err := sweep.config(cmd)
		if err == nil {
			options.Rules, err = readRules(args[0])
		}
		if err != nil {
			return err
		}
		if sweep.providerID == session.Auto { // as for a snapshot file, the maker is chosen
			sweep.providerID = ""
		}
		options.Provider = func(recordedID string) (session.Provider, error) {
			registration, err := config.Find(cmp.Or(sweep.providerID, recordedID))
			return registration.Provider, err
		}
		progress := showProgress(cmd.ErrOrStderr())
		options.Progress = progress.update
		r, err := baseline.Check(cmd.Context(), args[0], options)
		progress.stop()
		if err != nil {
			return err
		}
		return finish(r)
	}
	return cmd
}

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "diff OLD NEW",
		Short:   "Compare two baselines, transcripts, snapshot files or bundles",
		Example: "  rea-conform diff baseline-12.0.4 baseline-12.1.4 --markdown summary.md",
		Args:    exactly("OLD", "NEW"),
	}
	var function pattern
	cmd.Flags().Var(&function, "function", "only the functions whose name or entry address matches")
	readRules, finish := rulesFlag(cmd), comparisonFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		collectSooner()
		chosen, err := readRules(args[0])
		if err != nil {
			return err
		}
		r, err := baseline.Diff(cmd.Context(), args[0], args[1], baseline.DiffOptions{Function: function.Regexp, Rules: chosen})
		if err != nil {
			return err
		}
		return finish(r)
	}
	return cmd
}

func mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge REPORT.json...",
		Short: "Join the JSON reports of all shards into one report",
		Long: "Join the JSON reports of all shards of a check or a run into the report that one machine would have\n" +
			"given, with its exit status. A shard that is missing or repeated is refused, with exit status 2.",
		Example: "  rea-conform check baseline --shard 1/2 --json shard-1.json\n" +
			"  rea-conform check baseline --shard 2/2 --json shard-2.json\n" +
			"  rea-conform merge shard-*.json --html report.html",
	}
	finish := comparisonFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return exactly("REPORT.json")(cmd, args)
		}
		r, err := baseline.MergeReports(args)
		if err != nil {
			return err
		}
		return finish(r)
	}
	return cmd
}

// collectSooner trades a little time for a quarter of the peak memory. The heap of a
// comparison is mostly text, which the collector need not scan.
func collectSooner() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
}

// rulesFlag adds --rules to a command, and returns the way to read the rules for a baseline.
func rulesFlag(cmd *cobra.Command) func(baselinePath string) (rules.Rules, error) {
	path := cmd.Flags().String("rules", "", "`FILE` of ignored fields and known differences (default: "+rules.FileName+" in the baseline's folder)")
	return func(baselinePath string) (rules.Rules, error) {
		if *path != "" {
			return rules.Read(*path)
		}
		return baseline.RulesFor(baselinePath)
	}
}

func exactly(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s is missing; see `%s --help`", names[len(args)], cmd.CommandPath())
		case len(args) > len(names):
			return fmt.Errorf("the argument %q is one too many; see `%s --help`", args[len(names)], cmd.CommandPath())
		}
		return nil
	}
}
