package cli

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/interfaces/render"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// upgradeReport is what `rea snapshot upgrade` prints. The receipt is that of the new file.
type upgradeReport struct {
	snapshot.Receipt
	OldDigest string `json:"old_profile_digest"`
	NewDigest string `json:"new_profile_digest"`
	Questions int    `json:"questions"`
	Same      int    `json:"same"`    // answered with an equal result
	Changed   int    `json:"changed"` // answered with another

	Unanswered []unanswered `json:"unanswered"`
	// OtherRecords counts the old file's Evidence that is no entry, and so stays there.
	OtherRecords int `json:"other_records"`
}

type unanswered struct {
	Operation  string       `json:"operation"`
	Parameters canon.Value  `json:"parameters"`
	Error      *fault.Error `json:"error"`
}

func (a *app) upgradeCommand() *cobra.Command {
	var flags inquiryFlags
	var binary string
	cmd := &cobra.Command{
		Use: "upgrade OLD NEW --target PATH", Short: "Ask a snapshot file's questions again, into a new file under today's profile",
		Long: "Ask a snapshot file's questions again, into a new file under today's profile.\n\n" +
			"OLD is never changed. A question that has no answer now is listed, and the exit status is 1.\n" +
			"If the command is interrupted, run it again: it asks only what NEW lacks.",
		Example: "  rea snapshot upgrade app.json app-new.json --target build/app", Args: argumentCount(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case binary == "":
				return usageError(cmd, "Give the binary's path with --target.")
			case args[1] == "" || userfile.SameFile(args[0], args[1]):
				return usageError(cmd, "NEW must be another file than OLD, which is never changed.")
			}
			old, err := snapshot.Read(args[0])
			if err != nil {
				return err
			}
			flags.snapshot = userfile.Absolute(args[1])
			if err := a.followSnapshot(&flags.targetFlags, old); err != nil {
				return err
			}
			ctx, stopProgress := a.showProgress(cmd.Context())
			defer stopProgress()
			return flags.inquire(ctx, binary, a.notice, func(in *inquiry) error {
				report, err := in.upgrade(ctx, old)
				if stopProgress(); report == nil {
					return err
				}
				return firstOf(a.notice, a.result(report, report.write), err)
			})
		},
	}
	cmd.Flags().StringVar(&binary, "target", "", "The `path` of the binary that OLD is about")
	flags.annotations.addWithDebugFile(cmd)
	flags.Workers = true
	flags.providerFlags.add(cmd, a.registry)
	return cmd
}

// followSnapshot reads the binary as a snapshot's target was read and, unless another is chosen, asks its provider.
func (a *app) followSnapshot(flags *targetFlags, old *snapshot.Snapshot) error {
	flags.read = old.Target().Options()
	config, err := flags.config(a.notice)
	maker := old.Binding().Provider.ID
	if _, unknown := config.Find(maker); unknown == nil && cmp.Or(flags.id, config.Default, session.Auto) == session.Auto {
		flags.id = maker
	}
	return err
}

// upgrade asks an old snapshot's questions, and saves whatever was answered. There is no report if nothing was saved.
func (q *inquiry) upgrade(ctx context.Context, old *snapshot.Snapshot) (*upgradeReport, error) {
	status, err := q.Status(ctx)
	if err != nil {
		return nil, err
	}
	if status.Target.SHA256 != old.Target().SHA256 {
		return nil, fault.New(fault.InvalidRequest, "%s is not the binary that the snapshot file is about, which is %s%s.", status.Target.Path, target.DigestPrefix, old.Target().SHA256).
			Remedy("Give --target the binary with that SHA-256. A rebuilt binary is another target.")
	}
	entries := old.Entries()
	report := &upgradeReport{
		OldDigest: old.Binding().Profile.Digest, NewDigest: status.Terms.Profile.Digest,
		Questions: len(entries), OtherRecords: len(old.Bundle().Records) - len(entries),
	}
	answers, failures, stopped := q.askAgain(ctx, entries)
	for i, entry := range entries {
		switch was := entry.Record; {
		case answers[i] == nil:
			report.Unanswered = append(report.Unanswered, unanswered{was.Operation, was.Parameters, fault.From(cmp.Or(failures[i], stopped))})
		case answers[i].Result.Equal(was.Result):
			report.Same++
		default:
			report.Changed++
		}
	}
	if stopped != nil && len(report.Unanswered) == len(entries) {
		return nil, stopped
	}
	if report.Receipt, err = q.addToFile(ctx); report.Path == "" {
		return nil, err
	}
	if err = firstOf(q.notice, stopped, err); err == nil && report.Unanswered != nil {
		err = fault.New(report.Unanswered[0].Error.Code, "%d of the %d questions have no answer in %s.", len(report.Unanswered), len(entries), report.Path).
			Remedy("Keep the old file: it still answers them, with %s%s as the target.", target.DigestPrefix, old.Target().SHA256)
	}
	return report, err
}

// askAgain gives each entry its new answer or its failure, until an error shows that the provider cannot go on.
func (q *inquiry) askAgain(ctx context.Context, entries []snapshot.Entry) (answers []*evidence.Record, failures []error, stopped error) {
	// One function may defeat an engine; several accidents in a row mean that the engine is at fault.
	const maxAccidents = 3
	var accidents atomic.Int64
	answers, failures = make([]*evidence.Record, len(entries)), make([]error, len(entries))
	stopped = parallel.Calls(ctx, len(entries), func(ctx context.Context, i int) error {
		session.Progress(ctx, "upgrade", fmt.Sprintf("question %d of %d", i+1, len(entries)))
		answer, err := q.askToKeep(ctx, session.Request{Operation: entries[i].Record.Operation, Parameters: entries[i].Record.Parameters})
		switch {
		case err == nil:
			answers[i] = answer
			accidents.Store(0)
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		}
		failures[i] = err
		accident := !evidence.Repeatable(err) && !fault.Is(err, fault.CapabilityUnavailable)
		if fault.Is(err, fault.UnsupportedTarget) || fault.Is(err, fault.ProviderUnavailable) || accident && accidents.Add(1) >= maxAccidents {
			return err
		}
		return nil
	})
	return answers, failures, stopped
}

// askToKeep returns an answer that a snapshot can hold, or else the reason that there is none.
func (q *inquiry) askToKeep(ctx context.Context, request session.Request) (*evidence.Record, error) {
	// A file can name any operation, and an edit would turn the cache off.
	explained, err := q.Explain(ctx, request)
	if err != nil {
		return nil, err
	}
	if !explained.Cacheable {
		return nil, fault.New(fault.CapabilityUnavailable, "A snapshot file cannot hold this answer now: %s.", explained.Reason).Remedy("Ask the question without a snapshot file, or of another provider.")
	}
	answer, err := q.Execute(ctx, request)
	if err != nil {
		return nil, err
	}
	return answer, answer.Damage()
}

func (r *upgradeReport) write(p *render.Page) {
	p.Say("Wrote %s, moving from the profile %.8s to %.8s.", r.Path, r.OldDigest, r.NewDigest)
	p.Say("Of %d questions, %d have the same result, %d have another and %d have no answer.", r.Questions, r.Same, r.Changed, len(r.Unanswered))
	for _, u := range r.Unanswered {
		p.Say("  %s %.200s: %s", u.Operation, u.Parameters, u.Error.Message)
	}
	if r.OtherRecords > 0 {
		p.Say("Evidence records that are not entries stay in the old file alone: %d.", r.OtherRecords)
	}
}
