package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/internal/interfaces/providers"
	"github.com/rea-conform/rea/internal/interfaces/render"
)

func (a *app) doctorCommand() *cobra.Command {
	var flags providerFlags
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check that the providers can run", Example: "  rea doctor --provider ghidra", Args: argumentCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			config, err := flags.config(a.notice)
			if err != nil {
				return err
			}
			health, err := providers.Examine(config, cmp.Or(flags.id, config.Default))
			if err != nil {
				return err
			}
			if err := a.result(health, func(p *render.Page) { p.Checks(health.Checks) }); err != nil || health.Healthy {
				return err
			}
			return exitStatus(1)
		},
	}
	flags.addChoice(cmd, a.registry)
	return cmd
}
