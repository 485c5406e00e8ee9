package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
)

// complete offers function names, if a cache holds their list. It never starts an analysis.
func (q *question) complete(cmd *cobra.Command, args []string, prefix string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	_ = q.inquire(cmd.Context(), args[0], func(string) {}, func(in *inquiry) error { // without a list there is nothing to offer
		listed, err := in.Cached(cmd.Context(), session.Request{Operation: ops.ListProcedures})
		if listed == nil {
			return err
		}
		for _, row := range listed.Result.Elements() {
			if name := row.Get("value").Text(); strings.HasPrefix(name, prefix) && isShellWord(name) {
				names = append(names, name)
			}
		}
		return nil
	})
	return names, cobra.ShellCompDirectiveNoFileComp
}

// isShellWord reports whether every shell takes a name as it stands. Completion scripts evaluate what they are given.
func isShellWord(name string) bool {
	return strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:") == ""
}

func completeWith(cmd *cobra.Command, flag string, choices ...string) {
	// It fails only for a flag that is missing or has a completion already.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}
