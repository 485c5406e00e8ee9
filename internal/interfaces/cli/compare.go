package cli

import (
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/interfaces/render"
)

func (a *app) compareFunctionsCommand() *cobra.Command {
	var flags inquiryFlags
	cmd := &cobra.Command{
		Use: "compare-functions OLD NEW PROCEDURE [NEW_PROCEDURE]", GroupID: commonGroup,
		Short:   "Show what changed in a function between two builds",
		Long:    "Show what changed in a function between two builds.\n\nGive NEW_PROCEDURE if the function has another name or address in the new build. To have rea find it, use diff --function.",
		Example: "  rea compare-functions " + exampleTarget + " fixtures/ledger-arm64-O2 _total",
		Args:    argumentCount(3, 4),
		RunE: func(cmd *cobra.Command, args []string) error {
			dossiers, err := a.askBoth(cmd, &flags, [2]string{args[0], args[1]}, [2]string{args[2], args[len(args)-1]})
			if err != nil {
				return err
			}
			comparison, err := workflow.CompareFunctions(dossiers[0], dossiers[1])
			if err != nil {
				return err
			}
			unsaved := flags.addToBundle(dossiers[0], dossiers[1], comparison)
			return firstOf(a.notice, a.result(comparison, func(p *render.Page) { p.Comparison(comparison, dossiers[0], dossiers[1]) }), unsaved)
		},
	}
	flags.addBundle(cmd)
	flags.add(cmd, a.registry)
	return cmd
}

// askBoth gets a dossier from each of two binaries, side by side.
func (a *app) askBoth(cmd *cobra.Command, flags *inquiryFlags, paths, procedures [2]string) (dossiers [2]*evidence.Record, err error) {
	ctx, stopProgress := a.showProgress(cmd.Context())
	defer stopProgress()
	notice := onceEach(a.notice)
	group, ctx := errgroup.WithContext(ctx)
	for i, path := range paths {
		group.Go(func() error {
			return flags.inquire(ctx, path, notice, func(in *inquiry) (err error) {
				parameters := canon.Join(canon.Object{"procedure": canon.Quote(procedures[i])})
				if dossiers[i], err = in.Execute(ctx, session.Request{Operation: ops.AnalyzeFunction, Parameters: parameters}); err != nil {
					inFile := *fault.From(err)
					inFile.Message = path + ": " + inFile.Message
					return &inFile
				}
				return nil
			})
		})
	}
	err = group.Wait()
	return dossiers, err
}
