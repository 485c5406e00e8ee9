package cli

import (
	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/internal/interfaces/render"
)

type queryReport struct {
	QueryID    snapshot.QueryID `json:"query_id"`
	HashedText string           `json:"hashed_text,omitzero"`
	Cacheable  *bool            `json:"cacheable,omitzero"`
	Reason     string           `json:"reason,omitzero"`
}

func (a *app) queryIDCommand() *cobra.Command {
	var flags inquiryFlags
	var explain bool
	cmd := &cobra.Command{
		Use: "query-id PATH OPERATION [JSON]", Short: "Print a question's query id, which is its key in the cache", GroupID: fileGroup,
		Example: "  rea query-id " + exampleTarget + ` analyze_function '{"procedure":"_grade"}' --explain`, Args: argumentCount(2, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			parameters, err := canon.Parse([]byte(append(args, "{}")[2]))
			if err != nil {
				return usageError(cmd, "The parameters cannot be read: %v.", err)
			}
			request := session.Request{Operation: a.operationNamed(args[1]), Parameters: parameters}
			return flags.inquire(cmd.Context(), args[0], a.notice, func(in *inquiry) error {
				e, err := in.Explain(cmd.Context(), request)
				if err != nil {
					return err
				}
				return a.printQuery(e, explain)
			})
		},
	}
	cmd.Flags().BoolVar(&explain, "explain", false, "Add the hashed text, and whether the call can be cached and why")
	flags.addSnapshot(cmd, "Take the provider, and a sha256: target's identity, from this snapshot `file`")
	flags.annotations.addWithDebugFile(cmd)
	flags.add(cmd, a.registry)
	return cmd
}

// operationNamed takes a command's name for its operation.
func (a *app) operationNamed(name string) string {
	if op, ok := ops.FindCommand(name); ok {
		return op.Name
	}
	if _, ok := ops.Find(name); !ok {
		a.notice("rea has no operation " + name + "; its parameters are hashed as given.")
	}
	return name
}

func (a *app) printQuery(e session.Explanation, explain bool) error {
	report := queryReport{QueryID: e.Query.ID()}
	if explain {
		report.HashedText, report.Cacheable, report.Reason = canon.MustMarshal(e.Query).String(), &e.Cacheable, e.Reason
	}
	return a.result(report, func(p *render.Page) {
		if p.Say("%s", report.QueryID); explain {
			p.Say("cacheable: %t (%s)", e.Cacheable, e.Reason)
			p.Say("It is the SHA-256 of this line:")
			p.Say("%s", report.HashedText)
		}
	})
}
