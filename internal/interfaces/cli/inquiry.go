package cli

import (
	"cmp"
	"context"
	"sync"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/provider/replay"
)

// inquiryFlags are the flags of a command that asks about one binary.
type inquiryFlags struct {
	targetFlags
	snapshot, bundle string
	annotations      annotationsFlag
	edits            bool // so its answer says where edits are kept
}

func (f *inquiryFlags) addSnapshot(cmd *cobra.Command, help string) {
	cmd.Flags().StringVar(&f.snapshot, "snapshot", "", help)
}

func (f *inquiryFlags) addBundle(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.bundle, "bundle", "", "Add the record to this bundle `file`, creating it if need be")
}

func (f *inquiryFlags) addToBundle(records ...*evidence.Record) error {
	if f.bundle == "" {
		return nil
	}
	_, err := evidence.Bundle{Records: records}.AddTo(f.bundle)
	return err
}

// inquiry is a session with its target open.
type inquiry struct {
	*session.Session
	file   *snapshot.Shared // nil without --snapshot
	notice func(string)
}

func (f *inquiryFlags) checkedConfig(notice func(string)) (session.Config, error) {
	config, err := f.config(notice)
	if err == nil && f.Transcripts != nil && cmp.Or(f.id, config.Default) != replay.ID {
		err = fault.New(fault.InvalidRequest, "The flag --transcript works only with the replay provider.").Remedy("Add --provider replay.")
	}
	return config, err
}

// inquire opens a binary, having checked the snapshot file if there is one, and closes it after use.
func (f *inquiryFlags) inquire(ctx context.Context, path string, notice func(string), use func(*inquiry) error) error {
	config, err := f.checkedConfig(notice)
	if err != nil {
		return err
	}
	q, request := &inquiry{Session: session.New(config), notice: notice}, f.request(path)
	request.AnnotationsPath, request.DebugFile = f.annotations.path(), f.annotations.debugFile
	if f.snapshot != "" {
		if config.Store == nil {
			q.file, err = snapshot.OpenShared(f.snapshot)
		} else {
			q.file, err = snapshot.Recall(f.snapshot, config.Store)
		}
		if err != nil {
			return err
		}
		request.Snapshot = q.file.Snapshot
	}
	opened, err := q.Open(ctx, request)
	if err != nil {
		return err
	}
	if opened.Notice != "" && !f.edits {
		notice(opened.Notice)
	}
	return firstOf(notice, use(q), q.Close(context.WithoutCancel(ctx)))
}

// firstOf returns the first error, and tells of the others, so that no failed save goes unsaid.
func firstOf(notice func(string), errs ...error) (first error) {
	for _, err := range errs {
		if first == nil {
			first = err
		} else if err != nil {
			notice(fault.From(err).Message)
		}
	}
	return first
}

// onceEach drops the notices that a second binary repeats.
func onceEach(notice func(string)) func(string) {
	var said sync.Map
	return func(line string) {
		if _, repeated := said.LoadOrStore(line, true); !repeated {
			notice(line)
		}
	}
}

// save adds a new answer to the snapshot file. A hit leaves the file untouched.
func (q *inquiry) save(ctx context.Context, record *evidence.Record) error {
	if q.file == nil || record.Replayed && q.file.Holds(record.ID) {
		return nil
	}
	if err := record.Damage(); err != nil {
		q.notice(err.Error())
	}
	_, err := q.addToFile(ctx)
	return err
}

// addToFile adds the session's answers to the snapshot file, even after an interruption.
func (q *inquiry) addToFile(ctx context.Context) (snapshot.Receipt, error) {
	exported, err := q.Snapshot(context.WithoutCancel(ctx))
	if err != nil {
		return snapshot.Receipt{}, err
	}
	receipt, err := q.file.Add(exported)
	if receipt.EntriesLeftOut > 0 {
		err = fault.New(fault.ResourceConstraint, "The snapshot file %s is full, at %d entries. New answers that were left out: %d.", receipt.Path, snapshot.MaxEntries, receipt.EntriesLeftOut).
			Remedy("Use another snapshot file for further questions.").With(receipt)
	}
	return receipt, err
}
