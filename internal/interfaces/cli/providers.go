package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/interfaces/providers"
	"github.com/rea-conform/rea/internal/interfaces/render"
)

func (a *app) doctorCommand() *cobra.Command {
	var flags providerFlags
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check that Ghidra and its JDK are installed and can run", GroupID: mainGroup,
		Example: "  rea doctor --provider ghidra", Args: argumentCount(0, 0),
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

func (a *app) capabilitiesCommand() *cobra.Command {
	var flags providerFlags
	cmd := &cobra.Command{
		Use: "capabilities", Short: "List what each provider can answer", Example: "  rea capabilities", Args: argumentCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			config, err := flags.config(a.notice)
			if err != nil {
				return err
			}
			if id := flags.id; id != "" && id != session.Auto {
				only, err := config.Find(id)
				if err != nil {
					return err
				}
				config.Providers = []session.Registration{only}
			}
			report := providers.Describe(config, session.Status{})
			return a.result(report, func(p *render.Page) {
				for _, candidate := range report.Candidates {
					listOperations(p, candidate.Sets[0], candidate.Availability.Status)
				}
				listOperations(p, report.Sets[0], "available where its parts are")
			})
		},
	}
	flags.addChoice(cmd, a.registry)
	return cmd
}

func listOperations(p *render.Page, set providers.Set, status string) {
	var names []string
	for _, group := range set.Groups {
		if group.Available {
			names = append(names, group.Operations...)
		}
	}
	slices.Sort(names)
	p.Group(strings.TrimSpace(set.Provider.ID+" "+set.Provider.Version)+": "+status, names)
}
