package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/interfaces/render"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// snapshotReport is what `rea snapshot` prints about a file.
type snapshotReport struct {
	snapshot.Receipt
	Valid   bool            `json:"valid"`
	Target  target.Identity `json:"target"`
	Binding profile.Binding `json:"binding"`
	Entries []entryReport   `json:"entries,omitzero"`
}

type entryReport struct {
	QueryID    snapshot.QueryID `json:"query_id"`
	Operation  string           `json:"operation"`
	Parameters canon.Value      `json:"parameters"`
	EvidenceID evidence.ID      `json:"evidence_id"`
	Workflow   bool             `json:"workflow"`
}

func (a *app) snapshotCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "snapshot", Short: "Check, list or upgrade a snapshot file", Example: "  rea snapshot verify ledger.json", GroupID: fileGroup}
	dispatchOnly(cmd)
	cmd.AddCommand(&cobra.Command{
		Use: "verify FILE", Short: "Check every id and entry of a snapshot file", Example: "  rea snapshot verify ledger.json", Args: argumentCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			s, report, err := readSnapshot(args[0])
			if err != nil {
				return err
			}
			return a.result(report, func(p *render.Page) {
				p.Say("%s is valid: %d entries and %d records, under the profile %s.", args[0], len(s.Entries()), report.EvidenceRecords, s.Binding().Profile.Short())
			})
		},
	}, &cobra.Command{
		Use: "show FILE", Short: "List what a snapshot file holds", Example: "  rea snapshot show ledger.json", Args: argumentCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			s, report, err := readSnapshot(args[0])
			if err != nil {
				return err
			}
			report.Entries = make([]entryReport, len(s.Entries()))
			for i, e := range s.Entries() {
				report.Entries[i] = entryReport{e.QueryID, e.Record.Operation, e.Record.Parameters, e.Record.ID, e.Workflow()}
			}
			return a.result(report, func(p *render.Page) { p.Snapshot(s) })
		},
	}, a.upgradeCommand())
	return cmd
}

func readSnapshot(path string) (*snapshot.Snapshot, snapshotReport, error) {
	s, err := snapshot.Read(path)
	if err != nil {
		return nil, snapshotReport{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, snapshotReport{}, err
	}
	return s, snapshotReport{Receipt: s.Receipt(userfile.Absolute(path), info.Size()), Valid: true, Target: s.Target(), Binding: s.Binding()}, nil
}
