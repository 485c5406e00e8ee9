package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/internal/interfaces/render"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

func (a *app) bundleCommands() []*cobra.Command {
	commands := []*cobra.Command{a.exportCommand(), a.importCommand(), a.inspectBundleCommand(), a.compareBundlesCommand()}
	for _, cmd := range commands {
		cmd.GroupID = fileGroup
	}
	return commands
}

func (a *app) exportCommand() *cobra.Command {
	var overwrite bool
	cmd := &cobra.Command{
		Use: "evidence-export SOURCE OUTPUT", Short: "Check a bundle, and write a copy in canonical JSON",
		Example: "  rea evidence-export findings.json canonical.json", Args: argumentCount(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			bundle, err := evidence.ReadBundle(args[0])
			if err != nil {
				return err
			}
			var receipt evidence.Exported
			if path := userfile.Absolute(args[1]); overwrite && userfile.SameFile(args[0], path) {
				receipt, err = bundle.AddTo(path) // another command may be adding to it
			} else {
				receipt, err = bundle.Write(path, overwrite)
			}
			if err != nil {
				return err
			}
			return a.result(canon.MustMarshal(receipt).With("unknowns", nil), func(p *render.Page) {
				p.Say("Wrote %d records (%d bytes) to %s.", receipt.Records, receipt.Bytes, receipt.Path)
			})
		},
	}
	cmd.Flags().BoolVar(&overwrite, "overwrite", false, "Replace an existing file")
	return cmd
}

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use: "evidence-import PATH", Short: "Check that every record in a bundle fits its id",
		Example: "  rea evidence-import findings.json", Args: argumentCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			bundle, err := evidence.ReadBundle(args[0])
			if err != nil {
				return err
			}
			receipt := evidence.Imported{Imported: len(bundle.Records), UnknownsAdded: len(bundle.Unknowns), Total: len(bundle.Records)}
			return a.result(receipt, func(p *render.Page) { p.Say("%s is valid: %d records.", args[0], receipt.Total) })
		},
	}
}

func (a *app) inspectBundleCommand() *cobra.Command {
	op := ops.Operation{Name: "inspect-evidence-bundle", Params: append([]ops.Param{{Name: "path", Required: true, Help: "Bundle file"}}, evidence.InspectParams...)}
	detail := parameters{evidence.InspectParams[0]}
	cmd := &cobra.Command{
		Use: op.Name + " PATH", Short: "List the Evidence records in a bundle",
		Long:    "List the Evidence records in a bundle.\n\nIn place of PATH and the flags it also takes one JSON object: {path, detail, filters}.",
		Example: "  rea inspect-evidence-bundle findings.json --operation analyze_function", Args: argumentCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			filters, _ := parameters(evidence.FilterParams).read(cmd, nil) // flags alone cannot disagree
			given, _ := detail.read(cmd, nil)
			given = given.With("path", canon.Quote(args[0])).With("filters", filters)
			var err error
			if strings.HasPrefix(strings.TrimSpace(args[0]), "{") {
				if given, err = canon.Parse([]byte(args[0])); err != nil {
					return usageError(cmd, "The argument cannot be read: %v.", err)
				}
			}
			if given, err = op.Normalize(given); err != nil {
				return err
			}
			return a.inspectBundle(given)
		},
	}
	detail.addFlags(cmd)
	parameters(evidence.FilterParams).addFlags(cmd)
	return cmd
}

func (a *app) inspectBundle(arguments canon.Value) error {
	bundle, err := evidence.ReadBundle(arguments.Get("path").Text())
	if err != nil {
		return err
	}
	shown, err := bundle.Inspect(arguments)
	if err != nil {
		return err
	}
	return a.largeResult(func() canon.Value { return shown }, func(p *render.Page) {
		if summary := new(evidence.Summary); shown.Get("kind") != nil && shown.Decode(summary) == nil {
			p.Records("Records", summary.Records)
		} else {
			p.Value(shown)
		}
	})
}

func (a *app) compareBundlesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "compare LEFT RIGHT", Short: "List the records that two bundles share, and those that only one has",
		Example: "  rea compare monday.json tuesday.json", Args: argumentCount(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			left, err := evidence.ReadBundle(args[0])
			if err != nil {
				return err
			}
			right, err := evidence.ReadBundle(args[1])
			if err != nil {
				return err
			}
			c := evidence.Compare(left, right)
			return a.result(c, func(p *render.Page) {
				p.Records("In both", c.Both)
				p.Records("Only in "+args[0], c.LeftOnly)
				p.Records("Only in "+args[1], c.RightOnly)
			})
		},
	}
}
