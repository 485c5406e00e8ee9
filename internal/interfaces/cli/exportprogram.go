package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/interfaces/render"
	"github.com/rea-conform/rea/internal/plumbing/atomicfile"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider/ghidra"
)

func (a *app) exportProgramCommand() *cobra.Command {
	var flags inquiryFlags
	var overwrite bool
	cmd := &cobra.Command{
		Use: "export-program PATH OUT.gzf", Short: "Write the analysed, annotated program to a file that Ghidra opens", GroupID: editGroup,
		Long:    "Write the analysed, annotated program to a file that Ghidra opens.\n\nIn Ghidra, choose File > Import File. Changes that you make there do not come back to rea.",
		Example: "  rea export-program app app.gzf --annotations app.rea", Args: argumentCount(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			out := userfile.Absolute(args[1])
			if out == "" || userfile.SameFile(out, args[0]) || userfile.SameFile(out, flags.annotations.path()) || userfile.SameFile(out, flags.annotations.debugFile) {
				return usageError(cmd, "OUT must be a file of its own, such as program.gzf.")
			}
			if flags.id == "" || flags.id == session.Auto {
				flags.id = ghidra.ID // no other has a whole program
			}
			ctx, stopProgress := a.showProgress(cmd.Context())
			defer stopProgress()
			return flags.inquire(ctx, args[0], a.notice, func(in *inquiry) error {
				var failure error
				size, err := atomicfile.Write(out, overwrite, func(w io.Writer) error {
					failure = in.ExportProgram(ctx, "", w)
					return failure
				})
				if stopProgress(); failure != nil {
					return failure
				} else if err != nil {
					return fault.File("write the program to", out, err)
				}
				return a.result(struct {
					Path  string `json:"path"`
					Bytes int64  `json:"bytes"`
				}{out, size}, func(p *render.Page) { p.Say("Wrote %d bytes to %s.", size, out) })
			})
		},
	}
	cmd.Flags().BoolVar(&overwrite, "overwrite", false, "Replace an existing file")
	flags.annotations.addWithDebugFile(cmd)
	flags.add(cmd, a.registry)
	return cmd
}
